/* The same bytes from any number of threads, while other streams compile and run beside them. */
#include "frames.h"

#include <jitcv/stream.h>

typedef struct {
    const char *chain;
    const char *format;
    gsize width;
    gsize height;
} Job;

static const Job jobs[] = {
    {"gamma(2.2)", "I420", 1283, 721},
    {"gaussian(5),sharpen,median(3),resize(700,900),sobel", "NV12", 801, 603},
    {"resize(300,200,antialias),blur(15)", "RGB", 1001, 777},
    {"clamp(0,99),expr(v==v?sqrt(v):0),sum", "f32", 1500, 1100},
    {"stretch(clip=2),absdiff(prev),max(over=columns)", "GRAY16_LE", 1500, 1100},
    /* Large enough for stores that bypass the cache, with rows that start at every alignment. */
    {"invert", "ARGB", 2801, 2000},
    {"scale(3,on=g)", "RGB", 3201, 2300},
    {"crop(8,8,width-13,height-16)", "I420_10LE", 3840, 2160},
    {"rgb,normalize(9,2),tensor(nchw)", "NV12", 2502, 1504},
};

static Frame *run(const Job *job, const Frame *input, guint n_threads, gboolean in_place)
{
    g_autoptr(JitcvChain) chain = jitcv_chain_parse(job->chain, -1, NULL);
    const JitcvSignature signature = {1, {input->layout}};
    JitcvResult result;
    JitcvGeometry size;
    g_assert_true(jitcv_chain_infer(chain, &signature, &result, NULL));
    g_assert_true(jitcv_chain_geometry(chain, &signature, &input->image, &size, NULL));
    const JitcvLayout *layout =
        result.depth == input->layout.depth && !result.reduced ? &input->layout : &result.plain;
    g_autoptr(JitcvStream) stream = jitcv_stream_new(chain, &signature, layout, NULL);
    Frame *output = frame_new(layout, size.width, size.height, n_threads - 1, TRUE);
    in_place = in_place && jitcv_stream_info(stream)->in_place;
    if (in_place)
        frame_copy(output, input);
    jitcv_stream_set_threads(stream, n_threads);
    g_assert_true(
        jitcv_stream_push(stream, in_place ? &output->image : &input->image, &output->image, NULL));
    return output;
}

static gpointer run_job(gpointer data)
{
    const Job *job = data;
    const JitcvLayout layout = layout_named(job->format);
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    g_autoptr(Frame) input = frame_new(&layout, job->width, job->height, 0, TRUE);
    for (guint p = 0; p < JITCV_MAX_PLANES && input->image.data[p]; p++)
        for (gsize i = 0;
             i < (gsize)input->image.stride[p] * jitcv_layout_rows(&layout, p, job->height); i++)
            input->image.data[p][i] = (guint8)(i % 61 ? i * 37 / 11 : g_rand_int(random));
    g_autoptr(Frame) alone = run(job, input, 1, TRUE);
    for (guint n_threads = 2; n_threads <= 7; n_threads += 5) {
        g_autoptr(Frame) shared = run(job, input, n_threads, FALSE);
        g_assert_true(frames_equal(alone, shared));
        g_assert_true(frame_padding_is_intact(shared));
    }
    return NULL;
}

static void test_together(void)
{
    GThread *threads[G_N_ELEMENTS(jobs)];
    for (guint i = 0; i < G_N_ELEMENTS(jobs); i++)
        threads[i] = g_thread_new("job", run_job, (gpointer)&jobs[i]);
    for (guint i = 0; i < G_N_ELEMENTS(jobs); i++)
        g_thread_join(threads[i]);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/together", test_together);
    return g_test_run();
}
