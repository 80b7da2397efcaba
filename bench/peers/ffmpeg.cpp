#include "peers/ffmpeg.hpp"

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <map>

namespace
{

AVPixelFormat pixel_format(const Shape &shape)
{
    static const std::map<std::string, AVPixelFormat> formats = {
        {"GRAY8", AV_PIX_FMT_GRAY8},  {"RGB", AV_PIX_FMT_RGB24},
        {"RGBA", AV_PIX_FMT_RGBA},    {"BGRA", AV_PIX_FMT_BGRA},
        {"I420", AV_PIX_FMT_YUV420P}, {"I420_10LE", AV_PIX_FMT_YUV420P10LE},
        {"NV12", AV_PIX_FMT_NV12},    {"YUY2", AV_PIX_FMT_YUYV422},
    };
    return formats.at(shape.format);
}

void must(int status)
{
    char text[AV_ERROR_MAX_STRING_SIZE];
    if (status < 0)
        throw std::runtime_error(std::string("FFmpeg: ") +
                                 av_make_error_string(text, sizeof text, status));
}

using FramePointer = std::shared_ptr<AVFrame>;

FramePointer new_frame()
{
    return {av_frame_alloc(), [](AVFrame *frame) { av_frame_free(&frame); }};
}

FramePointer wrap(const Frame &frame, int buffer_flags)
{
    FramePointer wrapped = new_frame();
    wrapped->format = pixel_format(frame.shape);
    wrapped->width = frame.shape.width;
    wrapped->height = frame.shape.height;
    std::copy_n(frame.image.data, JITCV_MAX_PLANES, wrapped->data);
    std::copy_n(frame.image.stride, JITCV_MAX_PLANES, wrapped->linesize);
    wrapped->buf[0] = av_buffer_create(
        frame.bytes(), frame.size, [](void *, uint8_t *) {}, nullptr, buffer_flags);
    return wrapped;
}

class Graph
{
  public:
    Graph(const std::string &filters, const std::vector<Frame> &inputs)
        : graph(avfilter_graph_alloc(), [](AVFilterGraph *made) { avfilter_graph_free(&made); })
    {
        std::string text;
        for (size_t i = 0; i < inputs.size(); i++) {
            const Shape &shape = inputs[i].shape;
            text += cv::format("buffer@%zu=video_size=%dx%d:pix_fmt=%d:time_base=1/25[in%zu];", i,
                               shape.width, shape.height, pixel_format(shape), i);
        }
        text += (inputs.size() == 1 ? "[in0]" : "[in0][in1]") + filters + ",buffersink@0";
        graph->nb_threads = 1;
        AVFilterInOut *open_inputs = nullptr;
        AVFilterInOut *open_outputs = nullptr;
        must(avfilter_graph_parse2(graph.get(), text.c_str(), &open_inputs, &open_outputs));
        must(avfilter_graph_config(graph.get(), nullptr));
        for (size_t i = 0; i < inputs.size(); i++)
            sources.push_back(find("buffer@" + std::to_string(i)));
        sink = find("buffersink@0");
    }

    // The result lasts until the slot is next used, as Element::process() explains.
    const AVFrame *process(const Slot &slot)
    {
        FramePointer &output = outputs[slot.output.bytes()];
        output = new_frame();
        for (size_t i = 0; i < sources.size(); i++) {
            const FramePointer input = wrap(slot.inputs[i], AV_BUFFER_FLAG_READONLY);
            input->pts = frames;
            must(av_buffersrc_add_frame(sources[i], input.get()));
        }
        frames++;
        must(av_buffersink_get_frame(sink, output.get()));
        return output.get();
    }

  private:
    AVFilterContext *find(const std::string &name) const
    {
        return avfilter_graph_get_filter(graph.get(), name.c_str());
    }

    std::shared_ptr<AVFilterGraph> graph;
    std::vector<AVFilterContext *> sources;
    AVFilterContext *sink;
    std::map<const void *, FramePointer> outputs;
    int64_t frames = 0;
};

// For 8-bit formats without subsampling.
std::vector<cv::Mat> planes_of(const AVFrame *frame)
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(AVPixelFormat(frame->format));
    std::vector<cv::Mat> planes;
    for (int i = 0; frame->data[i]; i++) {
        planes.emplace_back(frame->height, frame->width, CV_8UC(format->comp[0].step),
                            frame->data[i], frame->linesize[i]);
    }
    return planes;
}

} // namespace

Contender ffmpeg_filter(const std::string &graph, const Slot &first, const Finish &finish)
{
    av_log_set_level(AV_LOG_ERROR);
    const std::string name = "FFmpeg " + graph.substr(0, graph.find('='));
    if (finish) {
        const auto filters = std::make_shared<Graph>(graph, first.inputs);
        return {name, Role::library,
                [=](Slot &slot) { finish(planes_of(filters->process(slot)), slot); }};
    }
    const auto filters = std::make_shared<Graph>(
        graph + ",format=" + av_get_pix_fmt_name(pixel_format(first.output.shape)), first.inputs);
    return {name, Role::library, [=](Slot &slot) { filters->process(slot); },
            [=](Slot &slot) {
                must(av_frame_copy(wrap(slot.output, 0).get(), filters->process(slot)));
            }};
}

Contender ffmpeg_scaler(const std::string &flags, const Slot &first)
{
    av_log_set_level(AV_LOG_ERROR);
    const Shape &from = first.inputs[0].shape;
    const Shape &to = first.output.shape;
    const std::shared_ptr<SwsContext> scaler(sws_alloc_context(), sws_freeContext);
    const std::string settings = cv::format(
        "srcw=%d:srch=%d:src_format=%d:dstw=%d:dsth=%d:dst_format=%d:sws_flags=%s", from.width,
        from.height, pixel_format(from), to.width, to.height, pixel_format(to), flags.c_str());
    must(av_set_options_string(scaler.get(), settings.c_str(), "=", ":"));
    must(sws_init_context(scaler.get(), nullptr, nullptr));
    return {"swscale " + flags, Role::library, [=](Slot &slot) {
                const FramePointer input = wrap(slot.inputs[0], AV_BUFFER_FLAG_READONLY);
                const FramePointer output = wrap(slot.output, 0);
                must(sws_scale(scaler.get(), input->data, input->linesize, 0, input->height,
                               output->data, output->linesize));
            }};
}
