#!/usr/bin/env bash
set -euo pipefail

# Into this version's own node_modules, where qr.js finds it from any working folder.
npm install --no-audit --no-fund --ignore-scripts
