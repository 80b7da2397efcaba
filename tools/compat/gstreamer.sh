#!/usr/bin/env bash
# usage: tools/compat/gstreamer.sh [VERSION [arguments of tests/run.sh]]
# Builds with another GStreamer from conda-forge (default: 1.28) and runs the tests.
set -euo pipefail
cd "$(dirname "$0")/../.."

version=${1:-1.28}
export BUILD=build-gstreamer$version
prefix=$PWD/$BUILD-conda
command -v micromamba >/dev/null || { echo "This needs micromamba on the PATH." >&2 && exit 1; }

tools/setup.sh test
[[ -x $prefix/bin/gst-launch-1.0 ]] || micromamba create --yes --quiet --prefix "$prefix" \
    --channel conda-forge {gstreamer,gst-plugins-{base,good},gst-libav}="$version" zlib expat

export PATH=$prefix/bin:$PATH PKG_CONFIG_PATH=$prefix/lib/pkgconfig
# OpenCV finds conda-forge's TBB by this path, so it must link with that libstdc++ too.
export LDFLAGS="-L$prefix/lib -Wl,-rpath,$prefix/lib"
export GI_TYPELIB_PATH=$prefix/lib/girepository-1.0
tools/build.sh "$BUILD" -Dwerror=true
ldd "$BUILD/plugin/libgstjitcv.so" | grep -F "$prefix/lib/libgstreamer"
gst-launch-1.0 --version | grep -F "GStreamer $version"
# Its plugins need a newer libstdc++ than LLVM would load, and Python must take its GLib too.
LD_LIBRARY_PATH=$prefix/lib tests/run.sh "${@:2}"
