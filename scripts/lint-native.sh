#!/bin/sh
# Checks the C++, CUDA and Python that git knows or would add. With --write, formats them instead.
set -eu

sources() {
  git ls-files -z --cached --others --exclude-standard -- '*.c' '*.cc' '*.cpp' '*.h' '*.cu' '*.cuh'
}

if [ "${1:-}" = --write ]; then
  sources | xargs -0r clang-format -i
  ruff format --no-cache
else
  sources | xargs -0r clang-format --dry-run --Werror
  ruff check --no-cache
  ruff format --no-cache --check
fi
