#include "rig.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* Leaks count only after gst_init(). GLib abandons the table of quarks that it makes as it loads,
 * and scanning the registry runs other people's plugins. */
static void ignore_leaks(void)
{
    __lsan_disable();
}
__attribute__((section(".preinit_array"), used)) static void (*before_glib)(void) = ignore_leaks;
#endif

void start_tests(int *argc, char ***argv)
{
    g_test_init(argc, argv, NULL);
    gst_init(NULL, NULL);
#ifdef __SANITIZE_ADDRESS__
    __lsan_enable();
#endif
}

int run_tests(void)
{
    const int status = g_test_run();
    gst_deinit();
    return status;
}

static Rig *rig_around(GstElement *element, const char *input, const char *output)
{
    Rig *rig = g_new0(Rig, 1);
    rig->element = gst_object_ref_sink(element);
    rig->bus = gst_bus_new();
    gst_element_set_bus(element, rig->bus);
    rig->harness = gst_harness_new_with_element(element, "sink", "src");
    if (output != NULL)
        gst_harness_set_sink_caps_str(rig->harness, output);
    if (input != NULL)
        gst_harness_set_src_caps_str(rig->harness, input);
    return rig;
}

Rig *rig_new(const char *description, const char *input, const char *output)
{
    g_autoptr(GError) error = NULL;
    GstElement *element = strchr(description, '!') != NULL
                              ? gst_parse_bin_from_description(description, TRUE, &error)
                              : gst_parse_launch(description, &error);
    g_assert_no_error(error);
    return rig_around(element, input, output);
}

Rig *rig_stitch(const char *chain, const char *input, const char *output)
{
    return rig_around(gst_element_factory_make_full("jitcvstitch", "kernels", chain, NULL), input,
                      output);
}

void rig_free(Rig *rig)
{
    assert_no_complaint(rig->bus);
    gst_harness_teardown(rig->harness);
    gst_bus_set_flushing(rig->bus, TRUE);
    gst_object_unref(rig->bus);
    g_assert_cmpint(GST_OBJECT_REFCOUNT_VALUE(rig->element), ==, 1);
    gst_object_unref(rig->element);
    g_free(rig);
}

GstFlowReturn rig_push(Rig *rig, GstBuffer *buffer)
{
    if (!GST_BUFFER_PTS_IS_VALID(buffer)) {
        GST_BUFFER_PTS(buffer) = FRAME_TIME(rig->frames);
        GST_BUFFER_DURATION(buffer) = FRAME_TIME(rig->frames + 1) - FRAME_TIME(rig->frames);
    }
    rig->frames++;
    return gst_harness_push(rig->harness, buffer);
}

GstBuffer *rig_process(Rig *rig, GstBuffer *buffer)
{
    const GstFlowReturn flow = rig_push(rig, buffer);
    if (flow != GST_FLOW_OK)
        assert_no_complaint(rig->bus);
    g_assert_cmpint(flow, ==, GST_FLOW_OK);
    g_assert_cmpuint(gst_harness_buffers_in_queue(rig->harness), ==, 1);
    return gst_harness_pull(rig->harness);
}

Picture *rig_unpack(Rig *rig, GstBuffer *buffer)
{
    g_autoptr(GstBuffer) taken = buffer;
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(rig->harness->sinkpad);
    GstVideoInfo info;
    g_assert_true(gst_video_info_from_caps(&info, caps));
    return picture_unpack(&info, taken);
}

Picture *rig_convert(Rig *rig, const Picture *picture)
{
    return rig_unpack(rig, rig_process(rig, picture_pack(picture)));
}

void rig_assert_flat(Rig *rig, GstBuffer *buffer, Pixel expected, int tolerance)
{
    g_autoptr(Picture) picture = rig_unpack(rig, buffer);
    assert_flat(picture, expected, tolerance);
}

GstQuery *rig_query_allocation(Rig *rig, const char *caps)
{
    g_autoptr(GstCaps) parsed = gst_caps_from_string(caps);
    GstQuery *query = gst_query_new_allocation(parsed, TRUE);
    g_assert_true(gst_pad_peer_query(rig->harness->srcpad, query));
    return query;
}

void rig_flush(Rig *rig)
{
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    g_assert_true(gst_harness_push_event(rig->harness, gst_event_new_flush_start()));
    g_assert_true(gst_harness_push_event(rig->harness, gst_event_new_flush_stop(TRUE)));
    g_assert_true(gst_harness_push_event(rig->harness, gst_event_new_segment(&segment)));
}

void rig_assert_caps(Rig *rig, const char *expected)
{
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(rig->harness->sinkpad);
    g_autoptr(GstCaps) wanted = gst_caps_from_string(expected);
    if (caps == NULL)
        assert_no_complaint(rig->bus);
    g_assert_nonnull(caps);
    if (!gst_caps_is_subset(caps, wanted))
        g_error("the caps are %s, not %s", gst_caps_to_string(caps), expected);
}

guint64 element_stat(GstElement *element, const char *name)
{
    g_autoptr(GstStructure) stats = NULL;
    guint64 value = 0;
    g_object_get(element, "stats", &stats, NULL);
    g_assert_true(gst_structure_get_uint64(stats, name, &value));
    return value;
}

GstBuffer *flat_buffer(const char *caps, Pixel pixel)
{
    g_autoptr(Picture) picture = picture_flat(caps, pixel);
    return picture_pack(picture);
}

Picture *stitch_picture(const char *chain, const Picture *picture, const char *output)
{
    g_autoptr(Rig) rig = rig_stitch(chain, NULL, output);
    gst_harness_set_src_caps(rig->harness, gst_video_info_to_caps(&picture->info));
    return rig_convert(rig, picture);
}

Picture *sample_unpack(GstSample *sample)
{
    GstVideoInfo info;
    g_assert_nonnull(sample);
    g_assert_true(gst_video_info_from_caps(&info, gst_sample_get_caps(sample)));
    return picture_unpack(&info, gst_sample_get_buffer(sample));
}

Picture *pull_picture(Pipeline *pipeline, const char *sink)
{
    g_autoptr(GstSample) sample = pipeline_pull(pipeline, sink);
    return sample_unpack(sample);
}

const char *tensor(const char *type, const char *dimensions)
{
    g_autofree char *text = g_strdup_printf("other/tensors,format=static,num_tensors=1,"
                                            "dimensions=(string)%s,types=(string)%s,framerate=30/1",
                                            dimensions, type);
    return lasting(text);
}

static void *take_bytes(GstBuffer *buffer, gsize size)
{
    g_assert_nonnull(buffer);
    g_assert_cmpuint(gst_buffer_get_size(buffer), ==, size);
    void *bytes = g_malloc(size);
    gst_buffer_extract(buffer, 0, bytes, size);
    gst_buffer_unref(buffer);
    return bytes;
}

void assert_bytes(GstBuffer *buffer, const void *expected, gsize size)
{
    g_autofree guint8 *bytes = take_bytes(buffer, size);
    for (gsize i = 0; i < size; i++) {
        if (bytes[i] != ((const guint8 *)expected)[i])
            g_error("byte %zu is %u, not %u", i, bytes[i], ((const guint8 *)expected)[i]);
    }
}

void assert_floats(GstBuffer *buffer, const float *expected, gsize count, double tolerance)
{
    g_autofree float *values = take_bytes(buffer, count * sizeof(float));
    for (gsize i = 0; i < count; i++) {
        if (!G_APPROX_VALUE(values[i], expected[i], tolerance))
            g_error("value %zu is %g, not %g", i, values[i], expected[i]);
    }
}
