// What the Halide pipelines share.
#pragma once

#include "peers/halide.hpp"

#include <Halide.h>

// A pipeline in the making. Every plane is a two-dimensional buffer of samples, so the channels of
// a packed format lie along x. Pixels of four bytes are words instead.
class Sketch
{
  public:
    explicit Sketch(const Slot &slot);

    Halide::Func input(int plane = 0, int frame = 0);
    // The functions fill the output planes in turn, and any further planes are copied.
    Contender compile(const std::vector<Halide::Func> &outputs);
    // The common case: one plane, in vectors of `lanes`.
    Contender compile(const Halide::Expr &value, int lanes);

    Halide::Var x;
    Halide::Var y;
    const int width; // of the first input, in pixels
    const int height;

  private:
    struct Binding {
        Halide::ImageParam parameter;
        int frame;
        int plane;
    };

    const Slot &first;
    std::vector<Binding> bindings;
};

// The bytes that fit the host's vectors.
int byte_lanes();

// Rounds and saturates through the integer packs, which is faster than Halide::round().
Halide::Expr to_byte(const Halide::Expr &value);
