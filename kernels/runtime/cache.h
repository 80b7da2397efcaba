/* A bounded map from bytes to references, which drops the least recently used. Thread-safe. */
#pragma once

#include <glib.h>

typedef struct {
    gpointer (*ref)(gpointer value);
    GDestroyNotify unref;
    guint most_entries;
    gsize most_weight;

    GMutex lock;
    GHashTable *entries;
    GQueue order;
    gsize weight;
} Cache;

/* A new reference, or NULL. */
gpointer cache_find(Cache *cache, const GString *key);

/* Takes a reference of its own. The weight is about the bytes that the value holds. */
void cache_add(Cache *cache, const GString *key, gpointer value, gsize weight);
