#include "buffers/pool.h"

#include "buffers/allocator.h"

enum {
    CACHE_LINE_MASK = 63,
};

typedef struct {
    GstCaps *caps;
    guint size;
    guint min;
    guint max;
    GstAllocator *allocator;
    GstAllocationParams params;
    gboolean video_meta;
} Request;

static gboolean configure(GstBufferPool *pool, const Request *request)
{
    GstStructure *config = gst_buffer_pool_get_config(pool);
    gst_buffer_pool_config_set_params(config, request->caps, request->size, request->min,
                                      request->max);
    gst_buffer_pool_config_set_allocator(config, request->allocator, &request->params);
    if (request->video_meta)
        gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
    if (gst_buffer_pool_set_config(pool, config))
        return TRUE;

    /* A pool that refuses a configuration leaves a counter-offer in its place. */
    g_autoptr(GstStructure) offer = gst_buffer_pool_get_config(pool);
    return gst_buffer_pool_config_validate_params(offer, request->caps, request->size, request->min,
                                                  request->max) &&
           gst_buffer_pool_set_config(pool, g_steal_pointer(&offer));
}

gboolean gst_jitcv_outlet_decide(GstJitcvOutlet *outlet, const GstJitcvPort *port,
                                 gboolean own_pool, GstQuery *query)
{
    Request request = {0};
    g_autoptr(GstBufferPool) pool = NULL;
    gst_query_parse_allocation(query, &request.caps, NULL);
    if (gst_query_get_n_allocation_pools(query) == 0)
        gst_query_add_allocation_pool(query, NULL, 0, 0, 0);
    gst_query_parse_nth_allocation_pool(query, 0, &pool, &request.size, &request.min, &request.max);
    if (gst_query_get_n_allocation_params(query) > 0)
        gst_query_parse_nth_allocation_param(query, 0, &request.allocator, &request.params);

    g_autoptr(GstAllocator) offered = request.allocator;
    g_autoptr(GstAllocator) own_allocator = gst_jitcv_allocator_new();
    request.allocator = offered != NULL ? offered : own_allocator;
    request.params.align |= CACHE_LINE_MASK;
    request.size = MAX(request.size, port->size);
    request.video_meta = port->format != NULL &&
                         gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);

    /* Another element, upstream perhaps, is drawing on a pool that is already active. */
    const gboolean usable = pool != NULL && !own_pool && port->format != NULL &&
                            (pool == outlet->pool || !gst_buffer_pool_is_active(pool));
    if (!usable || !configure(pool, &request)) {
        gst_clear_object(&pool);
        pool = port->format != NULL ? gst_video_buffer_pool_new() : gst_buffer_pool_new();
        request.allocator = own_allocator;
        request.size = port->size;
        request.max = 0;
        if (!configure(pool, &request))
            return FALSE;
    }

    gst_query_set_nth_allocation_pool(query, 0, pool, request.size, request.min, request.max);
    gst_jitcv_outlet_clear(outlet);
    outlet->pool = g_steal_pointer(&pool);
    outlet->reads_video_meta = request.video_meta;
    outlet->buffers_held = request.min;
    return TRUE;
}

GstFlowReturn gst_jitcv_outlet_acquire(GstJitcvOutlet *outlet, GstBuffer **buffer)
{
    if (outlet->pool == NULL)
        return GST_FLOW_NOT_NEGOTIATED;
    if (!outlet->active && !gst_buffer_pool_set_active(outlet->pool, TRUE))
        return GST_FLOW_ERROR;
    outlet->active = TRUE;
    return gst_buffer_pool_acquire_buffer(outlet->pool, buffer, NULL);
}

void gst_jitcv_outlet_clear(GstJitcvOutlet *outlet)
{
    gst_clear_object(&outlet->pool);
    *outlet = (GstJitcvOutlet){0};
}

gboolean gst_jitcv_propose_allocation(GstQuery *query, guint buffers_held)
{
    GstCaps *caps = NULL;
    gboolean needs_pool = FALSE;
    GstJitcvPort port;
    gst_query_parse_allocation(query, &caps, &needs_pool);
    if (caps == NULL || !gst_caps_is_fixed(caps) ||
        !gst_jitcv_port_from_caps(&port, caps, FALSE, NULL) || port.size > G_MAXUINT)
        return FALSE;

    const Request request = {
        .caps = caps,
        .size = port.size,
        .min = buffers_held,
        .params = {.align = CACHE_LINE_MASK},
    };
    g_autoptr(GstBufferPool) pool =
        needs_pool && port.format != NULL ? gst_video_buffer_pool_new() : NULL;
    if (pool != NULL && !configure(pool, &request))
        return FALSE;
    gst_query_add_allocation_pool(query, pool, request.size, request.min, 0);
    gst_query_add_allocation_param(query, NULL, &request.params);
    if (port.format != NULL) {
        gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
        gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL);
    }
    return TRUE;
}
