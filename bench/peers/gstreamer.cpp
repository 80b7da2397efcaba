#include "peers/gstreamer.hpp"

#include "harness/element.hpp"

#include <utility>

namespace
{

std::string factory_name(const std::string &description)
{
    return description.substr(0, description.find(' '));
}

} // namespace

Contender stock_element(const std::string &description, const Slot &first)
{
    const auto element =
        make_element(description, first.inputs[0].shape, first.output.shape.caps());
    const auto run = [=](Slot &slot) { return element->process(slot.inputs, slot.output.bytes()); };
    return {factory_name(description), Role::library, run, [=](Slot &slot) {
                gst_buffer_extract(run(slot), 0, slot.output.bytes(), slot.output.size);
            }};
}

Contender stock_element(const std::string &description, const Slot &first, const Shape &middle,
                        const Finish &finish)
{
    const auto element = make_element(description, first.inputs[0].shape, middle.caps());
    const cv::Mat like = Frame(middle).plane();
    return {factory_name(description), Role::library,
            [=, size = like.size(), type = like.type(), step = like.step[0]](Slot &slot) {
                GstBuffer *buffer = element->process(slot.inputs, nullptr);
                GstMapInfo map;
                gst_buffer_map(buffer, &map, GST_MAP_READ);
                finish({cv::Mat(size, type, map.data, step)}, slot);
                gst_buffer_unmap(buffer, &map);
            }};
}

Contender stock_element_in_place(const std::string &description, const Slot &first)
{
    const auto element = make_element(description, first.inputs[0].shape);
    const auto copies = std::make_shared<std::map<const void *, std::vector<Frame>>>();
    const auto run = [=](Slot &slot) {
        const Frame &input = slot.inputs[0];
        std::vector<Frame> &copy = (*copies)[input.bytes()];
        if (copy.empty())
            memcpy(copy.emplace_back(input.shape).bytes(), input.bytes(), input.size);
        return element->process(copy, nullptr, true);
    };
    return {factory_name(description), Role::library, run, [=](Slot &slot) {
                const auto earlier = std::exchange(*copies, {});
                gst_buffer_extract(run(slot), 0, slot.output.bytes(), slot.output.size);
            }};
}
