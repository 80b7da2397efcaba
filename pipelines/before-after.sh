#!/usr/bin/env bash
# Saves the first frame of a source, 640 pixels wide, beside what a chain makes of it.
set -euo pipefail
(($# >= 3)) || { echo "usage: $0 CHAIN PICTURE.png SOURCE..." >&2 && exit 2; }

gst-launch-1.0 -q "${@:3}" ! videoconvertscale ! video/x-raw,width=640,pixel-aspect-ratio=1/1 \
    ! tee name=frame \
    frame. ! queue ! videoconvert ! both.sink_0 \
    frame. ! queue ! jitcvstitch kernels="$1" ! videoconvert ! both.sink_1 \
    compositor name=both sink_1::xpos=640 ! video/x-raw,format=RGBA \
    ! pngenc snapshot=true ! filesink location="$2"
