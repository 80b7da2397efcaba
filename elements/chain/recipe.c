#include "chain/recipe.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    /* One byte past the longest chain, which is enough for the parser to name its limit. */
    MAX_FILE_BYTES = 64 * 1024 + 1,
    MAX_INFERENCES = 128,
};

typedef struct {
    JitcvResult result;
    GError *error;
} Inference;

static void free_inference(gpointer data)
{
    Inference *inference = data;
    g_clear_error(&inference->error);
    g_free(inference);
}

static GstJitcvRecipe *recipe_like(const GstJitcvRecipe *base)
{
    GstJitcvRecipe *recipe = g_atomic_rc_box_new0(GstJitcvRecipe);
    recipe->parameters = g_ptr_array_new_with_free_func(gst_object_unref);
    recipe->batch_size = base != NULL ? base->batch_size : 1;
    recipe->planar = base != NULL && base->planar;
    g_mutex_init(&recipe->lock);
    recipe->inferences = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                               (GDestroyNotify)g_bytes_unref, free_inference);
    return recipe;
}

static void make_parameters(GstJitcvRecipe *recipe, const GstJitcvRecipe *base)
{
    const JitcvChain *chain = recipe->chain;
    for (guint i = 0; chain != NULL && i < jitcv_chain_count_parameters(chain); i++) {
        const char *name = jitcv_chain_parameter_name(chain, i);
        GstJitcvParameter *kept = base != NULL ? gst_jitcv_recipe_find_parameter(base, name) : NULL;
        g_ptr_array_add(
            recipe->parameters,
            kept != NULL ? gst_object_ref(kept)
                         : gst_jitcv_parameter_new(name, jitcv_chain_parameter_default(chain, i)));
    }
}

static GstJitcvRecipe *parse(const GstJitcvRecipe *base, const char *text, gsize length)
{
    GstJitcvRecipe *recipe = recipe_like(base);
    recipe->text = g_utf8_make_valid(text, (gssize)length);
    recipe->chain = jitcv_chain_parse(text, (gssize)length, &recipe->error);
    make_parameters(recipe, base);
    return recipe;
}

GstJitcvRecipe *gst_jitcv_recipe_with_text(const GstJitcvRecipe *base, const char *text)
{
    return text != NULL ? parse(base, text, strlen(text)) : parse(base, "", 0);
}

/* Not g_file_get_contents(), which would read all of a video that was named by mistake. */
static gsize read_start_of_file(const char *location, char *text, GError **error)
{
    FILE *file = fopen(location, "rb");
    const gsize length = file != NULL ? fread(text, 1, MAX_FILE_BYTES, file) : 0;
    const int cause = errno;
    if (file == NULL || ferror(file))
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(cause),
                    "cannot read the chain: %s", g_strerror(cause));
    if (file != NULL)
        (void)fclose(file);
    return length;
}

GstJitcvRecipe *gst_jitcv_recipe_with_file(const GstJitcvRecipe *base, const char *location)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = g_malloc(MAX_FILE_BYTES);
    const gsize length = read_start_of_file(location, text, &error);
    GstJitcvRecipe *recipe =
        error == NULL ? parse(base, text, length) : gst_jitcv_recipe_with_error(base, error);

    g_autofree char *name = g_filename_display_name(location);
    g_prefix_error(&recipe->error, "%s: ", name);
    recipe->location = g_strdup(location);
    return recipe;
}

GstJitcvRecipe *gst_jitcv_recipe_with_error(const GstJitcvRecipe *base, const GError *error)
{
    GstJitcvRecipe *recipe = recipe_like(base);
    recipe->text = g_strdup("");
    recipe->error = g_error_copy(error);
    return recipe;
}

GstJitcvRecipe *gst_jitcv_recipe_copy(const GstJitcvRecipe *base)
{
    GstJitcvRecipe *recipe = recipe_like(base);
    recipe->text = g_strdup(base->text);
    recipe->location = g_strdup(base->location);
    recipe->chain = base->chain != NULL ? jitcv_chain_ref(base->chain) : NULL;
    recipe->error = base->error != NULL ? g_error_copy(base->error) : NULL;
    make_parameters(recipe, base);
    return recipe;
}

GstJitcvRecipe *gst_jitcv_recipe_ref(GstJitcvRecipe *recipe)
{
    return g_atomic_rc_box_acquire(recipe);
}

static void clear_recipe(gpointer data)
{
    GstJitcvRecipe *recipe = data;
    g_free(recipe->text);
    g_free(recipe->location);
    g_clear_pointer(&recipe->chain, jitcv_chain_unref);
    g_clear_error(&recipe->error);
    g_ptr_array_unref(recipe->parameters);
    g_mutex_clear(&recipe->lock);
    g_hash_table_unref(recipe->inferences);
}

void gst_jitcv_recipe_unref(GstJitcvRecipe *recipe)
{
    g_atomic_rc_box_release_full(recipe, clear_recipe);
}

GstJitcvParameter *gst_jitcv_recipe_find_parameter(const GstJitcvRecipe *recipe, const char *name)
{
    for (guint i = 0; i < recipe->parameters->len; i++) {
        if (g_ascii_strcasecmp(jitcv_chain_parameter_name(recipe->chain, i), name) == 0)
            return g_ptr_array_index(recipe->parameters, i);
    }
    return NULL;
}

gboolean gst_jitcv_recipe_infer(GstJitcvRecipe *recipe, const JitcvSignature *signature,
                                JitcvResult *result, GError **error)
{
    g_autoptr(GBytes) question = g_bytes_new(signature, sizeof *signature);
    g_mutex_lock(&recipe->lock);
    Inference *answer = g_hash_table_lookup(recipe->inferences, question);
    if (answer == NULL) {
        if (g_hash_table_size(recipe->inferences) >= MAX_INFERENCES)
            g_hash_table_remove_all(recipe->inferences);
        answer = g_new0(Inference, 1);
        jitcv_chain_infer(recipe->chain, signature, &answer->result, &answer->error);
        g_hash_table_insert(recipe->inferences, g_bytes_ref(question), answer);
    }
    memcpy(result, &answer->result, sizeof *result);
    const gboolean inferred = answer->error == NULL;
    if (!inferred)
        g_propagate_error(error, g_error_copy(answer->error));
    g_mutex_unlock(&recipe->lock);
    return inferred;
}
