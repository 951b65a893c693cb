#!/bin/bash
# debian.sh RELEASE FOLDER [OPTION...]  Makes a slim Debian root in FOLDER, from the archive that this machine uses.
# The options are mmdebstrap's.
set -euo pipefail
release=$1 root=$2
shift 2
tools=$("$(dirname "$0")/../unpack.sh" mmdebstrap)
archive=$("$(dirname "$0")/../debian-archive.sh")

slim=(--dpkgopt=force-unsafe-io --aptopt='Acquire::Languages "none"' --aptopt='Dir::Cache::pkgcache ""' --aptopt='Dir::Cache::srcpkgcache ""')
for folder in doc info locale man; do slim+=("--dpkgopt=path-exclude=/usr/share/$folder/*"); done
# Its mounts and processes end with these namespaces, however it ends.
unshare --mount --pid --fork --kill-child perl "$tools/usr/bin/mmdebstrap" --quiet --mode=root "${slim[@]}" \
  --setup-hook='for name in bin sbin lib lib64; do mkdir -p "$1/usr/$name" && ln -s "usr/$name" "$1/$name"; done' \
  "$@" "$release" "$root" "deb $archive $release main"
