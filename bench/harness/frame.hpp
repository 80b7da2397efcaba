// One picture or tensor, in memory that every contender can read in its own way.
#pragma once

#include <gst/video/video.h>
#include <jitcv/jitcv.h>
#include <opencv2/core.hpp>

#include <memory>
#include <string>

struct Shape {
    std::string format; // a GStreamer video format, or an NNStreamer type such as float32
    int width = 0;
    int height = 0;
    int channels = 1; // this and the next are for tensors alone
    bool planar = false;

    static Shape tensor(const JitcvLayout &layout, int width, int height);
    bool is_video() const;
    GstVideoInfo video_info() const;
    JitcvLayout layout() const;
    std::string caps() const;
    std::string name() const;
};

// Copies of a frame share its samples.
class Frame
{
  public:
    explicit Frame(const Shape &of);

    Shape shape;
    JitcvLayout layout;
    JitcvImage image = {};
    size_t size = 0;

    uint8_t *bytes() const;
    int count_planes() const;
    cv::Mat plane(int index = 0) const;

    // Uniform over the format's range, or over 0..255 for floats.
    void fill_with_noise(cv::RNG &random) const;
    // Gentle gradients, on which any way to interpolate gives much the same result.
    void fill_smoothly() const;

  private:
    std::shared_ptr<uint8_t> memory;
};

struct Tolerance {
    double absolute = 1;
    double relative = 0;
    double outliers = 0; // the share of samples that may be on the other side of a threshold

    bool allows(double value, double expected) const;
};

// Says how two frames of one shape differ, or gives an empty string if they agree.
std::string describe_difference(const Frame &frame, const Frame &expected, Tolerance tolerance);
