#!/usr/bin/env bash
# Installs the missing packages of each named group with apt, or elsewhere lists what is missing.
set -euo pipefail

llvm=${LLVM_VERSION:-19}

# Each entry is a Debian package, then how to see that another system has the same thing:
# a command, pc=MODULE for pkg-config, gst=ELEMENT, py=MODULE, or nothing if it is optional there.
needs() {
    case $1 in
    build)
        echo "gcc:cc g++:c++ meson:meson ninja-build:ninja pkgconf:pkg-config"
        echo "llvm-$llvm-dev:llvm-config-$llvm,llvm-config libglib2.0-dev:pc=glib-2.0"
        echo "libgstreamer1.0-dev:pc=gstreamer-1.0"
        echo "libgstreamer-plugins-base1.0-dev:pc=gstreamer-video-1.0"
        ;;
    demo)
        needs build
        echo "gstreamer1.0-tools:gst-launch-1.0 gstreamer1.0-plugins-base:gst=videotestsrc"
        echo "gstreamer1.0-plugins-good:gst=pngenc gstreamer1.0-libav:gst=avdec_h264"
        ;;
    test)
        needs demo
        echo "libopencv-dev:pc=opencv4 gstreamer1.0-plugins-bad:gst=videoanalyse"
        echo "forensics-samples-files: locales:localedef git:git"
        echo "libegl-dev:pc=egl libgles-dev:pc=glesv2 libegl-mesa0: libgl1-mesa-dri:"
        echo "python3-gi:py=gi python3-numpy:py=numpy gir1.2-gst-plugins-base-1.0:"
        ;;
    lint)
        needs bench
        echo "clang-format-14:clang-format-14 clang-tidy-14:clang-tidy-14"
        echo "shellcheck:shellcheck mypy:mypy pyflakes3:pyflakes3,pyflakes"
        ;;
    bench)
        needs test
        echo "libhalide14-0-dev: libavfilter-dev:pc=libavfilter libswscale-dev:pc=libswscale"
        ;;
    package)
        needs demo
        echo "build-essential:make debhelper:dh dpkg-dev:dpkg-buildpackage git:git"
        echo "libopencv-dev:pc=opencv4 forensics-samples-files:"
        ;;
    docs)
        needs demo
        echo "gstreamer1.0-x:gst=textoverlay fonts-dejavu-core:"
        ;;
    fuzz)
        needs build
        echo "clang-$llvm:clang-$llvm libclang-rt-$llvm-dev:"
        ;;
    aarch64)
        needs build
        echo "gcc-aarch64-linux-gnu:aarch64-linux-gnu-gcc libc6-dev-arm64-cross:"
        echo "qemu-user-static:qemu-aarch64-static"
        ;;
    valgrind)
        needs test
        echo "valgrind:valgrind"
        ;;
    *)
        echo "usage: $0 {build|demo|test|lint|bench|package|docs|fuzz|aarch64|valgrind}..." >&2
        exit 2
        ;;
    esac
}

present() {
    local probe probes
    IFS=, read -ra probes <<<"$1"
    for probe in "${probes[@]}"; do
        case $probe in
        pc=*) pkg-config --exists "${probe#*=}" ;;
        gst=*) gst-inspect-1.0 --exists "${probe#*=}" ;;
        py=*) python3 -c "import ${probe#*=}" ;;
        *) command -v "$probe" ;;
        esac &>/dev/null && return
    done
    [[ -z $1 ]]
}

entries=$(for group in "${@:-}"; do needs "$group"; done | tr ' ' '\n' | sort -u)
missing=()

if ! command -v apt-get >/dev/null; then
    for entry in $entries; do
        present "${entry#*:}" || missing+=("${entry%%:*}")
    done
    ((${#missing[@]})) || exit 0
    echo "Install your system's equivalents of these Debian packages:" >&2
    printf '  %s\n' "${missing[@]}" >&2
    exit 1
fi

for entry in $entries; do
    status=$(dpkg-query -W -f '${db:Status-Status}' "${entry%%:*}" 2>/dev/null || true)
    [[ $status == installed* ]] || missing+=("${entry%%:*}")
done
((${#missing[@]})) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
((EUID == 0)) || apt=(sudo "${apt[@]}")
echo "Installing ${missing[*]}" >&2
"${apt[@]}" update
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
