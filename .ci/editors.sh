#!/usr/bin/env bash
# Checks the VS Code extension's source.
set -euo pipefail
cd "$(dirname "$0")/.."

cd editors/vscode
npm ci --ignore-scripts
npm run check
