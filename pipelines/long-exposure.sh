#!/usr/bin/env bash
# Saves the mean of a video's first frames (at most 1024) as one picture.
set -euo pipefail
(($# == 3)) || { echo "usage: $0 VIDEO FRAMES PICTURE.png" >&2 && exit 2; }

gst-launch-1.0 -q filesrc location="$1" ! decodebin \
    ! jitcvstitch batch-size="$2" kernels='mean(over=frames)' \
    ! videoconvert ! pngenc snapshot=true ! filesink location="$3"
