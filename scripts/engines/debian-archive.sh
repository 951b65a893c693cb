#!/bin/bash
# Prints the address of the Debian archive that this machine's apt uses.
set -euo pipefail
apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep '/debian/$' | sed -n 1p
