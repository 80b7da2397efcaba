#!/usr/bin/env bash
# Builds in $BUILD (default: build), and regenerates the kernel reference and the README's picture.
set -euo pipefail
cd "$(dirname "$0")/.."

build=${BUILD:-build}
tools/setup.sh docs
tools/build.sh "$build"
"$build/tools/inspect/jitcv-inspect" --markdown >docs/kernels.md
GST_PLUGIN_PATH_1_0=$build/plugin tools/picture/gallery.sh docs/gallery.png
