/* The properties are written out as a chain. A number is a constant there, which compiles to the
 * fastest and most exact code, until it is controlled or changed in play; then it is a parameter.
 */
#include "one-kernel.h"

#include "chain/settings.h"
#include "filter.h"

#include <float.h>
#include <jitcv/catalog.h>
#include <string.h>

enum {
    MOST_PROPERTIES = JITCV_MAX_ARGUMENTS + 1
};

typedef struct {
    GstJitcvFilter parent;
    /* Under the settings' `replacing` lock. */
    GValue values[MOST_PROPERTIES];
    guint live; /* a bit for each value that is a parameter */
} GstJitcvOneKernel;

typedef struct {
    GstJitcvFilterClass parent_class;
    const JitcvKernelInfo *kernel;
    GParamSpec *specs[MOST_PROPERTIES];
    guint n_specs;
} GstJitcvOneKernelClass;

static const GstJitcvOneKernelClass *class_of(gconstpointer self)
{
    return (const GstJitcvOneKernelClass *)G_OBJECT_GET_CLASS(self);
}

static gpointer filter_class(void)
{
    return g_type_class_peek(GST_TYPE_JITCV_FILTER);
}

/* Appends names as a list, unless there is something in them that could end the argument. */
static gboolean append_names(GString *text, const char *names)
{
    g_autofree char *bare = g_strdelimit(g_strdup(names), "[]", ' ');
    g_string_append_printf(text, strchr(bare, ',') ? "[%s]" : "%s", bare);
    return bare[strspn(bare, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ", ")] == '\0';
}

static void set_parameter(const GstJitcvOneKernel *self, const GstJitcvRecipe *recipe, guint index)
{
    const char name[] = {'p', (char)('0' + index), '\0'};
    GstJitcvParameter *parameter = gst_jitcv_recipe_find_parameter(recipe, name);
    if (parameter != NULL)
        g_object_set_property(G_OBJECT(parameter), "value", &self->values[index]);
}

static GstJitcvRecipe *write_chain(const GstJitcvRecipe *base, gconstpointer data)
{
    const GstJitcvOneKernel *self = data;
    const GstJitcvOneKernelClass *klass = class_of(self);
    g_autoptr(GString) text = g_string_new(klass->kernel->name);
    g_string_append_c(text, '(');
    for (guint i = 0; i < klass->n_specs; i++) {
        const GValue *value = &self->values[i];
        const char *name = klass->specs[i]->name;
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        if (G_VALUE_HOLDS_STRING(value) &&
            (g_value_get_string(value) == NULL || !*g_value_get_string(value)))
            continue;
        g_string_append_printf(text, "%s=", name);
        if (self->live >> i & 1) {
            g_autofree char *declaration = g_strdup_printf("param(p%u=0),", i);
            g_string_append_printf(g_string_prepend(text, declaration), "p%u", i);
        } else if (G_VALUE_HOLDS_DOUBLE(value)) {
            g_string_append(text, g_ascii_dtostr(number, sizeof number, g_value_get_double(value)));
        } else if (G_VALUE_HOLDS_BOOLEAN(value)) {
            g_string_append(text, g_value_get_boolean(value) ? "true" : "false");
        } else if (G_VALUE_HOLDS_ENUM(value)) {
            g_string_append(text, klass->kernel->arguments[i].choices[g_value_get_enum(value)]);
        } else if (!append_names(text, g_value_get_string(value))) {
            g_autoptr(GError) error =
                g_error_new(JITCV_ERROR, JITCV_ERROR_SYNTAX,
                            "The property '%s' takes only names, with commas between them", name);
            return gst_jitcv_recipe_with_error(base, error);
        }
        g_string_append_c(text, ',');
    }
    GstJitcvRecipe *recipe = gst_jitcv_recipe_with_text(base, g_string_append_c(text, ')')->str);
    for (guint i = 0; i < klass->n_specs; i++)
        set_parameter(self, recipe, i);
    return recipe;
}

