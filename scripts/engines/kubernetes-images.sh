#!/bin/bash
# kubernetes-images.sh FILE  Builds the images with the commands of docs/deploy.md, and saves them to FILE together with
# a database and a pod's first process, because the throwaway cluster has no registry. For with-docker.sh to run.
set -euo pipefail
[ -n "${WARMBOX_TEST_JAIL:-}" ] || { echo "This would replace an engine's images. Use with-docker.sh's own." >&2 && exit 1; }
file=$(realpath -m "$1") log=$WARMBOX_TEST_JAIL/build.log
cd "$(dirname "$0")/../.."
export DOCKER_BUILDKIT=1

build() {
  eval "$(grep -E '^ +(R=|docker build )' docs/deploy.md)"
  printf 'FROM %s\nENTRYPOINT ["/busybox", "sleep", "inf"]\n' "$R/warmbox-pod-runtime:$V" | docker build -t localhost/pause:test -
  docker save -o "$file" "$R"/warmbox-{server,sandbox,pod-runtime}:"$V" localhost/pause:test postgres:17
}

echo 'Building the images' >&2
exec 3>&2
trap '[ $? = 0 ] || tail -n 40 "$log" >&3' EXIT
build >"$log" 2>&1
