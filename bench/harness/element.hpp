// Any GStreamer element in a GstHarness: jitcv's own, or a stock one.
#pragma once

#include "harness/contender.hpp"

#include <gst/check/gstharness.h>

#include <map>

class Element
{
  public:
    // Takes the floating reference. Empty `output_caps` leave the choice to the element.
    Element(GstElement *floating, const std::vector<Shape> &inputs, const std::string &output_caps);
    Element(const Element &) = delete;
    ~Element();

    // Pushes the frames and returns the output, which lasts until `key` is next used. Holding one
    // for each slot makes the element's pool cycle through as much memory as the ring has.
    GstBuffer *process(const std::vector<Frame> &inputs, const void *key, bool writable = false);

    // An aggregator works on a thread of its own, while its sources make the next frames. This
    // keeps one frame in flight in the same way, and holds the output of the one before.
    void process_behind(const std::vector<Frame> &inputs, const void *key);

    GstElement *element;

  private:
    [[noreturn]] void fail() const;
    void push(const std::vector<Frame> &inputs, bool writable);
    GstBuffer *pull();

    GstBus *bus = gst_bus_new();
    std::vector<GstHarness *> pads;
    std::map<const void *, GstBuffer *> outputs;
    uint64_t frames = 0;
    uint64_t pulled = 0;
};

std::shared_ptr<Element> make_element(const std::string &description, const Shape &input,
                                      const std::string &output_caps = "");
std::shared_ptr<Element> make_jitcv_element(const Job &job);

Contender element_contender(const Job &job, const Slot &first);
