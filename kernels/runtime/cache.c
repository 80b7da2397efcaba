#include "runtime/cache.h"

typedef struct {
    GList link;
    GString *key;
    gpointer value;
    gsize weight;
} Entry;

gpointer cache_find(Cache *cache, const GString *key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    Entry *entry = cache->entries ? g_hash_table_lookup(cache->entries, key) : NULL;
    if (!entry)
        return NULL;
    g_queue_unlink(&cache->order, &entry->link);
    g_queue_push_head_link(&cache->order, &entry->link);
    return cache->ref(entry->value);
}

void cache_add(Cache *cache, const GString *key, gpointer value, gsize weight)
{
    /* Values are released after the lock is, since freeing code can take a while. */
    g_autoptr(GPtrArray) dropped = g_ptr_array_new_with_free_func(cache->unref);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    if (!cache->entries)
        cache->entries = g_hash_table_new((GHashFunc)g_string_hash, (GEqualFunc)g_string_equal);
    if (g_hash_table_contains(cache->entries, key))
        return;
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){{entry},
                     g_string_new_len(key->str, (gssize)key->len),
                     cache->ref(value),
                     weight + key->len};
    g_hash_table_insert(cache->entries, entry->key, entry);
    g_queue_push_head_link(&cache->order, &entry->link);
    cache->weight += entry->weight;
    while (cache->order.length > cache->most_entries ||
           (cache->weight > cache->most_weight && cache->order.length > 1)) {
        Entry *oldest = g_queue_pop_tail_link(&cache->order)->data;
        g_hash_table_remove(cache->entries, oldest->key);
        cache->weight -= oldest->weight;
        g_ptr_array_add(dropped, oldest->value);
        g_string_free(oldest->key, TRUE);
        g_free(oldest);
    }
}
