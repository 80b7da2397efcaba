#!/usr/bin/env bash
# Builds the engine for aarch64 against Debian's arm64 LLVM and GLib, and runs its pixel tests under
# qemu-user, so that NEON code is generated, loaded and run: aarch64.sh [CASES]
set -euo pipefail
cd "$(dirname "$0")/../.."

llvm=${LLVM_VERSION:-19}
tools/setup.sh aarch64
build=$(realpath -m "${BUILD:-build}-aarch64")
root=$build/root

if [ ! -d "$root" ]; then
    # A package state of its own leaves the machine's untouched.
    mkdir -p "$build"/apt/{lists,archives}/partial
    apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=true
        -o "Dir::State=$build/apt" -o Dir::State::status=/dev/null -o "Dir::Cache=$build/apt")
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends -y "libllvm$llvm" libglib2.0-0
    for package in "$build"/apt/archives/*.deb; do
        dpkg-deb --extract "$package" "$root.partial"
    done
    mv "$root.partial" "$root"
fi

libraries=$root/usr/lib/aarch64-linux-gnu:$root/lib/aarch64-linux-gnu
read -ra includes <<<"$(pkg-config --cflags glib-2.0)"
compile=(aarch64-linux-gnu-gcc -std=c11 -O2 -ffp-contract=off -Ikernels -Ikernels/include
    -isystem "$("llvm-config-$llvm" --includedir)" "${includes[@]}")
"${compile[@]}" -r kernels/{syntax,library,graph,plan,codegen,runtime}/*.c \
    tests/engine/{frames,oracle,random-chain,trial}.c -o "$build/engine.o"

run() {
    "${compile[@]}" "tests/engine/test-$1.c" "$build/engine.o" -o "$build/test-$1" -lm \
        "$root"/usr/lib/aarch64-linux-gnu/{libglib-2.0.so.0,libLLVM-"$llvm".so} \
        -Wl,--allow-shlib-undefined,-rpath-link,"$libraries"
    qemu-aarch64-static -cpu cortex-a72 -L "$root" -E "LD_LIBRARY_PATH=$libraries" \
        "$build/test-$1" "${@:2}"
}
JITCV_CASES=${1:-200} run differential -p /random/native
mapfile -t paths < <(run lowerings -l | sed -n 's,^/.*/native$,-p=&,p')
((${#paths[@]}))
run lowerings "${paths[@]}"
