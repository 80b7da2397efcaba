/* Pictures in any layout, read and written without the engine's help. */
#pragma once

#include <jitcv/jitcv.h>

#include <opencv2/core.hpp>
#include <string>
#include <vector>

/* Holds every s64, u64 and f64 exactly. */
using Real = long double;

using Plane = cv::Mat_<double>;
using Planes = std::vector<Plane>;

/* A video format by its GStreamer name, or a type with a count of channels, as in "f32x3". Any of
 * ":709", ":2020", ":full", ":bgr" and ":planar" may follow. YUV starts as limited-range BT.601. */
JitcvLayout format(const std::string &name);

extern const std::vector<std::string> all_types;

bool is_float(JitcvType type);
Real lowest(JitcvType type);
Real highest(JitcvType type);

/* What storing in the type makes of a value. */
Real stored(JitcvType type, Real value);

struct Storage {
    size_t padding = 3; /* after each row */
    size_t offset = 0;  /* of the first row in its allocation */
    bool bottom_up = false;
};

class Picture
{
  public:
    Picture(const JitcvLayout &layout, size_t width, size_t height, Storage storage = {});

    /* Seeded by its arguments. Values span the depth of video, and 0..255 in a matrix. */
    static Picture random(const std::string &name, size_t width, size_t height, unsigned seed = 0);

    JitcvLayout layout;
    size_t width;
    size_t height;

    size_t columns(unsigned component) const;
    size_t rows(unsigned component) const;
    Real peak() const;

    /* These count in the component's own plane. Stray bits in a word make a value that is not
     * whole or is above the peak. */
    Real get(unsigned component, size_t x, size_t y) const;
    void set(unsigned component, size_t x, size_t y, Real value);

    /* The sample that covers a pixel. */
    Real at(unsigned component, size_t x, size_t y) const;

    Planes planes() const;
    cv::Mat merged(int depth) const;
    Picture copied(Storage to) const;

    JitcvImage image() const;
    bool padding_is_intact() const;

  private:
    size_t plane_count() const;
    size_t row_bytes(size_t plane) const;
    size_t row_start(size_t plane, size_t row) const;
    size_t place(unsigned component, size_t x, size_t y) const;

    Storage storage;
    std::vector<size_t> starts; /* of each plane */
    std::vector<guint8> bytes;
};
