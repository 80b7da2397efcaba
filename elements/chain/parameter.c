#include "chain/parameter.h"

#include <math.h>

typedef struct {
    double declared;
    double value;
} Declaration;

struct _GstJitcvParameter {
    GstObject parent;
    Declaration current; /* both under the object lock */
    Declaration former;
};

G_DEFINE_TYPE(GstJitcvParameter, gst_jitcv_parameter, GST_TYPE_OBJECT)

enum {
    PROP_VALUE = 1,
};

static gboolean is_same(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

static double value_for(const GstJitcvParameter *self, double declared)
{
    if (is_same(self->current.declared, declared))
        return self->current.value;
    return is_same(self->former.declared, declared) ? self->former.value : declared;
}

GstJitcvParameter *gst_jitcv_parameter_new(const char *name, double declared)
{
    GstJitcvParameter *self = g_object_new(GST_TYPE_JITCV_PARAMETER, "name", name, NULL);
    self->current = self->former = (Declaration){declared, declared};
    return gst_object_ref_sink(self);
}

void gst_jitcv_parameter_declare(GstJitcvParameter *self, double declared)
{
    GST_OBJECT_LOCK(self);
    if (!is_same(self->current.declared, declared)) {
        self->former = self->current;
        self->current = (Declaration){declared, declared};
    }
    GST_OBJECT_UNLOCK(self);
}

void gst_jitcv_parameter_restore(GstJitcvParameter *self, double declared)
{
    GST_OBJECT_LOCK(self);
    self->current = (Declaration){declared, value_for(self, declared)};
    GST_OBJECT_UNLOCK(self);
}

double gst_jitcv_parameter_read(GstJitcvParameter *self, double declared)
{
    GST_OBJECT_LOCK(self);
    const double value = value_for(self, declared);
    GST_OBJECT_UNLOCK(self);
    return value;
}

static void gst_jitcv_parameter_set_property(GObject *object, G_GNUC_UNUSED guint id,
                                             const GValue *value, G_GNUC_UNUSED GParamSpec *spec)
{
    GST_OBJECT_LOCK(object);
    GST_JITCV_PARAMETER(object)->current.value = g_value_get_double(value);
    GST_OBJECT_UNLOCK(object);
}

static void gst_jitcv_parameter_get_property(GObject *object, G_GNUC_UNUSED guint id, GValue *value,
                                             G_GNUC_UNUSED GParamSpec *spec)
{
    GST_OBJECT_LOCK(object);
    g_value_set_double(value, GST_JITCV_PARAMETER(object)->current.value);
    GST_OBJECT_UNLOCK(object);
}

static void gst_jitcv_parameter_class_init(GstJitcvParameterClass *klass)
{
    GObjectClass *object_class = G_OBJECT_CLASS(klass);
    object_class->set_property = gst_jitcv_parameter_set_property;
    object_class->get_property = gst_jitcv_parameter_get_property;
    g_object_class_install_property(
        object_class, PROP_VALUE,
        g_param_spec_double("value", "Value", "The parameter's value from the next frame on",
                            -INFINITY, INFINITY, 0,
                            G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_CONTROLLABLE |
                                GST_PARAM_MUTABLE_PLAYING));
}

static void gst_jitcv_parameter_init(G_GNUC_UNUSED GstJitcvParameter *self)
{
}
