/* What an element's application thread and its streaming thread share. */
#pragma once

#include "chain/recipe.h"

#include <jitcv/stream.h>

typedef struct {
    guint64 compiles;
    guint64 cache_hits;
    guint64 frames;
    guint64 compile_time;
    JitcvBackend backend;
} GstJitcvStats;

typedef struct {
    GstElement *element;
    GRecMutex replacing; /* held from reading the recipe until its successor is in place */

    /* Under the element's object lock. */
    GstJitcvRecipe *recipe; /* the latest that was asked for */
    gboolean started;       /* while it is, the recipe has no error */
    guint n_threads;
    gboolean post_messages;
    guint64 type_hash;
    GstJitcvStats stats;
} GstJitcvSettings;

/* Also attaches the settings to the element, for gst_jitcv_settings_of(). */
void gst_jitcv_settings_init(GstJitcvSettings *settings, GstElement *element);
void gst_jitcv_settings_clear(GstJitcvSettings *settings);
GstJitcvSettings *gst_jitcv_settings_of(gpointer element);

/* Posts the recipe's error and fails, if it has one. */
gboolean gst_jitcv_settings_start(GstJitcvSettings *settings);
void gst_jitcv_settings_stop(GstJitcvSettings *settings);

/* Returns a new reference. */
GstJitcvRecipe *gst_jitcv_settings_get_recipe(GstJitcvSettings *settings);

/* Replaces the recipe by what `edit` makes of it, unless that is NULL. Once the element has
 * started, a recipe with an error is dropped with a warning. */
typedef GstJitcvRecipe *(*GstJitcvEdit)(const GstJitcvRecipe *recipe, gconstpointer data);
void gst_jitcv_settings_edit(GstJitcvSettings *settings, GstJitcvEdit edit, gconstpointer data);

/* The streaming thread could not use `rejected`, and goes on with `kept`. Posts a warning. */
void gst_jitcv_settings_reject(GstJitcvSettings *settings, const GstJitcvRecipe *rejected,
                               GstJitcvRecipe *kept, const GError *error);

/* Makes the recipe's parameters the element's children. */
void gst_jitcv_child_proxy_init(GstChildProxyInterface *interface);
