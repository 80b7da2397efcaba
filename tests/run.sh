#!/usr/bin/env bash
# usage: tests/run.sh [arguments of `meson test`, such as a test's name or --suite engine]
# Installs what the tests need, builds in $BUILD (default: build) and runs them.
set -euo pipefail
cd "$(dirname "$0")/.."

build=${BUILD:-build}
tools/setup.sh test
tools/build.sh "$build" -Dtests=true -Dexamples=true
meson test -C "$build" --print-errorlogs "$@"
