#!/usr/bin/env bash
# Fuzzes the parser, the compiler and the runtime under ASan and UBSan: fuzz.sh [SECONDS]
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1:-1200}
llvm=${LLVM_VERSION:-19}
build=${BUILD:-build}-fuzz
tools/setup.sh fuzz
mkdir -p "$build/corpus"

read -ra flags <<<"$(pkg-config --cflags --libs glib-2.0) $("llvm-config-$llvm" --ldflags --libs | xargs)"
# The check of function types reads the bytes before a callee, and generated code may start a page.
"clang-$llvm" -std=c11 -O0 -g -fsanitize=fuzzer,address,undefined -fno-sanitize=function \
    -fno-sanitize-recover=all \
    -Ikernels -Ikernels/include -isystem "$("llvm-config-$llvm" --includedir)" \
    kernels/{syntax,library,graph,plan,codegen,runtime}/*.c tests/engine/{frames,fuzz-chain}.c \
    "${flags[@]}" -lm -o "$build/fuzz-chain"

# The reference's examples are the seeds, and the language's words are the dictionary.
count=0
# shellcheck disable=SC2016 # the backquotes are Markdown's
sed -n 's/^Example: `\(.*\)`$/\1/p' docs/kernels.md | while IFS= read -r chain; do
    count=$((count + 1))
    printf '%b%s' "\\0$((count % 4))$((count % 8))2\\0145" "$chain" >"$build/corpus/example-$count"
done
grep -ohE '"[a-z_0-9]{2,20}"' kernels/library/*.c kernels/graph/sample.c | sort -u >"$build/words"

G_SLICE=always-malloc G_DEBUG=fatal-warnings ASAN_OPTIONS=allocator_may_return_null=1 \
    "$build/fuzz-chain" -dict="$build/words" -max_total_time="$seconds" -max_len=256 -timeout=60 \
    -rss_limit_mb=8192 -malloc_limit_mb=8192 -artifact_prefix="$build/" -print_final_stats=1 \
    "$build/corpus"
