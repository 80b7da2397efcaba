/* What the elements tell upstream that they take. */
#pragma once

#include "chain/recipe.h"

/* The caps of every pad template. 8-bit video comes first, in structures of its own: one ordered
 * list would lose its order to upstream's. */
GstCaps *gst_jitcv_template_caps(void);

/* Answers a caps query for the first input, given what the peer of `source_pad` takes. The answer
 * is never narrowed to nothing, so that unsuitable caps arrive and an error can say what is wrong.
 */
void gst_jitcv_answer_input_caps(GstJitcvRecipe *recipe, GstPad *source_pad, GstQuery *query);

/* Answers a caps query with `caps`, in their order, or if they miss its filter with the template.
 */
void gst_jitcv_answer_caps(GstCaps *caps, GstQuery *query);

/* Answers an accept-caps query from the template alone, for the same reason. */
void gst_jitcv_answer_accept_caps(GstQuery *query);
