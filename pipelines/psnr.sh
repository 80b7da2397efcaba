#!/usr/bin/env bash
# Prints the PSNR of luma between two videos, for each frame and then for the whole.
set -euo pipefail
(($# == 2)) || { echo "usage: $0 VIDEO REFERENCE" >&2 && exit 2; }

gst-launch-1.0 -m \
    filesrc location="$1" ! decodebin ! compare.sink_0 \
    filesrc location="$2" ! decodebin ! compare.sink_1 \
    jitcvcombine name=compare kernels='yuv, measure(error=frame_mean((v - in1)^2) / peak^2)' \
    ! fakesink |
    sed -n 's/.* jitcv, .* error=(double)\([^,;]*\).*/\1/p' |
    LC_ALL=C awk '
        function psnr(error) { return error ? sprintf("%.4f", -10 * log(error) / log(10)) : "inf" }
        { total += $1; print "frame " NR - 1 ": " psnr($1) " dB" }
        END { if (NR) print "all: " psnr(total / NR) " dB" }'
