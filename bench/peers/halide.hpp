// Halide pipelines, each with a vectorised schedule and compiled for the slot's very sizes.
#pragma once

#include "harness/contender.hpp"

Contender halide_gain(const Slot &first);
Contender halide_levels(const Slot &first); // on the first plane: any others are copied
Contender halide_table(const Slot &first, const cv::Mat &table); // likewise
Contender halide_chain(const Slot &first);
Contender halide_pow(const Slot &first);
Contender halide_blend(const Slot &first);
Contender halide_vignette(const Slot &first);
Contender halide_chroma_key(const Slot &first);
Contender halide_edges(const Slot &first);

Contender halide_sum(const Slot &first);
Contender halide_motion(const Slot &first);
Contender halide_stretch(const Slot &first);

Contender halide_decoded(const Slot &first);
Contender halide_tensor(const Slot &first, const cv::Scalar &mean);
Contender halide_detector(const Slot &first, const cv::Rect &inner);
