#!/usr/bin/env bash
# Changes the size and the format mid-stream, and logs what the element does about each.
# Five caps need three compiles: a new size needs no new code, and a format seen before is cached.
set -euo pipefail
(($#)) || set -- autovideosink

parts=()
for caps in GRAY8,width=320,height=240 GRAY8,width=640,height=360 GRAY16_LE,width=320,height=240 \
    RGB,width=320,height=240 GRAY8,width=320,height=240; do
    parts+=(videotestsrc num-buffers=30 ! "video/x-raw,format=$caps" ! parts.)
done

GST_DEBUG=jitcv:5 gst-launch-1.0 -q "${parts[@]}" \
    concat name=parts ! jitcvstitch kernels=invert ! videoconvert ! "$@"
