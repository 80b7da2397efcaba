/* What a chain makes of matrices of given types: the result, and its size for their sizes. */
#pragma once

#include <jitcv/chain.h>
#include <jitcv/matrix.h>

typedef struct {
    JitcvChain *chain; /* not a reference: the owner of this structure holds one */
    JitcvSignature signature;
    JitcvResult result;
    gboolean needs_single_frame; /* the chain reduces frames, but was inferred for just one */

    /* The last answer from jitcv_chain_geometry(), which is too slow to ask on every call. */
    JitcvImage sized[JITCV_MAX_INPUTS];
    JitcvGeometry geometry;
} JitcvShaper;

/* Checks the count of inputs and their shapes. The functions below need inputs that passed. */
gboolean jitcv_shaper_check_inputs(const JitcvMatrix *inputs, guint n_inputs, GError **error);

gboolean jitcv_shaper_init(JitcvShaper *shaper, JitcvChain *chain, const JitcvMatrix *inputs,
                           guint n_inputs, GError **error);

/* Whether the shaper's signature holds for these inputs. */
gboolean jitcv_shaper_accepts(const JitcvShaper *shaper, const JitcvMatrix *inputs, guint n_inputs,
                              GError **error);

/* The dense result for inputs that the shaper accepts, with NULL data. */
gboolean jitcv_shaper_query(JitcvShaper *shaper, const JitcvMatrix *inputs, JitcvMatrix *shape,
                            GError **error);

/* The layout that stores the result in `output`, or the result's own if that is NULL. */
gboolean jitcv_shaper_output_layout(const JitcvShaper *shaper, const JitcvMatrix *output,
                                    JitcvLayout *layout, GError **error);