static void gst_jitcv_one_kernel_set_property(GObject *object, guint id, const GValue *value,
                                              G_GNUC_UNUSED GParamSpec *spec)
{
    GstJitcvOneKernel *self = (GstJitcvOneKernel *)object;
    GstJitcvSettings *settings = gst_jitcv_settings_of(object);
    const guint index = id - 1;
    g_autoptr(GRecMutexLocker) locker = g_rec_mutex_locker_new(&settings->replacing);
    if (g_param_values_cmp(class_of(self)->specs[index], value, &self->values[index]) == 0)
        return;
    g_value_copy(value, &self->values[index]);
    if (self->live >> index & 1) {
        g_autoptr(GstJitcvRecipe) recipe = gst_jitcv_settings_get_recipe(settings);
        set_parameter(self, recipe, index);
        return;
    }
    GST_OBJECT_LOCK(object);
    const gboolean in_play = settings->started && settings->stats.frames > 0;
    GST_OBJECT_UNLOCK(object);
    self->live |= in_play && G_VALUE_HOLDS_DOUBLE(value) ? 1U << index : 0;
    gst_jitcv_settings_edit(settings, write_chain, self);
}

static void gst_jitcv_one_kernel_get_property(GObject *object, guint id, GValue *value,
                                              G_GNUC_UNUSED GParamSpec *spec)
{
    g_autoptr(GRecMutexLocker) locker =
        g_rec_mutex_locker_new(&gst_jitcv_settings_of(object)->replacing);
    g_value_copy(&((GstJitcvOneKernel *)object)->values[id - 1], value);
}

static gboolean gst_jitcv_one_kernel_start(GstBaseTransform *transform)
{
    GstJitcvOneKernel *self = (GstJitcvOneKernel *)transform;
    GstJitcvSettings *settings = gst_jitcv_settings_of(self);
    g_rec_mutex_lock(&settings->replacing);
    self->live = 0;
    for (guint i = 0; i < class_of(self)->n_specs; i++) {
        g_autoptr(GstControlBinding) binding =
            gst_object_get_control_binding(GST_OBJECT(self), class_of(self)->specs[i]->name);
        self->live |= binding != NULL ? 1U << i : 0;
    }
    gst_jitcv_settings_edit(settings, write_chain, self);
    g_rec_mutex_unlock(&settings->replacing);
    return GST_BASE_TRANSFORM_CLASS(filter_class())->start(transform);
}

static void gst_jitcv_one_kernel_finalize(GObject *object)
{
    for (guint i = 0; i < class_of(object)->n_specs; i++)
        g_value_unset(&((GstJitcvOneKernel *)object)->values[i]);
    G_OBJECT_CLASS(filter_class())->finalize(object);
}

static void gst_jitcv_one_kernel_init(GTypeInstance *instance, gpointer data)
{
    GstJitcvOneKernel *self = (GstJitcvOneKernel *)instance;
    const GstJitcvOneKernelClass *klass = data;
    for (guint i = 0; i < klass->n_specs; i++)
        g_param_value_set_default(klass->specs[i],
                                  g_value_init(&self->values[i], klass->specs[i]->value_type));
    gst_jitcv_settings_edit(gst_jitcv_settings_of(self), write_chain, self);
}

static GParamSpec *choice_spec(const char *type_name, const JitcvArgumentInfo *argument,
                               GParamFlags flags)
{
    const guint n = g_strv_length((char **)argument->choices);
    GEnumValue *values = g_new0(GEnumValue, n + 1); /* the type keeps these */
    int fallback = 0;
    for (guint i = 0; i < n; i++) {
        values[i] = (GEnumValue){(int)i, argument->choices[i], argument->choices[i]};
        fallback = strcmp(argument->choices[i], argument->fallback) == 0 ? (int)i : fallback;
    }
    g_autofree char *name = g_strconcat(type_name, "-", argument->name, NULL);
    return g_param_spec_enum(argument->name, argument->name, argument->help,
                             g_enum_register_static(name, values), fallback, flags);
}

