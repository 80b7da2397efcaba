#!/usr/bin/env bash
# usage: tools/picture/gallery.sh OUTPUT.png
# Draws one scene through several chains, each above its text. GStreamer must find the plugin.
set -euo pipefail

chains=(
    'scale(1)'
    'scale(2),clamp(0,255)'
    'invert'
    'stretch,colormap(inferno)'
    'gray,gaussian(5),sobel,threshold(40)'
    'gaussian(31)'
    'expr(round(v/85)*85)'
    'scale(1-2*(x/width-.5)^2-2*(y/height-.5)^2)'
)
columns=4 width=320 height=200 caption=34 gap=8

places=()
branches=()
for i in "${!chains[@]}"; do
    column=$((i % columns)) row=$((i / columns))
    places+=("sink_$i::xpos=$((column * (width + gap)))" "sink_$i::ypos=$((row * (height + caption)))")
    branches+=(scene. ! queue ! jitcvstitch kernels="${chains[i]}" ! 'video/x-raw,format=RGBx' !
        videobox bottom="-$caption" fill=white !
        textoverlay text="${chains[i]}" font-desc='DejaVu Sans Mono 12px' auto-resize=false ypad=10
        color=0xff202020 draw-outline=false draw-shadow=false wrap-mode=none ! "sheet.sink_$i")
done

gst-launch-1.0 -q compositor name=sheet background=white "${places[@]}" ! videoconvert ! \
    video/x-raw,format=RGB ! pngenc compression-level=9 ! filesink location="$1" \
    videotestsrc num-buffers=1 ! video/x-raw,format=RGB,width=$width,height=$height ! \
    jitcvstitch location="$(dirname "$0")/scene.jitcv" ! tee name=scene "${branches[@]}"
