#!/bin/bash
set -euo pipefail
words=$(wc -w < "$1")
echo "$words words"
