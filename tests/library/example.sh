#!/usr/bin/env bash
# usage: example.sh PROGRAM PATTERN...
# Runs an example, and checks that each pattern matches a whole line of what it prints.
set -euo pipefail

output=$("$1")
shift
echo "$output"
for pattern in "$@"; do
    grep -Eqx "$pattern" <<<"$output" || {
        echo "no line matches: $pattern" >&2
        exit 1
    }
done
