#!/usr/bin/env bash
# Checks the project's own code with clang-format, clang-tidy and ruff. With --format, formats it instead.
set -euo pipefail
cd "$(dirname "$0")/.."

sources() { git ls-files -z --cached --others --exclude-standard -- '*.cpp' '*.h' '*.cu' '*.cuh'; }

if [[ ${1-} == --format ]]; then
  sources | xargs -0 clang-format-22 -i
  exit
fi
sources | xargs -0 clang-format-22 --dry-run --Werror


build/python/bin/ruff check .
build/python/bin/mypy --strict benchmark/*.py test/accuracy/score.py

git ls-files -z --cached --others --exclude-standard -- '*.cpp' ':!test/accuracy' | xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 -p build --quiet
