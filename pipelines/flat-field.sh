#!/usr/bin/env bash
# Removes a camera's fixed pattern and uneven light. DARK is a still taken with the lens covered,
# and FLAT one of an even surface. Each serves the whole video, and has its size and bit depth.
set -euo pipefail
(($# >= 3)) || { echo "usage: $0 VIDEO DARK FLAT [SINK...]" >&2 && exit 2; }
(($# > 3)) || set -- "$@" autovideosink

gst-launch-1.0 -q \
    filesrc location="$1" ! decodebin ! correct.sink_0 \
    filesrc location="$2" ! decodebin ! correct.sink_1 \
    filesrc location="$3" ! decodebin ! correct.sink_2 \
    jitcvcombine name=correct \
    kernels='add(-in1), scale((frame_mean(in2) - frame_mean(in1)) / max(in2 - in1, 1))' \
    ! videoconvert ! "${@:4}"
