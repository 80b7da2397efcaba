// Any GStreamer element in a GstHarness: jitcv's own, or a stock one.
#pragma once

#include "harness/contender.hpp"

#include <gst/check/gstharness.h>

#include <atomic>
#include <deque>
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

    // An aggregator works on a thread of its own, and blocks its sources while its queues are full.
    // So this only pushes. From then on the outputs end on that thread, as in a sink, and cycle
    // through as many buffers as process() would use.
    void feed(const std::vector<Frame> &inputs, const void *key);

    GstElement *element;

  private:
    [[noreturn]] void fail() const;
    void push(const std::vector<Frame> &inputs, bool writable);
    static GstPadProbeReturn consume(GstPad *pad, GstPadProbeInfo *info, gpointer data);

    GstBus *bus = gst_bus_new();
    std::vector<GstHarness *> pads;
    std::map<const void *, GstBuffer *> outputs;
    uint64_t frames = 0;
    std::atomic<size_t> n_keys = 0;
    std::deque<std::shared_ptr<GstBuffer>> consumed;
};

std::shared_ptr<Element> make_element(const std::string &description, const Shape &input,
                                      const std::string &output_caps = "");
std::shared_ptr<Element> make_jitcv_element(const Job &job);

Contender element_contender(const Job &job, const Slot &first);
