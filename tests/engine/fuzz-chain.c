/* A libFuzzer target: the first two bytes choose a layout and a size, and the rest is chain text,
 * which is parsed, compiled and run against guard pages. tools/fuzz.sh builds and runs it. */
#include "frames.h"

#include <jitcv/stream.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Larger outputs are legal, and only slow. */
enum {
    MOST_PIXELS = 1 << 14
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(JitcvChain) chain =
        size < 2 ? NULL : jitcv_chain_parse((const char *)data + 2, (gssize)size - 2, NULL);
    if (!chain)
        return 0;
    const JitcvLayout plain = {.type = sample_types[data[0] % 12],
                               .channels = 1 + data[0] / 12 % 5,
                               .planar = data[0] & 1};
    const JitcvLayout layout =
        data[0] < 128 ? video_layouts[data[0] % n_video_layouts].layout : plain;
    const JitcvSignature signature = {
        2, {layout, layout}, .batched = data[1] & 1, .keep_video_type = TRUE};
    g_autoptr(Frame) input =
        frame_new(&layout, 1 + data[1] / 2 % 70, 1 + data[1] % 7, 0, data[1] & 2);
    const JitcvImage images[] = {input->image, input->image};
    JitcvResult result;
    JitcvGeometry geometry;
    if (!jitcv_chain_infer(chain, &signature, &result, NULL) ||
        !jitcv_chain_geometry(chain, &signature, images, &geometry, NULL))
        return 0;
    const gboolean video =
        result.model != JITCV_MODEL_PLAIN && result.depth && result.depth == layout.depth;
    g_autoptr(JitcvStream) stream =
        jitcv_stream_new(chain, &signature, video ? &layout : &result.plain, NULL);
    g_assert_true(stream == NULL || jitcv_stream_info(stream)->fallback == NULL);
    if (!stream || geometry.width * geometry.height * result.channels > MOST_PIXELS)
        return 0;
    g_autoptr(Frame) output =
        frame_new(video ? &layout : &result.plain, geometry.width, geometry.height, 0, TRUE);
    if (jitcv_stream_push(stream, images, result.reduces_frames ? NULL : &output->image, NULL) &&
        result.reduces_frames)
        jitcv_stream_finish(stream, &output->image, NULL);
    return 0;
}
