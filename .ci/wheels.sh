#!/usr/bin/env bash
# Checks that what an installer would choose has a wheel, for each supported platform and Python.
set -euo pipefail
cd "$(dirname "$0")/.."

chosen=$(uv pip compile --quiet --universal --python-version 3.11.5 pyproject.toml)
for platform in {x86_64,aarch64}-{manylinux_2_28,apple-darwin} x86_64-pc-windows-msvc; do
  for python in 3.11.5 3.12 3.13 3.14; do
    # The first resolution has fetched each package's list of files.
    uv pip compile --quiet --offline --no-deps --only-binary :all: --python .venv/bin/python \
      --python-platform "$platform" --python-version "$python" - <<<"$chosen" >/dev/null
  done
done
