#!/bin/bash
# unpack.sh PACKAGE[/RELEASE]...  Unpacks Debian packages into a cache and prints its folder, for PATH.
# Installing an engine's package would start it as a service of the machine.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
cache=$(realpath -m "$here/../../node_modules/.cache/engines")
mkdir -p "$cache/unpacked"
cd "$cache"
exec 9>lock
flock 9

# Lists of its own, so that the machine's apt never learns of the other release.
use_release() {
  local archive
  archive=$("$here/debian-archive.sh")
  mkdir -p "lists-$1/partial"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $archive $1 main" >"$1.list"
  options+=(-o "Dir::Etc::SourceList=$cache/$1.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$cache/lists-$1")
  options+=(-o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o Acquire::Languages=none)
}

for wanted in "$@"; do
  package=${wanted%/*} mark=unpacked/${wanted/\//@}
  [ ! -e "$mark" ] || continue
  echo "Unpacking $wanted into $cache" >&2
  options=(-qq -o APT::Sandbox::User=root)
  [ "$package" = "$wanted" ] || use_release "${wanted#*/}"
  apt-get "${options[@]}" download "$package" >/dev/null 2>&1 ||
    { apt-get "${options[@]}" update && apt-get "${options[@]}" download "$package"; } >&2
  dpkg-deb -x "$package"_*.deb .
  rm "$package"_*.deb
  touch "$mark"
done
echo "$cache"
