#!/usr/bin/env bash
# Checks that what an installer would choose has a wheel, for each supported platform and Python.
set -euo pipefail
cd "$(dirname "$0")/.."

platforms="x86_64-manylinux_2_28 aarch64-manylinux_2_28 x86_64-apple-darwin aarch64-apple-darwin x86_64-pc-windows-msvc"
for platform in $platforms; do
  for python in 3.11.5 3.12 3.13 3.14; do
    resolve=(uv pip compile --quiet --no-header --python-platform "$platform" --python-version "$python")
    "${resolve[@]}" pyproject.toml | "${resolve[@]}" --no-deps --only-binary :all: - >/dev/null
  done
done
