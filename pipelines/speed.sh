#!/usr/bin/env bash
# Times a chain on every frame of a source, with GStreamer's latency tracer.
set -euo pipefail
(($# >= 2)) || { echo "usage: $0 CHAIN SOURCE..." >&2 && exit 2; }

export LC_NUMERIC=C
log=$(mktemp)
trap 'rm -f "$log"' EXIT

start=$EPOCHREALTIME
GST_TRACERS='latency(flags=element)' GST_DEBUG=GST_TRACER:7,jitcv:4 GST_DEBUG_FILE=$log \
    GST_DEBUG_NO_COLOR=1 gst-launch-1.0 -q "${@:2}" ! video/x-raw \
    ! jitcvstitch name=timed kernels="$1" ! identity ! fakesink
end=$EPOCHREALTIME

sed -n 's/.*<timed> compiled for .* in \([0-9]*\) us/\1/p' "$log" |
    awk '{ printf "Compile:  %.1f ms\n", $1 / 1e3 }'
sed -n 's/.*element=(string)timed,.* time=(guint64)\([0-9]*\),.*/\1/p' "$log" | sort -n |
    awk -v start="$start" -v end="$end" '
        { ns[NR] = $1 }
        END {
            if (NR == 0) { print "No frame came out of the source" > "/dev/stderr"; exit 1 }
            median = ns[int((NR + 1) / 2)]
            printf "Element:  %.3f ms a frame (median), or %.0f frames a second\n",
                median / 1e6, 1e9 / median
            printf "Pipeline: %d frames in %.2f s, with start-up and the source\n", NR, end - start
        }'
