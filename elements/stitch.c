#include "stitch.h"

#include "chain/properties.h"
#include "chain/settings.h"

struct _GstJitcvStitch {
    GstJitcvFilter parent;
};

G_DEFINE_TYPE_WITH_CODE(GstJitcvStitch, gst_jitcv_stitch, GST_TYPE_JITCV_FILTER,
                        G_IMPLEMENT_INTERFACE(GST_TYPE_CHILD_PROXY, gst_jitcv_child_proxy_init))

static void gst_jitcv_stitch_class_init(GstJitcvStitchClass *klass)
{
    gst_jitcv_install_chain_properties(G_OBJECT_CLASS(klass));
    gst_element_class_set_static_metadata(
        GST_ELEMENT_CLASS(klass), "jitcv chain", "Filter/Effect/Converter/Analyzer/Video",
        "Compiles a chain of image kernels into one loop, and runs it on video or tensors",
        "The jitcv maintainers");
}

static void gst_jitcv_stitch_init(G_GNUC_UNUSED GstJitcvStitch *self)
{
}
