#!/usr/bin/env bash
# Runs pipelines under valgrind, which unlike the sanitizers sees generated code, and under
# GStreamer's leaks tracer.
set -euo pipefail
cd "$(dirname "$0")/../.."

build='build-valgrind'
tools/setup.sh valgrind
tools/build.sh "$build" -Dtests=false -Dexamples=false
export GST_PLUGIN_PATH_1_0=$build/plugin GST_REGISTRY_1_0=$build/registry.bin
export G_SLICE=always-malloc
gst-inspect-1.0 jitcv >/dev/null # fills the registry, which would take valgrind minutes

# Each is a format and a chain. Together they reach every kind of loop, state and scratch.
cases=(
    'I420 scale(2),clamp(0,255)'
    'RGB param(g=2.2),gamma(g)'
    'P010_10LE yuv,scale(1/1023),pow(0.45),scale(1023)'
    'GRAY16_LE param(g=2.2),gamma(g),resize(99,50)'
    'YUY2 expr(v*x/width)'
    'NV12 rgb,letterbox(64,64),scale(1/255),cast(f32),tensor(nchw)'
    'BGRx crop(3,5,41,33),resize(17,19,area)'
    'GRAY16_BE stretch(clip=1),colormap(turbo)'
    'RGBA measure(m=frame_mean(v),s=frame_stddev(v)),sum(over=rows)'
    'GRAY8 absdiff(prev),accumulate(0.1),gaussian(5),sobel,median(3),erode(7)'
)
words=()
add_source() {
    words+=(videotestsrc num-buffers=3 ! "video/x-raw,format=$1,width=${2:-131},height=${3:-67}" !)
}
add_element() {
    words+=("$@" ! fakesink)
}
for case in "${cases[@]}"; do
    add_source "${case%% *}" && add_element jitcvstitch "kernels=${case#* }"
done
add_source I420 640 480 && add_element jitcvstitch 'kernels=gamma(2),blur(5)' n-threads=2
add_source RGB && add_element jitcvstitch 'kernels=mean(over=frames)' batch-size=3
add_source GRAY8 && add_element jitcvscale a=1.5
add_source NV12 && add_element jitcvcombine name=pair 'kernels=blend(in1,0.3)'
add_source RGB && words+=(pair.)

log=$(GST_TRACERS=leaks GST_DEBUG=GST_TRACER:7 gst-launch-1.0 -q "${words[@]}" 2>&1) ||
    { echo "$log" && exit 1; }
grep -q 'new format string: object-alive' <<<"$log" || { echo "no leaks tracer" && exit 1; }
if grep -E 'object-alive, type-name=\(string\)[A-Z]' <<<"$log"; then exit 1; fi
echo "== leaks tracer: clean"

for backend in llvm interpreter; do
    JITCV_BACKEND=$backend valgrind --quiet --error-exitcode=1 --leak-check=full \
        --show-leak-kinds=definite --errors-for-leak-kinds=definite --num-callers=30 \
        --suppressions=tests/suppressions/valgrind.txt gst-launch-1.0 -q "${words[@]}"
    echo "== valgrind, $backend: clean"
done
