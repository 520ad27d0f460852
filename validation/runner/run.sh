#!/bin/sh
# Measures this bundle on the first GPU and writes results.json beside this script. Needs a CUDA toolkit.
#
#   run.sh [--build-only SM] [--no-counters] [--timeout SECONDS] [--run PROGRAM ARGS...]
set -eu
bundle=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin
if ! command -v nvcc >/dev/null; then
  echo "warplint: error: nvcc is not on the path; validation needs a CUDA toolkit" >&2
  exit 2
fi
# The runner's own programs are built once for a toolkit, and kept among the entries of warplint's cache.
cache=${XDG_CACHE_HOME:-${HOME:-$bundle/build}/.cache}/warplint
key=$( (command -v nvcc && nvcc --version && cat "$bundle"/runner/*) | cksum | tr ' ' -)
export WARPLINT_RUNNER="$cache/llvmcache-runner-$key"
mkdir -p "$bundle/build"
if ! cp -f "$WARPLINT_RUNNER-run" "$bundle/build/run" 2>/dev/null; then
  # GCC 8 keeps <filesystem> in a library of its own.
  (cd "$bundle" && nvcc -std=c++17 -cudart none -o build/run runner/Run.cpp -lpthread -lstdc++fs) || exit 2
  (umask 077 && mkdir -p "$cache" && cp "$bundle/build/run" "$WARPLINT_RUNNER-run.$$" &&
    mv "$WARPLINT_RUNNER-run.$$" "$WARPLINT_RUNNER-run") 2>/dev/null || true
fi
exec "$bundle/build/run" "$bundle" "$@"
