#!/bin/bash
# with-docker.sh COMMAND...  Runs a command with DOCKER_HOST at a Docker engine, and WARMBOX_TEST_RUNTIMES naming which
# of runc and runsc (gVisor) it has. That is your engine if DOCKER_HOST is set. Otherwise one is started in a jail, which
# needs root on Debian, and WARMBOX_TEST_JAIL names the jail's folder. Only its images last from run to run.
set -euo pipefail
here=$(dirname "$(realpath "$0")")

fail() { echo "$1" >&2 && exit 1; }

stop_engine() {
  for pid in ${relay:-} ${jail:-}; do kill "$pid" 2>/dev/null && wait "$pid" || true; done
  rm -rf --one-file-system "$folder"
}

# Building the images takes minutes. They are kept for a week, or until a stand-in changes.
choose_data() {
  local kept=${XDG_CACHE_HOME:-$HOME/.cache}/warmbox/docker-engine version
  mkdir -p "$kept"
  exec 8>"$kept/lock"
  data=$folder/data
  flock --nonblock 8 || return 0
  version=$(cat "$here"/stand-ins/* <(date +%G%V) | sha256sum | cut -c-16)
  data=$kept/data-$version
  [ -d "$data" ] || rm -rf --one-file-system "$kept"/data-*
}

start_engine() {
  [ "$(id -u)" = 0 ] || fail 'Starting a Docker engine needs root. To use your own, set DOCKER_HOST.'
  local tools tries=0
  # Under Debian 12's own gVisor, even ls fails.
  tools=$("$here/unpack.sh" docker.io containerd runc {runsc,docker-buildx,docker-compose}/trixie tini iproute2 \
    libdevmapper1.02.1 iptables libip4tc2 libip6tc2 libxtables12)
  export PATH=$PATH:$tools/usr/bin:$tools/usr/sbin:$tools/bin
  folder=$(mktemp -d /tmp/warmbox-docker.XXXXXX)
  trap stop_engine EXIT
  trap 'exit 143' TERM INT HUP
  export DOCKER_HOST=unix://$folder/docker.sock DOCKER_CONFIG=$folder/client WARMBOX_TEST_JAIL=$folder
  mkdir "$DOCKER_CONFIG"
  ln -s "$tools/usr/libexec/docker/cli-plugins" "$DOCKER_CONFIG/"
  choose_data
  PATH=$tools/usr/bin:$tools/usr/sbin:$PATH "$here/jail.sh" run "$folder" \
    "$here/docker-engine.sh" "$folder" "$data" "$tools" >"$folder/log" 2>&1 &
  jail=$!
  exec 8>&-
  until docker version >/dev/null 2>&1; do
    kill -0 $jail 2>/dev/null && [ $((++tries)) -le 600 ] || fail "The Docker engine did not start: $(tail -20 "$folder/log")"
    sleep 0.1
  done
  setpriv --pdeathsig TERM node "$here/package-relay.mjs" "$folder" 198.51.100.1 \
    "$("$here/debian-archive.sh")" "$(npm config get registry)" &
  relay=$!
}

remove_leftovers() {
  docker ps --all --quiet | xargs -r docker rm --force
  docker volume prune --force
  docker network prune --force
}

import_stand_ins() {
  local tag imports=()
  for tag in node:22-bookworm-slim postgres:17; do
    [ -z "$(docker images --quiet $tag)" ] || continue
    echo "Making a stand-in for $tag" >&2
    "$here/stand-ins/${tag%:*}.sh" $tag >&2 &
    imports+=($!)
  done
  for pid in "${imports[@]}"; do wait "$pid"; done
}

if [ -z "${DOCKER_HOST:-}" ]; then
  start_engine
  remove_leftovers >/dev/null
  import_stand_ins
fi
WARMBOX_TEST_RUNTIMES=$(docker info --format '{{range $name, $_ := .Runtimes}}{{println $name}}{{end}}' | grep -xE 'runs?c' | xargs)
export WARMBOX_TEST_RUNTIMES
"$@"
