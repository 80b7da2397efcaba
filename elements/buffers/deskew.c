#include "buffers/deskew.h"

static JitcvStream *compile_crop(guint skew, const JitcvLayout *layout, GError **error)
{
    g_autofree char *text = g_strdup_printf("crop(%u, 0, width - %u, height)", skew, skew);
    g_autoptr(JitcvChain) chain = jitcv_chain_parse(text, -1, error);
    const JitcvSignature signature = {.n_inputs = 1, .inputs = {*layout}, .large = TRUE};
    return chain != NULL ? jitcv_stream_new(chain, &signature, layout, error) : NULL;
}

gboolean gst_jitcv_deskew(GstJitcvDeskew *self, GstJitcvFrame *frame, const JitcvLayout *layout,
                          GError **error)
{
    const gsize row_bytes = jitcv_layout_row_bytes(layout, 0, frame->window.width);
    const gsize size = row_bytes * frame->window.height;
    if (self->stream == NULL || self->skew != frame->skew || self->size != size) {
        gst_jitcv_deskew_clear(self);
        self->skew = frame->skew;
        self->size = size;
        self->pixels = g_try_malloc0(size);
        if (self->pixels == NULL) {
            g_set_error(error, JITCV_ERROR, JITCV_ERROR_MEMORY,
                        "There is no memory for a cropped frame of %zu bytes", size);
            return FALSE;
        }
        self->stream = compile_crop(frame->skew, layout, error);
    }

    const JitcvImage cropped = {
        .width = frame->window.width,
        .height = frame->window.height,
        .data = {self->pixels},
        .stride = {(gssize)row_bytes},
    };
    if (self->stream == NULL || !jitcv_stream_push(self->stream, &frame->image, &cropped, error))
        return FALSE;
    frame->image = cropped;
    return TRUE;
}

void gst_jitcv_deskew_clear(GstJitcvDeskew *self)
{
    g_clear_pointer(&self->stream, jitcv_stream_free);
    g_clear_pointer(&self->pixels, g_free);
}
