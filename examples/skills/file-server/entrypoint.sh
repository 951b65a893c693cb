#!/usr/bin/env bash
set -euo pipefail

# Later commands see this variable.
echo "PUBLIC_DIR=/workspace/public" >>"$WARMBOX_ENV"

# Sleep ends every process. What is in this file runs after each wake.
printf '%q\n' "$SKILL_DIR/start" >>"$WARMBOX_ON_WAKE"
./start
