#!/usr/bin/env bash
# usage: tools/compat/llvm.sh [VERSION [arguments of tests/run.sh]]
# Builds with another LLVM from Debian (default: 22) and runs the tests.
set -euo pipefail
cd "$(dirname "$0")/../.."

export LLVM_VERSION=${1:-22}
export BUILD=build-llvm$LLVM_VERSION
tools/setup.sh test
tools/build.sh "$BUILD" -Dllvm="$LLVM_VERSION" -Dwerror=true
ldd "$BUILD/kernels/libjitcv.so" | grep -E "libLLVM.*$LLVM_VERSION"
tests/run.sh "${@:2}"
