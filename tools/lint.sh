#!/usr/bin/env bash
# usage: tools/lint.sh [PATH...]
# Runs every linter on the repository's files, or on those under the paths, which are relative to
# its root. clang-tidy reads the compile commands in $BUILD (default: build-lint).
set -euo pipefail
cd "$(dirname "$0")/.."

build=${BUILD:-build-lint}
paths=("$@")
max_lines=500
status=0

tools/setup.sh lint
[[ -f $build/build.ninja ]] || meson setup -Dbench=true "$build" >/dev/null
ninja -C "$build" build.ninja >/dev/null

# Runs a command on the files whose names match a pattern.
check() {
    local pattern=$1
    shift
    git ls-files --cached --others --exclude-standard -- "${paths[@]}" |
        { grep -E "$pattern" || true; } | xargs -r "$@" || status=1
}

check '\.(c|h|cpp|hpp)$' clang-format-14 --dry-run --Werror
check '\.sh$|^\.ci/run$' shellcheck --external-sources
check '\.py$' pyflakes3
check '\.py$' -n 1 mypy --strict --ignore-missing-imports --allow-subclassing-any \
    --no-error-summary --cache-dir "$build/mypy"
check '\.(c|h|cpp|hpp|py|sh)$' awk -v limit=$max_lines \
    'FNR == limit + 1 { print FILENAME ": over " limit " lines"; bad = 1 } END { exit bad }'
check '\.(c|cpp)$' -n 1 -P "$(nproc)" clang-tidy-14 --quiet -p "$build" \
    --extra-arg=-Wno-unknown-warning-option --extra-arg=-fno-caret-diagnostics
exit $status
