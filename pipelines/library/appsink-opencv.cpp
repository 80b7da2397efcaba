/* Hands frames from GStreamer to OpenCV. The element turns NV12 into small BGR frames, the adapter
 * makes a mask of each without copying it, and OpenCV finds the ball in the mask. */
#include <jitcv/opencv.h>

#include <cstdio>
#include <gst/app/gstappsink.h>
#include <gst/video/video.h>
#include <opencv2/imgproc.hpp>

static const char description[] =
    "videotestsrc pattern=ball foreground-color=0xffff0000 num-buffers=5 ! "
    "video/x-raw,format=NV12,width=640,height=480 ! "
    "jitcvstitch kernels=\"rgb,resize(width/2,height/2)\" ! video/x-raw,format=BGR ! "
    "appsink name=sink sync=false";

static bool find_ball(GstSample *sample, jitcv::Function &find_red, cv::Mat &mask)
{
    GstVideoInfo info;
    GstVideoFrame frame;
    if (!gst_video_info_from_caps(&info, gst_sample_get_caps(sample)) ||
        !gst_video_frame_map(&frame, &info, gst_sample_get_buffer(sample), GST_MAP_READ))
        return false;
    const std::unique_ptr<GstVideoFrame, void (*)(GstVideoFrame *)> mapping(&frame,
                                                                            gst_video_frame_unmap);
    const cv::Mat picture(GST_VIDEO_FRAME_HEIGHT(&frame), GST_VIDEO_FRAME_WIDTH(&frame), CV_8UC3,
                          GST_VIDEO_FRAME_PLANE_DATA(&frame, 0),
                          GST_VIDEO_FRAME_PLANE_STRIDE(&frame, 0));
    find_red.apply(picture, mask);

    const cv::Rect ball = cv::boundingRect(mask);
    printf("red ball of %dx%d at %d,%d\n", ball.width, ball.height, ball.x, ball.y);
    return true;
}

/* Returns the error that stopped the pipeline, or nothing after its last frame. */
static GError *watch(GstElement *pipeline)
{
    jitcv::Function find_red("expr(v.r > 128 && v.g < 64 ? 255 : 0), channels(r)");
    cv::Mat mask;
    g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
    g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);

    gst_element_set_state(pipeline, GST_STATE_PLAYING);
    for (;;) {
        g_autoptr(GstSample) sample =
            gst_app_sink_try_pull_sample(GST_APP_SINK(sink), 100 * GST_MSECOND);
        g_autoptr(GstMessage) failure = gst_bus_pop_filtered(bus, GST_MESSAGE_ERROR);
        GError *error = nullptr;
        if (failure)
            gst_message_parse_error(failure, &error, nullptr);
        else if (sample && !find_ball(sample, find_red, mask))
            error = g_error_new(GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, "cannot map a frame");
        if (error || (!sample && gst_app_sink_is_eos(GST_APP_SINK(sink))))
            return error;
    }
}

int main(int argc, char **argv)
{
    gst_init(&argc, &argv);

    g_autoptr(GError) error = nullptr;
    g_autoptr(GstElement) pipeline =
        gst_parse_launch_full(description, nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
    if (pipeline) {
        try {
            error = watch(pipeline);
        } catch (const cv::Exception &exception) {
            error = g_error_new_literal(JITCV_ERROR, JITCV_ERROR_ARGUMENT, exception.what());
        }
        gst_element_set_state(pipeline, GST_STATE_NULL);
    }
    if (error)
        fprintf(stderr, "%s\n", error->message);
    return error ? 1 : 0;
}
