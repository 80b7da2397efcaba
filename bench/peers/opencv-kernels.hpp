// Single kernels, each with the OpenCV call that does the same where there is one.
#pragma once

#include "peers/opencv.hpp"

#include <map>

using Numbers = std::vector<double>;
using Call = std::function<void(const cv::Mat &in, const cv::Mat &out, const Numbers &numbers)>;

struct KernelForm {
    // Chain text with blanks to fill at random: {a:b} is a real number in that range, which may be
    // a parameter, and {a|b|c} is one of those constants.
    std::string text;
    Call call = nullptr; // gets the numbers that filled the blanks
    bool tone = false;   // one sample decides the result, so on bytes the call can be a table
};

// By kernel name. A kernel that is not here has no numbers worth varying, and no peer.
const std::map<std::string, KernelForm> &kernel_forms();

// Empty unless the slot's input is one plane of picture components, as OpenCV's calls need.
std::vector<Contender> opencv_kernel(const KernelForm &form, const Numbers &numbers,
                                     const Slot &first);
