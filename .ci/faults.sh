#!/usr/bin/env bash
# Type-checks the code that only macOS or Windows runs. `.ci/run` has done so for Linux.
set -euo pipefail
cd "$(dirname "$0")/.."

for platform in darwin win32; do
  mypy --platform "$platform" --cache-dir ".mypy_cache/$platform"
done
