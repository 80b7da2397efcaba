/* A parsed chain, and what it would make of given inputs. Nothing here compiles or runs code. */
#pragma once

#include <jitcv/layout.h>

G_BEGIN_DECLS

/* Immutable and reference-counted: any number of threads may use one at once. */
typedef struct JitcvChain JitcvChain;

/* Parses `length` bytes of UTF-8, or up to the NUL if `length` is -1. Returns a new reference, or
 * NULL with an error that gives the cause, the line and column, and the text around them. */
JITCV_API JitcvChain *jitcv_chain_parse(const char *text, gssize length, GError **error);
JITCV_API JitcvChain *jitcv_chain_ref(JitcvChain *chain);
JITCV_API void jitcv_chain_unref(JitcvChain *chain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JitcvChain, jitcv_chain_unref)

/* Parameters and measures are numbered in the order of the text. Names are in lower case and
 * belong to the chain. Measures include letterbox-scale, letterbox-x and letterbox-y. */
JITCV_API guint jitcv_chain_count_parameters(const JitcvChain *chain);
JITCV_API const char *jitcv_chain_parameter_name(const JitcvChain *chain, guint index);
JITCV_API double jitcv_chain_parameter_default(const JitcvChain *chain, guint index);
JITCV_API guint jitcv_chain_count_measures(const JitcvChain *chain);
JITCV_API const char *jitcv_chain_measure_name(const JitcvChain *chain, guint index);

/* Bit i is set if the chain reads input i. Bit 0 is always set. */
JITCV_API guint jitcv_chain_inputs_read(const JitcvChain *chain);

/* What a chain is applied to. Start from a zeroed structure. */
typedef struct {
    guint n_inputs;
    JitcvLayout inputs[JITCV_MAX_INPUTS]; /* one that the chain does not read is ignored */
    gboolean batched; /* a batch may hold several frames, so reducing over frames means something */
    gboolean large;   /* a width or height may exceed JITCV_SMALL_SIDE */
    /* `pow`, and `mean` over frames alone, keep the type of video, as they do in the elements. */
    gboolean keep_video_type;
} JitcvSignature;

/* Up to this size, arithmetic on x and y can use narrow lanes. */
#define JITCV_SMALL_SIDE 32767

/* What a chain gives, whatever the sizes. */
typedef struct {
    JitcvType type;
    guint depth;    /* of u8 and u16 results: the bits in use; else 0 */
    guint channels; /* as a matrix or tensor */

    /* The colour model that the result has as video, or JITCV_MODEL_PLAIN if it is a matrix. A
     * result of type u8 or u16 can be stored in any video layout of its depth, unless it is plain
     * with other than 1, 3 or 4 channels. Any result can be stored in `plain`. */
    JitcvModel model;
    gboolean alpha;
    gboolean model_is_written; /* the chain has `rgb`, `gray`, `channels` or `colormap` */
    gboolean full_range;       /* these three describe a YUV result */
    double kr;
    double kb;

    JitcvLayout plain;       /* the result as a matrix or tensor */
    gboolean tensor;         /* the chain has `tensor` */
    gboolean reduced;        /* the chain reduces channels, columns or rows */
    gboolean single_pixel;   /* it reduces both rows and columns, so the output is 1x1 */
    gboolean reduces_frames; /* a batch gives one frame, written by jitcv_stream_finish() */
    gboolean resizes;        /* the output's size may differ from the input's */
    gboolean stateful;       /* the output depends on earlier frames */
} JitcvResult;

JITCV_API gboolean jitcv_chain_infer(const JitcvChain *chain, const JitcvSignature *signature,
                                     JitcvResult *result, GError **error);

/* The output's size, and where the first input lies in it: the edge at x in the input is at
 * x * scale_x + offset_x in the output. */
typedef struct {
    gsize width;
    gsize height;
    double scale_x;
    double scale_y;
    double offset_x;
    double offset_y;
    /* How the chain stretches pixels: the output's pixel aspect ratio is the input's times this.
     * It is 1 for crop and letterbox. */
    double aspect;
} JitcvGeometry;

/* Reads only the width and height of each of `inputs`, and takes parameters at their defaults,
 * which no size depends on. Fails if the sizes do not suit the chain. */
JITCV_API gboolean jitcv_chain_geometry(const JitcvChain *chain, const JitcvSignature *signature,
                                        const JitcvImage *inputs, JitcvGeometry *geometry,
                                        GError **error);

G_END_DECLS
