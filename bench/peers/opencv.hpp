// Pieces that OpenCV's contenders and the references share.
#pragma once

#include "harness/contender.hpp"

#include <opencv2/imgproc.hpp>

using Curve = std::function<double(double)>;

Contender opencv(const std::string &calls, const Work &work);

// A table of a curve at 0..255, for cv::LUT.
cv::Mat make_table(const Curve &curve);

// A reference: the curve in double precision on the first plane, and a copy of any others.
Work apply_curve(const Curve &curve);

void copy_chroma(const Slot &slot);

// cv::cvtColor from I420, NV12 or YUY2 to RGB or BGRA.
void convert_to_rgb(const Frame &yuv, cv::OutputArray rgb, bool bgra = false);

// References for BT.601 in limited range, from the standard's definition. The first gives 8-bit
// RGB, and the second takes it.
cv::Mat exact_rgb(const Frame &yuv);
void store_exact_i420(const cv::Mat &rgb, const Frame &i420);
