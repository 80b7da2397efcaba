#pragma once

#include "harness/contender.hpp"

struct Conditions {
    double seconds = 1;
    bool with_halide = true;
    bool cold = false;       // cycle through a ring of frames larger than the last-level cache
    bool twice_best = false; // judge by target 1: twice the fastest peer, or near the floor
};

// If the row is wanted: checks every contender's output, times them all and reports the row.
void compare(const std::string &name, const Workload &workload, const Conditions &conditions);

std::vector<Frame> make_inputs(const Job &job);

// Checks that the element and the library agree, and gives an action that runs the element, or
// the library if the element is not among the wanted contenders.
struct Prepared {
    std::function<void()> run;
    double bytes; // read and written
};
Prepared prepare_element(const Job &job);
