// GStreamer's stock elements as contenders.
#pragma once

#include "harness/contender.hpp"

// What a peer does to the picture that an element or a filter gave, to finish the job.
using Finish = std::function<void(const std::vector<cv::Mat> &planes, Slot &)>;

// An element that makes a new frame: of the slot's output shape, or of `middle` for `finish`.
Contender stock_element(const std::string &description, const Slot &first);
Contender stock_element(const std::string &description, const Slot &first, const Shape &middle,
                        const Finish &finish);

// An element that works in place is given writable frames of its own, to spare it a copy.
Contender stock_element_in_place(const std::string &description, const Slot &first);
