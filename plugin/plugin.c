#include "combine.h"
#include "log.h"
#include "one-kernel.h"
#include "run/report.h"
#include "stitch.h"

GST_DEBUG_CATEGORY(gst_jitcv_debug);

static gboolean plugin_init(GstPlugin *plugin)
{
    GST_DEBUG_CATEGORY_INIT(gst_jitcv_debug, "jitcv", 0, "JIT-compiled chains of image kernels");
    gst_jitcv_register_meta();
    return gst_element_register(plugin, "jitcvstitch", GST_RANK_NONE, GST_TYPE_JITCV_STITCH) &&
           gst_element_register(plugin, "jitcvcombine", GST_RANK_NONE, GST_TYPE_JITCV_COMBINE) &&
           gst_jitcv_register_one_kernel_elements(plugin);
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, jitcv,
                  "Chains of image kernels, compiled into one vectorised loop", plugin_init,
                  VERSION, "LGPL", PACKAGE, "Unknown package origin")
