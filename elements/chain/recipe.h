/* A snapshot of the properties that negotiation depends on. Setting one of them makes a new recipe,
 * which the streaming thread takes up between two frames. */
#pragma once

#include "chain/parameter.h"

#include <jitcv/chain.h>

/* Reference-counted, and immutable once another thread can see it. */
typedef struct {
    char *text;
    char *location;    /* the file that the text came from, or NULL */
    JitcvChain *chain; /* NULL if there is an error */
    GError *error;
    GPtrArray *parameters; /* a GstJitcvParameter for each of the chain's, in its order */
    guint batch_size;
    gboolean planar; /* tensor inputs are nchw */

    GMutex lock;
    GHashTable *inferences; /* remembered answers of gst_jitcv_recipe_infer(), under the lock */
} GstJitcvRecipe;

/* These take from `base` whatever they do not set, and its parameters of the same name. `base` may
 * be NULL in the first. */
GstJitcvRecipe *gst_jitcv_recipe_with_text(const GstJitcvRecipe *base, const char *text);
GstJitcvRecipe *gst_jitcv_recipe_with_file(const GstJitcvRecipe *base, const char *location);
GstJitcvRecipe *gst_jitcv_recipe_with_error(const GstJitcvRecipe *base, const GError *error);
GstJitcvRecipe *gst_jitcv_recipe_copy(const GstJitcvRecipe *base);

GstJitcvRecipe *gst_jitcv_recipe_ref(GstJitcvRecipe *recipe);
void gst_jitcv_recipe_unref(GstJitcvRecipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstJitcvRecipe, gst_jitcv_recipe_unref)

/* The parameter of that name, in any letter case, or NULL. It belongs to the recipe. */
GstJitcvParameter *gst_jitcv_recipe_find_parameter(const GstJitcvRecipe *recipe, const char *name);

/* jitcv_chain_infer(), remembered: every caps query asks the same few questions. The signature's
 * padding must be zero. */
gboolean gst_jitcv_recipe_infer(GstJitcvRecipe *recipe, const JitcvSignature *signature,
                                JitcvResult *result, GError **error);
