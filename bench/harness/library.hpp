// jitcv as a C library: a stream, which takes every layout that the elements do.
#pragma once

#include "harness/contender.hpp"

struct ParsedJob {
    explicit ParsedJob(const Job &job);

    std::shared_ptr<JitcvChain> chain;
    JitcvSignature signature = {};

    // Nothing if the chain cannot take the job's inputs.
    std::optional<JitcvResult> infer() const;
};

// What the job makes: its input's format where that holds the result.
Shape output_shape(const Job &job);

class Library
{
  public:
    Library(const Job &job, const Shape &output);
    bool passthrough() const;
    void run(const Slot &slot);
    void run_for_check(Slot &slot);

    ParsedJob parsed;
    std::shared_ptr<JitcvStream> stream;
    double compile_ms = 0;

  private:
    bool steered;
    uint64_t frames = 0;
};

// The value of a steered parameter on a frame.
double steer(double initial, uint64_t frame);

Contender library_contender(const std::shared_ptr<Library> &library);
