#!/usr/bin/env bash
# usage: pipelines/demo.sh [VIDEO]
# Installs what is missing, builds in $BUILD (default: build), and doubles the brightness of VIDEO,
# or of a dim test card. Writes before-after.png in the build folder and prints the speed.
set -euo pipefail

chain='scale(2),clamp(0,255)'
if (($# > 1)) || [[ ${1:-} == -* ]]; then
    echo "usage: $0 [VIDEO]" >&2
    exit 2
elif (($#)) && [[ ! -f $1 || ! -r $1 ]]; then
    echo "$0: cannot read the file $1" >&2
    exit 1
elif (($#)); then
    # The chain's 255 would be nearly black in deeper video.
    source=(filesrc "location=$(realpath "$1")" ! decodebin ! jitcvstitch 'kernels=bitdepth(8)')
else
    # imagefreeze repeats one frame, so that drawing the card is not what gets timed.
    source=(videotestsrc num-buffers=1 ! 'video/x-raw,format=I420,width=1920,height=1080'
        ! videobalance contrast=0.45 saturation=0.35 ! imagefreeze num-buffers=600)
fi

cd "$(dirname "$0")/.."
build=$(realpath -m "${BUILD:-build}")
options=()
[[ -f $build/build.ninja ]] || options=(-Dtests=false)
tools/setup.sh demo
tools/build.sh "$build" "${options[@]}"
export GST_PLUGIN_PATH_1_0=$build/plugin

printf '\nChain:    %s\n' "$chain"
pipelines/before-after.sh "$chain" "$build/before-after.png" "${source[@]}"
echo "Picture:  $build/before-after.png (before on the left, after on the right)"
pipelines/speed.sh "$chain" "${source[@]}"
printf '\nTo use the plugin from this shell: export GST_PLUGIN_PATH=%q\n' "$build/plugin"
