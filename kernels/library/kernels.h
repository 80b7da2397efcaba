/* The `build` functions of the kernel table. */
#pragma once

#include "library/expression.h"

typedef void KernelBuild(Builder *builder, const Step *step);

/* tone.c */
KernelBuild build_formula, build_clamp, build_cast, build_quantize, build_fraction, build_levels,
    build_lut, build_colormap, build_blend, build_stretch, build_param, build_measure;

/* reductions.c */
KernelBuild build_reduction, build_count, build_argmax;

/* components.c */
KernelBuild build_rgb, build_gray, build_yuv, build_bitdepth, build_channels, build_tensor;

/* geometry.c */
KernelBuild build_crop, build_resize, build_letterbox;

/* neighbourhood.c */
KernelBuild build_convolve, build_box, build_gaussian, build_sobel, build_sharpen, build_median;

typedef const Node *(*ChannelBuild)(const Scope *scope, const Step *step);

/* Replaces each channel that the step acts on. `list_length` is that of any list in a table. */
void map_channels(Builder *builder, const Step *step, guint list_length, gboolean mixing,
                  ChannelBuild build);

/* Sets the result type. A change of depth keeps the meaning of untouched alpha and chroma. */
void change_type(Builder *builder, JitcvType type, guint depth);
