#!/usr/bin/env bash
set -euo pipefail

# A venv of its own, so that no other skill's packages can clash. It borrows the image's pip, which saves seconds.
python -m venv --without-pip --system-site-packages .venv
.venv/bin/python -m pip install --disable-pip-version-check --ignore-installed -r requirements.txt
