#include "buffers/allocator.h"

struct _GstJitcvAllocator {
    GstAllocator parent;
};

G_DEFINE_TYPE(GstJitcvAllocator, gst_jitcv_allocator, GST_TYPE_ALLOCATOR)

static GstMemory *gst_jitcv_allocator_alloc(G_GNUC_UNUSED GstAllocator *allocator, gsize size,
                                            GstAllocationParams *params)
{
    const gsize whole = params->prefix + size + params->padding;
    /* Zeroed, so that the padding of rows shows nothing of the heap. */
    guint8 *block = g_try_malloc0(whole + params->align);
    if (block == NULL)
        return NULL;
    guint8 *aligned = block + (-(guintptr)block & params->align);
    return gst_memory_new_wrapped(params->flags, aligned, whole, params->prefix, size, block,
                                  g_free);
}

static void gst_jitcv_allocator_class_init(GstJitcvAllocatorClass *klass)
{
    /* Wrapped memory belongs to the system allocator, so there is nothing to free here. */
    GST_ALLOCATOR_CLASS(klass)->alloc = gst_jitcv_allocator_alloc;
}

static void gst_jitcv_allocator_init(G_GNUC_UNUSED GstJitcvAllocator *self)
{
}

GstAllocator *gst_jitcv_allocator_new(void)
{
    return gst_object_ref_sink(g_object_new(GST_TYPE_JITCV_ALLOCATOR, NULL));
}
