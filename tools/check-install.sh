#!/usr/bin/env bash
# usage: tools/check-install.sh [packages] [clone] [subproject]
# Proves each way to install the last commit (default: all), with its sources and build deleted.
# `packages` installs the .deb files on this machine, and removes them again.
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
clip=/usr/share/forensics-samples/original-files/movie2/movie-hello.mp4
packages=(gstreamer1.0-jitcv jitcv-tools libjitcv-dev libjitcv0)
as_root=()
((EUID == 0)) || as_root=(sudo)

"$root/tools/setup.sh" package
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
git -C "$root" show HEAD:pipelines/library/matrix.c >example.c
unset "${!GST_@}" "${!JITCV_@}" LD_LIBRARY_PATH PKG_CONFIG_PATH
export XDG_CACHE_HOME=$work/cache # keeps GStreamer's registry of these installs out of the user's

# usage: use_install PATTERN, which the folder of the plugin that is found must start with
use_install() {
    local flags
    gst-inspect-1.0 jitcv | grep -E "^ *Filename +$1/"
    gst-launch-1.0 -q filesrc location="$clip" ! decodebin ! \
        jitcvstitch kernels="scale(2),clamp(0,255)" ! videoconvert ! fakesink
    jitcv-inspect 'scale(2),clamp(0,255)' --format GRAY8
    read -ra flags < <(pkg-config --cflags --libs jitcv)
    cc example.c "${flags[@]}" -o example
    ./example
    read -ra flags < <(pkg-config --cflags jitcv-opencv)
    c++ -fsyntax-only "${flags[@]}" -x c++ - <<<'#include <jitcv/opencv.h>'
}

check_packages() (
    if dpkg -s libjitcv0 &>/dev/null; then
        echo "jitcv's packages are installed already, and this check would remove them" >&2
        exit 1
    fi
    "$root/tools/package.sh" debs >package.log 2>&1 || { tail -n 50 package.log && exit 1; }
    trap '"${as_root[@]}" dpkg --purge "${packages[@]}"' EXIT
    for package in "${packages[@]}"; do files+=(debs/"$package"_*.deb); done
    "${as_root[@]}" dpkg --install "${files[@]}"
    use_install '(/usr)?/lib'
)

check_clone() (
    git clone --quiet "file://$root" clone
    meson setup --prefix "$work/prefix" --libdir lib -Dtests=false -Dexamples=false clone/build clone
    meson install -C clone/build --quiet
    rm -rf clone
    export PATH=$work/prefix/bin:$PATH LD_LIBRARY_PATH=$work/prefix/lib
    export PKG_CONFIG_PATH=$work/prefix/lib/pkgconfig GST_PLUGIN_PATH=$work/prefix/lib/gstreamer-1.0
    use_install "$work/prefix"
)

# The subproject is the archive that `meson dist` makes, which proves that too.
check_subproject() (
    git clone --quiet "file://$root" release
    meson setup release/build release
    meson dist -C release/build --no-tests
    mkdir -p parent/subprojects/jitcv
    tar -xf release/build/meson-dist/*.tar.xz -C parent/subprojects/jitcv --strip-components 1
    rm -rf release
    cp example.c parent
    cat >parent/meson.build <<'END'
project('parent', 'c')
jitcv = dependency('jitcv', default_options: ['gstreamer=false', 'tests=false', 'examples=false'])
executable('example', 'example.c', dependencies: jitcv)
END
    meson setup --force-fallback-for jitcv parent/build parent
    ninja -C parent/build
    parent/build/example
)

(($#)) || set -- packages clone subproject
for way in "$@"; do
    "check_$way"
    echo "== $way: passed"
done
