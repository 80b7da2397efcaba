#include "caps/tensor.h"

#include "caps/fields.h"

#include <string.h>

#define MEDIA_TYPE "other/tensors"

enum {
    RANK = 4,
    MAX_WRITTEN_RANK = 16,
};

static const struct {
    JitcvType type;
    const char *name;
} types[] = {
    {JITCV_U8, "uint8"},    {JITCV_S8, "int8"},     {JITCV_U16, "uint16"},  {JITCV_S16, "int16"},
    {JITCV_U32, "uint32"},  {JITCV_S32, "int32"},   {JITCV_U64, "uint64"},  {JITCV_S64, "int64"},
    {JITCV_F16, "float16"}, {JITCV_F32, "float32"}, {JITCV_F64, "float64"},
};

gboolean gst_jitcv_is_tensor(const GstStructure *structure)
{
    return gst_structure_has_name(structure, MEDIA_TYPE);
}

GstStructure *gst_jitcv_tensor_template(void)
{
    return gst_structure_new(MEDIA_TYPE, "format", G_TYPE_STRING, "static", "num_tensors",
                             G_TYPE_INT, 1, "framerate", GST_TYPE_FRACTION_RANGE, 0, 1, G_MAXINT, 1,
                             NULL);
}

const char *gst_jitcv_tensor_type_name(JitcvType type)
{
    for (guint i = 0; i < G_N_ELEMENTS(types); i++) {
        if (types[i].type == type)
            return types[i].name;
    }
    return "uint8"; /* how u1 travels */
}

static gboolean read_type(const char *name, JitcvType *type)
{
    for (guint i = 0; name != NULL && i < G_N_ELEMENTS(types); i++) {
        if (g_ascii_strcasecmp(types[i].name, name) == 0) {
            *type = types[i].type;
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean read_extents(const GValue *dimensions, gsize extents[RANK])
{
    /* A capsfilter that says dimensions=1, with no (string), holds an integer. */
    if (G_VALUE_HOLDS_INT(dimensions)) {
        extents[0] = g_value_get_int(dimensions);
        return g_value_get_int(dimensions) > 0;
    }
    if (!G_VALUE_HOLDS_STRING(dimensions) || g_value_get_string(dimensions) == NULL)
        return FALSE;

    g_auto(GStrv) words = g_strsplit(g_value_get_string(dimensions), ":", MAX_WRITTEN_RANK);
    for (guint i = 0; words[i] != NULL; i++) {
        guint64 extent = 0;
        if (!g_ascii_string_to_unsigned(g_strstrip(words[i]), 10, 1, i < RANK ? G_MAXUINT32 : 1,
                                        &extent, NULL))
            return FALSE;
        if (i < RANK)
            extents[i] = extent;
    }
    return words[0] != NULL;
}

gboolean gst_jitcv_tensor_read_shape(const GValue *dimensions, gboolean planar,
                                     GstJitcvShape *shape)
{
    gsize e[RANK] = {1, 1, 1, 1};
    if (dimensions == NULL || !read_extents(dimensions, e))
        return FALSE;
    *shape =
        planar ? (GstJitcvShape){e[2], e[0], e[1], e[3]} : (GstJitcvShape){e[0], e[1], e[2], e[3]};
    return TRUE;
}

gboolean gst_jitcv_tensor_measure(GstJitcvPort *port)
{
    port->size = jitcv_type_size(port->layout.type) * port->layout.channels;
    return g_size_checked_mul(&port->size, port->size, port->width) &&
           g_size_checked_mul(&port->size, port->size, port->height) &&
           g_size_checked_mul(&port->size, port->size, port->frames) && port->size <= G_MAXSSIZE;
}

static gboolean refuse(const GstStructure *structure, const char *reason, GError **error)
{
    g_autofree char *text = gst_structure_to_string(structure);
    g_set_error(error, JITCV_ERROR, JITCV_ERROR_TYPE, "%s: %s", reason, text);
    return FALSE;
}

gboolean gst_jitcv_tensor_read(GstJitcvPort *port, const GstStructure *structure, gboolean planar,
                               GError **error)
{
    GstJitcvShape shape;
    if (!read_type(gst_structure_get_string(structure, "types"), &port->layout.type))
        return refuse(structure, "a tensor needs one type, such as types=float32", error);
    if (!gst_jitcv_tensor_read_shape(gst_structure_get_value(structure, "dimensions"), planar,
                                     &shape))
        return refuse(structure,
                      "a tensor needs positive dimensions, such as dimensions=(string)3:640:480:1, "
                      "and any past the fourth must be 1",
                      error);
    if (shape.channels > JITCV_MAX_CHANNELS)
        return refuse(structure,
                      "a tensor may have at most " G_STRINGIFY(JITCV_MAX_CHANNELS) " channels",
                      error);

    port->layout.channels = shape.channels;
    port->layout.planar = planar;
    port->width = shape.width;
    port->height = shape.height;
    port->frames = shape.frames;
    gst_structure_get_fraction(structure, "framerate", &port->rate_n, &port->rate_d);
    return gst_jitcv_tensor_measure(port) || refuse(structure, "the tensor is too large", error);
}

GstStructure *gst_jitcv_tensor_write(const GstJitcvPort *port, gboolean dimensions)
{
    GstStructure *structure = gst_jitcv_tensor_template();
    if (dimensions) {
        const gsize channels = port->layout.channels;
        const gboolean planar = port->layout.planar;
        g_autofree char *text = g_strdup_printf("%zu:%zu:%zu:%zu", planar ? port->width : channels,
                                                planar ? port->height : port->width,
                                                planar ? channels : port->height, port->frames);
        gst_structure_set(structure, "dimensions", G_TYPE_STRING, text, NULL);
    }
    gst_structure_set(structure, "types", G_TYPE_STRING,
                      gst_jitcv_tensor_type_name(port->layout.type), "framerate", GST_TYPE_FRACTION,
                      port->rate_n, port->rate_d, NULL);
    return structure;
}

GstCaps *gst_jitcv_tensor_fixate(const GstJitcvPort *port, const GstStructure *wanted)
{
    g_autoptr(GstStructure) ours = gst_jitcv_tensor_write(port, TRUE);
    const GstJitcvShape own = {port->layout.channels, port->width, port->height, port->frames};
    const GValue *spelling = NULL;
    for (guint i = 0; (spelling = gst_jitcv_field_option(wanted, "dimensions", i)) != NULL; i++) {
        GstJitcvShape shape;
        if (gst_jitcv_tensor_read_shape(spelling, port->layout.planar, &shape) &&
            memcmp(&shape, &own, sizeof own) == 0) {
            gst_structure_set_value(ours, "dimensions", spelling);
            break;
        }
    }
    return gst_jitcv_fixate_within(ours, wanted, NULL);
}
