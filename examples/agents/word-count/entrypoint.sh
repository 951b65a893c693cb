#!/bin/bash
set -euo pipefail
install -D "$SKILL_DIR/word-count.sh" ~/.local/bin/word-count
