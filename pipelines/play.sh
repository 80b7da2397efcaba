#!/usr/bin/env bash
# Plays a video through a chain file.
set -euo pipefail
(($# >= 2)) || { echo "usage: $0 CHAIN-FILE VIDEO [SINK...]" >&2 && exit 2; }
(($# > 2)) || set -- "$@" autovideosink

gst-launch-1.0 -q filesrc location="$2" ! decodebin ! jitcvstitch location="$1" \
    ! videoconvert ! "${@:3}"
