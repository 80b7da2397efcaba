#!/usr/bin/env bash
# usage: tools/build.sh FOLDER [-Doption=value...]
# Configures FOLDER with the options, whether or not it exists, and builds it.
set -euo pipefail

folder=$1
shift
if [[ ! -f $folder/build.ninja ]]; then
    meson setup "$@" "$folder" "$(dirname "$0")/.."
elif (($#)); then
    meson configure "$@" "$folder"
fi
ninja -C "$folder"
