// A job, and the ways to do it that are compared.
#pragma once

#include "harness/frame.hpp"

#include <functional>
#include <optional>
#include <vector>

// The memory of one call. Contenders share it, so that none has a luckier place in the caches.
struct Slot {
    std::vector<Frame> inputs;
    Frame output;
    std::vector<double> measures = {};

    cv::Mat in(int plane = 0) const;
    cv::Mat out(int plane = 0) const;
};

using Work = std::function<void(Slot &)>;

enum class Role {
    jitcv,
    library,
    halide,
    floor,
    yardstick, // does a related job, so it is timed but neither checked nor counted as a peer
};

struct Contender {
    std::string name;
    Role role = Role::library;
    Work run;
    // Runs once and leaves the result in the slot, for one whose `run` leaves it elsewhere.
    Work run_for_check = nullptr;
    // It interpolates or rounds in its own way, so it is checked loosely and on a smooth picture.
    bool approximate = false;
    double compile_ms = 0;
};

Contender approximate(Contender contender);
Contender yardstick(Contender contender);

// jitcv must be `factor` times as fast as the fastest contender whose name starts with `rival`.
struct Goal {
    std::string rival;
    double factor;
    int target = 0;
};

struct Job {
    std::string chain;
    std::vector<Shape> inputs;
    std::string output_format = {}; // a video format to ask for, instead of the element's choice
    int threads = 1;
    bool steered = false; // the first parameter changes on every frame, too little to show
};

struct Workload {
    Job job;
    Work reference = nullptr; // without one, the others are checked against the library
    Tolerance tolerance = {};
    // Called with the first slot, and only if peers are wanted: some take seconds to compile.
    std::function<std::vector<Contender>(const Slot &)> peers = nullptr;
    std::function<Contender(const Slot &)> halide = nullptr;
    std::vector<Goal> goals = {};
    double reads = 1; // the floor reads the inputs this many times
};
