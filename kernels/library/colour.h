/* Conversions between gray, RGB and YUV. Each takes a picture whose model is not plain, returns a
 * new one, and leaves alpha alone. */
#pragma once

#include "library/picture.h"

/* A picture that is already RGB keeps the order of its channels. */
Picture colour_to_rgb(const Picture *picture);

/* Full-range luma, without alpha. */
Picture colour_to_gray(const Picture *picture);

/* With chroma subsampled by `shift`, or, if that is NULL, as it comes. */
Picture colour_to_yuv(const Picture *picture, Colorimetry colorimetry, const guint shift[2]);

/* In the model, and for YUV the colorimetry, of `other`. */
Picture colour_like(const Picture *picture, const Picture *other);

/* What the next step that acts on picture components works on. */
Picture colour_for_step(const Picture *picture);
