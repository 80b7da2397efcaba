#include "chain/settings.h"

#include "log.h"

static GQuark settings_quark(void)
{
    return g_quark_from_static_string("gst-jitcv-settings");
}

void gst_jitcv_settings_init(GstJitcvSettings *settings, GstElement *element)
{
    settings->element = element;
    g_rec_mutex_init(&settings->replacing);
    settings->recipe = gst_jitcv_recipe_with_text(NULL, "");
    settings->post_messages = TRUE;
    g_object_set_qdata(G_OBJECT(element), settings_quark(), settings);
}

void gst_jitcv_settings_clear(GstJitcvSettings *settings)
{
    for (guint i = 0; i < settings->recipe->parameters->len; i++)
        gst_object_unparent(g_ptr_array_index(settings->recipe->parameters, i));
    gst_jitcv_recipe_unref(settings->recipe);
    g_rec_mutex_clear(&settings->replacing);
}

GstJitcvSettings *gst_jitcv_settings_of(gpointer element)
{
    return g_object_get_qdata(element, settings_quark());
}

GstJitcvRecipe *gst_jitcv_settings_get_recipe(GstJitcvSettings *settings)
{
    GST_OBJECT_LOCK(settings->element);
    GstJitcvRecipe *recipe = gst_jitcv_recipe_ref(settings->recipe);
    GST_OBJECT_UNLOCK(settings->element);
    return recipe;
}

gboolean gst_jitcv_settings_start(GstJitcvSettings *settings)
{
    GST_OBJECT_LOCK(settings->element);
    g_autoptr(GstJitcvRecipe) recipe = gst_jitcv_recipe_ref(settings->recipe);
    settings->started = recipe->error == NULL;
    GST_OBJECT_UNLOCK(settings->element);

    if (recipe->error != NULL)
        GST_ELEMENT_ERROR(settings->element, LIBRARY, SETTINGS, ("%s", recipe->error->message),
                          (NULL));
    return recipe->error == NULL;
}

void gst_jitcv_settings_stop(GstJitcvSettings *settings)
{
    GST_OBJECT_LOCK(settings->element);
    settings->started = FALSE;
    GST_OBJECT_UNLOCK(settings->element);
}

/* Adopts or releases each parameter of `recipe` that `other` lacks. */
static void change_children(GstElement *element, const GstJitcvRecipe *recipe,
                            const GstJitcvRecipe *other, gboolean adopt)
{
    for (guint i = 0; i < recipe->parameters->len; i++) {
        gpointer child = g_ptr_array_index(recipe->parameters, i);
        if (g_ptr_array_find(other->parameters, child, NULL))
            continue;
        if (adopt)
            gst_object_set_parent(child, GST_OBJECT(element));
        else
            gst_object_unparent(child);
        if (GST_IS_CHILD_PROXY(element))
            (adopt ? gst_child_proxy_child_added : gst_child_proxy_child_removed)(
                GST_CHILD_PROXY(element), child, GST_OBJECT_NAME(child));
    }
}

static gboolean install(GstJitcvSettings *settings, GstJitcvRecipe *recipe,
                        void (*declare)(GstJitcvParameter *, double))
{
    for (guint i = 0; i < recipe->parameters->len; i++)
        declare(g_ptr_array_index(recipe->parameters, i),
                jitcv_chain_parameter_default(recipe->chain, i));

    g_autoptr(GstJitcvRecipe) former = NULL;
    GST_OBJECT_LOCK(settings->element);
    if (recipe->error == NULL || !settings->started) {
        former = settings->recipe;
        settings->recipe = gst_jitcv_recipe_ref(recipe);
    }
    GST_OBJECT_UNLOCK(settings->element);
    if (former == NULL)
        return FALSE;

    change_children(settings->element, former, recipe, FALSE);
    change_children(settings->element, recipe, former, TRUE);
    return TRUE;
}

static void warn_of_rejection(GstElement *element, const GError *error)
{
    GST_ELEMENT_WARNING(element, LIBRARY, SETTINGS,
                        ("The old chain goes on, as the new one fails. %s", error->message),
                        (NULL));
}

void gst_jitcv_settings_edit(GstJitcvSettings *settings, GstJitcvEdit edit, gconstpointer data)
{
    g_rec_mutex_lock(&settings->replacing);
    g_autoptr(GstJitcvRecipe) base = gst_jitcv_settings_get_recipe(settings);
    g_autoptr(GstJitcvRecipe) recipe = edit(base, data);
    const gboolean refused =
        recipe != NULL && !install(settings, recipe, gst_jitcv_parameter_declare);
    g_rec_mutex_unlock(&settings->replacing);
    if (refused)
        warn_of_rejection(settings->element, recipe->error);
}

void gst_jitcv_settings_reject(GstJitcvSettings *settings, const GstJitcvRecipe *rejected,
                               GstJitcvRecipe *kept, const GError *error)
{
    g_rec_mutex_lock(&settings->replacing);
    g_autoptr(GstJitcvRecipe) latest = gst_jitcv_settings_get_recipe(settings);
    if (latest == rejected)
        install(settings, kept, gst_jitcv_parameter_restore);
    g_rec_mutex_unlock(&settings->replacing);
    warn_of_rejection(settings->element, error);
}

static GstJitcvRecipe *recipe_of(GstChildProxy *proxy)
{
    return gst_jitcv_settings_get_recipe(gst_jitcv_settings_of(proxy));
}

static GObject *get_child_by_name(GstChildProxy *proxy, const char *name)
{
    g_autoptr(GstJitcvRecipe) recipe = recipe_of(proxy);
    GstJitcvParameter *parameter = gst_jitcv_recipe_find_parameter(recipe, name);
    return parameter != NULL ? gst_object_ref(parameter) : NULL;
}

static GObject *get_child_by_index(GstChildProxy *proxy, guint index)
{
    g_autoptr(GstJitcvRecipe) recipe = recipe_of(proxy);
    const GPtrArray *parameters = recipe->parameters;
    return index < parameters->len ? gst_object_ref(g_ptr_array_index(parameters, index)) : NULL;
}

static guint get_children_count(GstChildProxy *proxy)
{
    g_autoptr(GstJitcvRecipe) recipe = recipe_of(proxy);
    return recipe->parameters->len;
}

void gst_jitcv_child_proxy_init(GstChildProxyInterface *interface)
{
    interface->get_child_by_name = get_child_by_name;
    interface->get_child_by_index = get_child_by_index;
    interface->get_children_count = get_children_count;
}
