#!/usr/bin/env bash
# Installs the real editors that tests/editors drives, and checks the VS Code extension's source.
set -euo pipefail
cd "$(dirname "$0")/.."

editors="$(python -c 'import sys; sys.path[0] = "tests"; from editors.programs import EDITORS; print(EDITORS)')"
if [ ! -x "$editors/bin/code-server" ] || [ ! -x "$editors/bin/nvim" ]; then
  micromamba create --yes --quiet --prefix "$editors" --channel conda-forge code-server=4.114.0 nvim=0.12.2
fi

cd editors/vscode
npm ci --ignore-scripts
npm run check
