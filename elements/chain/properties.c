#include "chain/properties.h"

#include "chain/settings.h"

typedef enum {
    PROP_KERNELS = 1,
    PROP_LOCATION,
    PROP_N_THREADS,
    PROP_BATCH_SIZE,
    PROP_TENSOR_LAYOUT,
    PROP_POST_MESSAGES,
    PROP_TYPE_HASH,
    PROP_STATS,
} Property;

enum {
    MAX_BATCH_SIZE = 1024,
};

#define READABLE (G_PARAM_READABLE | G_PARAM_STATIC_STRINGS)
#define CHANGEABLE (G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING)

static gpointer register_tensor_layout(gpointer type)
{
    static const GEnumValue values[] = {
        {FALSE, "Channels vary fastest: dimensions are C:W:H:N", "nhwc"},
        {TRUE, "Each channel is a plane: dimensions are W:H:C:N", "nchw"},
        {0, NULL, NULL},
    };
    *(GType *)type = g_enum_register_static("GstJitcvTensorLayout", values);
    return type;
}

static GType tensor_layout_type(void)
{
    static GOnce once = G_ONCE_INIT;
    static GType type;
    return *(GType *)g_once(&once, register_tensor_layout, &type);
}

static GstJitcvRecipe *edit_kernels(const GstJitcvRecipe *recipe, gconstpointer value)
{
    return gst_jitcv_recipe_with_text(recipe, g_value_get_string(value));
}

static GstJitcvRecipe *edit_location(const GstJitcvRecipe *recipe, gconstpointer value)
{
    const char *location = g_value_get_string(value);
    if (location != NULL)
        return gst_jitcv_recipe_with_file(recipe, location);
    return recipe->location != NULL ? gst_jitcv_recipe_with_text(recipe, "") : NULL;
}

static GstJitcvRecipe *edit_batch_size(const GstJitcvRecipe *recipe, gconstpointer value)
{
    if (g_value_get_uint(value) == recipe->batch_size)
        return NULL;
    GstJitcvRecipe *copy = gst_jitcv_recipe_copy(recipe);
    copy->batch_size = g_value_get_uint(value);
    return copy;
}

static GstJitcvRecipe *edit_tensor_layout(const GstJitcvRecipe *recipe, gconstpointer value)
{
    if (g_value_get_enum(value) == recipe->planar)
        return NULL;
    GstJitcvRecipe *copy = gst_jitcv_recipe_copy(recipe);
    copy->planar = g_value_get_enum(value);
    return copy;
}

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
    GstJitcvSettings *settings = gst_jitcv_settings_of(object);
    switch (id) {
    case PROP_KERNELS:
        gst_jitcv_settings_edit(settings, edit_kernels, value);
        break;
    case PROP_LOCATION:
        gst_jitcv_settings_edit(settings, edit_location, value);
        break;
    case PROP_BATCH_SIZE:
        gst_jitcv_settings_edit(settings, edit_batch_size, value);
        break;
    case PROP_TENSOR_LAYOUT:
        gst_jitcv_settings_edit(settings, edit_tensor_layout, value);
        break;
    case PROP_N_THREADS:
        GST_OBJECT_LOCK(object);
        settings->n_threads = g_value_get_uint(value);
        GST_OBJECT_UNLOCK(object);
        break;
    case PROP_POST_MESSAGES:
        GST_OBJECT_LOCK(object);
        settings->post_messages = g_value_get_boolean(value);
        GST_OBJECT_UNLOCK(object);
        break;
    default:
        G_OBJECT_WARN_INVALID_PROPERTY_ID(object, id, spec);
    }
}

static GstStructure *describe_stats(const GstJitcvStats *stats)
{
    return gst_structure_new("application/x-jitcv-stats", "compiles", G_TYPE_UINT64,
                             stats->compiles, "cache-hits", G_TYPE_UINT64, stats->cache_hits,
                             "frames", G_TYPE_UINT64, stats->frames, "compile-time", G_TYPE_UINT64,
                             stats->compile_time, "backend", G_TYPE_STRING,
                             stats->backend == JITCV_BACKEND_LLVM ? "llvm" : "interpreter", NULL);
}

static void get_property(GObject *object, guint id, GValue *value, G_GNUC_UNUSED GParamSpec *spec)
{
    const GstJitcvSettings *settings = gst_jitcv_settings_of(object);
    GST_OBJECT_LOCK(object);
    switch ((Property)id) {
    case PROP_KERNELS:
        g_value_set_string(value, settings->recipe->text);
        break;
    case PROP_LOCATION:
        g_value_set_string(value, settings->recipe->location);
        break;
    case PROP_N_THREADS:
        g_value_set_uint(value, settings->n_threads);
        break;
    case PROP_BATCH_SIZE:
        g_value_set_uint(value, settings->recipe->batch_size);
        break;
    case PROP_TENSOR_LAYOUT:
        g_value_set_enum(value, settings->recipe->planar);
        break;
    case PROP_POST_MESSAGES:
        g_value_set_boolean(value, settings->post_messages);
        break;
    case PROP_TYPE_HASH:
        g_value_set_uint64(value, settings->type_hash);
        break;
    case PROP_STATS:
        g_value_take_boxed(value, describe_stats(&settings->stats));
        break;
    }
    GST_OBJECT_UNLOCK(object);
}

static void install(GObjectClass *klass, Property id, GParamSpec *spec)
{
    klass->set_property = set_property;
    klass->get_property = get_property;
    g_object_class_install_property(klass, id, spec);
}

void gst_jitcv_install_chain_properties(GObjectClass *klass)
{
    install(klass, PROP_KERNELS,
            g_param_spec_string("kernels", "Kernels",
                                "The chain, such as \"scale(2),clamp(0,255)\". "
                                "jitcv-inspect lists the kernels",
                                "", CHANGEABLE));
    install(klass, PROP_LOCATION,
            g_param_spec_string("location", "Location",
                                "A file that holds the chain, instead of kernels", NULL,
                                CHANGEABLE));
}

void gst_jitcv_install_common_properties(GObjectClass *klass)
{
    install(klass, PROP_N_THREADS,
            g_param_spec_uint("n-threads", "Threads",
                              "The most threads that work on a frame (0 = as many as help)", 0,
                              G_MAXINT, 0, CHANGEABLE));
    install(klass, PROP_BATCH_SIZE,
            g_param_spec_uint("batch-size", "Batch size",
                              "Consecutive buffers that form one matrix, for reductions over "
                              "frames and batched tensors",
                              1, MAX_BATCH_SIZE, 1, CHANGEABLE));
    install(klass, PROP_TENSOR_LAYOUT,
            g_param_spec_enum("tensor-layout", "Tensor layout", "How to read a tensor input",
                              tensor_layout_type(), FALSE, CHANGEABLE));
    install(klass, PROP_POST_MESSAGES,
            g_param_spec_boolean("post-messages", "Post messages",
                                 "Post each frame's measures and totals on the bus", TRUE,
                                 CHANGEABLE));
    install(klass, PROP_TYPE_HASH,
            g_param_spec_uint64("type-hash", "Type hash",
                                "The input type that the code is compiled for: the matrix hash in "
                                "the low 16 bits, then layout, depth and colorimetry",
                                0, G_MAXUINT64, 0, READABLE));
    install(klass, PROP_STATS,
            g_param_spec_boxed("stats", "Statistics",
                               "compiles, cache-hits, frames, compile-time (ns) and backend",
                               GST_TYPE_STRUCTURE, READABLE));
}
