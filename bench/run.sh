#!/usr/bin/env bash
# Installs the peers, builds in $BUILD (default: build) and runs the benchmarks. See --help.
set -euo pipefail
cd "$(dirname "$0")/.."

build=${BUILD:-build}
tools/setup.sh bench
log=$(tools/build.sh "$build" -Dbench=true 2>&1) || { tail -n 40 <<<"$log" >&2 && exit 1; }
build=$(realpath "$build")
GST_PLUGIN_PATH_1_0=$build/plugin GST_REGISTRY_1_0=$build/bench/registry.bin PYTHONPATH=bench \
    exec python3 -m report --program "$build/bench/jitcv-bench" --clip "$build/bench/clip.mp4" "$@"