static GParamSpec *argument_spec(const char *type_name, const JitcvArgumentInfo *argument)
{
    const GParamFlags flags =
        G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING;
    const char *name = argument->name;
    const double fallback = g_ascii_strtod(argument->fallback, NULL);
    switch (argument->kind) {
    case JITCV_ARGUMENT_NUMBER:
        return g_param_spec_double(name, name, argument->help, MIN(fallback, -DBL_MAX),
                                   MAX(fallback, DBL_MAX), fallback,
                                   flags | GST_PARAM_CONTROLLABLE);
    case JITCV_ARGUMENT_FLAG:
        return g_param_spec_boolean(name, name, argument->help,
                                    strcmp(argument->fallback, "true") == 0, flags);
    case JITCV_ARGUMENT_CHOICE:
        return choice_spec(type_name, argument, flags);
    default:
        return g_param_spec_string(name, name, argument->help, NULL, flags);
    }
}

static void gst_jitcv_one_kernel_class_init(gpointer data, gpointer row)
{
    static const JitcvArgumentInfo on = {
        "on", JITCV_ARGUMENT_COMPONENTS, "",
        "The components to act on, such as rb, a, y, c2 or all (default: the picture's)"};
    GstJitcvOneKernelClass *klass = data;
    const JitcvKernelInfo *kernel = klass->kernel = row;
    GObjectClass *object_class = data;
    object_class->set_property = gst_jitcv_one_kernel_set_property;
    object_class->get_property = gst_jitcv_one_kernel_get_property;
    object_class->finalize = gst_jitcv_one_kernel_finalize;
    GST_BASE_TRANSFORM_CLASS(klass)->start = gst_jitcv_one_kernel_start;
    for (const JitcvArgumentInfo *argument = kernel->arguments; argument->name != NULL; argument++)
        klass->specs[klass->n_specs++] = argument_spec(G_OBJECT_CLASS_NAME(klass), argument);
    if (kernel->takes_on)
        klass->specs[klass->n_specs++] = argument_spec(NULL, &on);
    for (guint i = 0; i < klass->n_specs; i++)
        g_object_class_install_property(object_class, i + 1, klass->specs[i]);

    g_autofree char *title = g_strconcat("jitcv ", kernel->name, NULL);
    g_autofree char *help =
        g_strconcat(kernel->help, " To fuse it with other kernels, use jitcvstitch kernels=\"",
                    kernel->example, "\"", NULL);
    gst_element_class_set_metadata(data, title, "Filter/Effect/Video", help,
                                   "The jitcv maintainers");
}

gboolean gst_jitcv_register_one_kernel_elements(GstPlugin *plugin)
{
    const JitcvKernelInfo *kernel = NULL;
    for (guint i = 0; (kernel = jitcv_catalog_get(i)) != NULL && strcmp(kernel->group, "Core") == 0;
         i++) {
        const GTypeInfo info = {.class_size = sizeof(GstJitcvOneKernelClass),
                                .class_init = gst_jitcv_one_kernel_class_init,
                                .class_data = kernel,
                                .instance_size = sizeof(GstJitcvOneKernel),
                                .instance_init = gst_jitcv_one_kernel_init};
        g_autofree char *type_name =
            g_strdup_printf("GstJitcv%c%s", g_ascii_toupper(kernel->name[0]), kernel->name + 1);
        g_autofree char *name = g_strconcat("jitcv", kernel->name, NULL);
        if (!gst_element_register(
                plugin, name, GST_RANK_NONE,
                g_type_register_static(GST_TYPE_JITCV_FILTER, type_name, &info, 0)))
            return FALSE;
    }
    return TRUE;
}
