#!/usr/bin/env bash
# usage: exports.sh LIBRARY HEADER_FOLDER
# The library has a soname, needs neither GStreamer nor OpenCV, and exports exactly the functions
# that its headers declare.
set -euo pipefail

dynamic=$(readelf --dynamic "$1")
grep -E 'SONAME.*libjitcv\.so\.[0-9]+' <<<"$dynamic"
if grep -E 'NEEDED.*(libgst|libopencv)' <<<"$dynamic"; then
    exit 1
fi

diff <(grep -h '^JITCV_API' "$2"/*.h | grep -oE 'jitcv_\w+\(' | tr -d '(' | sort) \
    <(nm --dynamic --defined-only --format=just-symbols "$1" | sort)
