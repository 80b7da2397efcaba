// FFmpeg as a contender, in this process and on one thread.
#pragma once

#include "peers/gstreamer.hpp"

// A libavfilter graph, whose inputs are [in0] and [in1]. Without `finish` it gives the slot's
// output format.
Contender ffmpeg_filter(const std::string &graph, const Slot &first, const Finish &finish = {});

// libswscale, straight from the slot's input to its output. `flags` are as for -sws_flags.
Contender ffmpeg_scaler(const std::string &flags, const Slot &first);
