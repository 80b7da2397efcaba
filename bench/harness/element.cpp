#include "harness/element.hpp"

#include "harness/library.hpp"
#include "harness/output.hpp"

namespace
{

constexpr GstClockTime frame_duration = GST_SECOND / 25;

GstBusSyncReply keep_only_errors(GstBus *, GstMessage *message, gpointer)
{
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR)
        return GST_BUS_PASS;
    gst_message_unref(message);
    return GST_BUS_DROP;
}

void read_measures(GstBuffer *buffer, const JitcvChain *chain, std::vector<double> &measures)
{
    GstCustomMeta *meta = gst_buffer_get_custom_meta(buffer, "GstJitcvMeta");
    for (guint i = 0; meta && i < jitcv_chain_count_measures(chain); i++) {
        gst_structure_get_double(gst_custom_meta_get_structure(meta),
                                 jitcv_chain_measure_name(chain, i), &measures.emplace_back());
    }
}

} // namespace

Element::Element(GstElement *floating, const std::vector<Shape> &inputs,
                 const std::string &output_caps)
    : element(GST_ELEMENT(gst_object_ref_sink(floating)))
{
    gst_bus_set_sync_handler(bus, keep_only_errors, nullptr, nullptr);
    gst_element_set_bus(element, bus);
    for (size_t i = 0; i < inputs.size(); i++) {
        const std::string sink = inputs.size() == 1 ? "sink" : "sink_" + std::to_string(i);
        pads.push_back(gst_harness_new_with_element(element, sink.c_str(), i ? nullptr : "src"));
        gst_harness_set_live(pads[i], FALSE);
    }
    if (!output_caps.empty())
        gst_harness_set_sink_caps_str(pads[0], output_caps.c_str());
    for (size_t i = 0; i < inputs.size(); i++)
        gst_harness_set_src_caps_str(pads[i], inputs[i].caps().c_str());
}

Element::~Element()
{
    for (auto &[key, buffer] : outputs)
        gst_clear_buffer(&buffer);
    std::for_each(pads.rbegin(), pads.rend(), gst_harness_teardown);
    gst_object_unref(element);
    gst_object_unref(bus);
}

void Element::fail() const
{
    g_autoptr(GstMessage) message = gst_bus_pop(bus);
    g_autoptr(GError) error = nullptr;
    if (message)
        gst_message_parse_error(message, &error, nullptr);
    throw std::runtime_error(std::string(GST_ELEMENT_NAME(element)) + ": " +
                             (error ? error->message : "no output"));
}

void Element::push(const std::vector<Frame> &inputs, bool writable)
{
    for (size_t i = inputs.size(); i-- > 0;) {
        const auto flags = GstMemoryFlags(writable ? 0 : GST_MEMORY_FLAG_READONLY);
        GstBuffer *buffer = gst_buffer_new_wrapped_full(flags, inputs[i].bytes(), inputs[i].size, 0,
                                                        inputs[i].size, nullptr, nullptr);
        GST_BUFFER_PTS(buffer) = frames * frame_duration;
        GST_BUFFER_DURATION(buffer) = frame_duration;
        if (gst_harness_push(pads[i], buffer) != GST_FLOW_OK)
            fail();
    }
    frames++;
}

GstBuffer *Element::process(const std::vector<Frame> &inputs, const void *key, bool writable)
{
    GstBuffer *&output = outputs[key];
    gst_clear_buffer(&output);
    push(inputs, writable);
    output = gst_harness_pull(pads[0]);
    if (!output)
        fail();
    return output;
}

GstPadProbeReturn Element::consume(GstPad *, GstPadProbeInfo *info, gpointer data)
{
    auto *self = static_cast<Element *>(data);
    self->consumed.emplace_back(GST_PAD_PROBE_INFO_BUFFER(info), gst_buffer_unref);
    if (self->consumed.size() >= self->n_keys)
        self->consumed.pop_front();
    return GST_PAD_PROBE_HANDLED;
}

void Element::feed(const std::vector<Frame> &inputs, const void *key)
{
    if (n_keys == 0)
        gst_pad_add_probe(pads[0]->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, consume, this, nullptr);
    gst_clear_buffer(&outputs[key]);
    n_keys = outputs.size() - outputs.count(nullptr);
    push(inputs, false);
}

std::shared_ptr<Element> make_element(const std::string &description, const Shape &input,
                                      const std::string &output_caps)
{
    g_autoptr(GError) error = nullptr;
    GstElement *element = gst_parse_launch(description.c_str(), &error);
    throw_if(error);
    return std::make_shared<Element>(element, std::vector{input}, output_caps);
}

std::shared_ptr<Element> make_jitcv_element(const Job &job)
{
    const char *factory = job.inputs.size() == 1 ? "jitcvstitch" : "jitcvcombine";
    GstElement *element = gst_element_factory_make_full(factory, "kernels", job.chain.c_str(),
                                                        "n-threads", job.threads, nullptr);
    if (!element)
        throw std::runtime_error("GStreamer cannot find the jitcv plugin");
    return std::make_shared<Element>(element, job.inputs, output_shape(job).caps());
}

Contender element_contender(const Job &job, const Slot &first)
{
    const auto element = make_jitcv_element(job);
    element->process(first.inputs, nullptr);
    const std::shared_ptr<JitcvChain> chain = ParsedJob(job).chain;
    std::shared_ptr<GObject> parameter;
    if (job.steered) {
        parameter.reset(gst_child_proxy_get_child_by_name(GST_CHILD_PROXY(element->element),
                                                          jitcv_chain_parameter_name(&*chain, 0)),
                        g_object_unref);
    }
    const auto set_parameter = [=](uint64_t frame) {
        if (parameter) {
            const double initial = jitcv_chain_parameter_default(chain.get(), 0);
            g_object_set(parameter.get(), "value", steer(initial, frame), nullptr);
        }
    };
    const auto run = [=, frame = uint64_t(0)](Slot &slot) mutable {
        set_parameter(frame++);
        if (slot.inputs.size() > 1)
            element->feed(slot.inputs, slot.output.bytes());
        else
            element->process(slot.inputs, slot.output.bytes());
    };
    const auto run_for_check = [=](Slot &slot) {
        set_parameter(0);
        GstBuffer *output = element->process(slot.inputs, slot.output.bytes());
        gst_buffer_extract(output, 0, slot.output.bytes(), slot.output.size);
        if (Library({job.chain, job.inputs}, slot.output.shape).passthrough())
            read_measures(output, chain.get(), slot.measures);
    };
    return {"element", Role::jitcv, run, run_for_check};
}
