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
# GCC 8 keeps <filesystem> in a library of its own.
(cd "$bundle" && mkdir -p build && nvcc -std=c++17 -cudart none -o build/run runner/Run.cpp -lpthread -lstdc++fs) || exit 2
exec "$bundle/build/run" "$bundle" "$@"
