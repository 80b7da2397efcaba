#!/usr/bin/env bash
# Fades from one video to another of the same size, between seconds 1 and 3.
set -euo pipefail
(($# >= 2)) || { echo "usage: $0 FROM TO [SINK...]" >&2 && exit 2; }
(($# > 2)) || set -- "$@" autovideosink

gst-launch-1.0 -q \
    filesrc location="$1" ! decodebin ! fade.sink_0 \
    filesrc location="$2" ! decodebin ! fade.sink_1 \
    jitcvcombine name=fade kernels='blend(in1, clamp((t - 1) / 2, 0, 1))' \
    ! videoconvert ! "${@:3}"
