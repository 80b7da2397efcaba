#!/usr/bin/env bash
# usage: tools/package.sh [FOLDER]
# Builds Debian packages of the last commit into FOLDER (default: build-packages).
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
folder=$(realpath -m "${1:-$root/build-packages}")
"$root/tools/setup.sh" package

# dpkg-buildpackage writes in and above its source folder, so it is given a copy.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git -C "$root" archive --prefix=jitcv/ HEAD | tar -x -C "$work"
(cd "$work/jitcv" && dpkg-buildpackage --build=binary --no-sign)
mkdir -p "$folder"
mv "$work"/*.deb "$folder"
ls "$folder"/*.deb
