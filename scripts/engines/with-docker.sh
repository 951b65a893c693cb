#!/bin/bash
# with-docker.sh COMMAND...  Runs a command with DOCKER_HOST at a Docker engine, and WARMBOX_TEST_RUNTIMES naming which
# of runc and runsc (gVisor) it has. That is your engine if DOCKER_HOST is set. Otherwise one is started in a jail, which
# needs root on Debian, and thrown away afterwards.
set -euo pipefail
here=$(dirname "$(realpath "$0")")

start_engine() {
  [ "$(id -u)" = 0 ] || { echo 'Starting a Docker engine needs root. To use your own, set DOCKER_HOST.' >&2 && exit 1; }
  local tools
  # Under Debian 12's own gVisor, even ls fails.
  tools=$("$here/unpack.sh" docker.io containerd runc runsc/trixie tini iproute2 libdevmapper1.02.1)
  export PATH=$PATH:$tools/usr/bin:$tools/usr/sbin:$tools/bin
  folder=$(mktemp -d /tmp/warmbox-docker.XXXXXX)
  trap 'kill "${jail:-}" 2>/dev/null && wait "$jail" || true; rm -rf "$folder"' EXIT
  export DOCKER_HOST=unix://$folder/docker.sock
  cat >"$folder/daemon.json" <<JSON
{ "runtimes": {
  "runsc": { "path": "$tools/usr/bin/runsc", "runtimeArgs": ["--network=none", "--overlay2=none"] },
  "runsc-forgetful": { "path": "$tools/usr/bin/runsc", "runtimeArgs": ["--network=none"] }
} }
JSON
  PATH=$tools/usr/bin:$tools/usr/sbin:$PATH "$here/jail.sh" run "$folder" \
    env LD_LIBRARY_PATH="$tools/lib/$(uname -m)-linux-gnu" dockerd --config-file "$folder/daemon.json" \
    --host "$DOCKER_HOST" --storage-driver overlay2 --bridge none --iptables=false >"$folder/log" 2>&1 &
  jail=$!
  until docker version >/dev/null 2>&1; do
    if ! kill -0 $jail 2>/dev/null || [ $((++tries)) -gt 600 ]; then
      echo 'The Docker engine did not start:' >&2
      tail -20 "$folder/log" >&2
      exit 1
    fi
    sleep 0.1
  done
  "$here/base-image.sh"
}

tries=0
[ -n "${DOCKER_HOST:-}" ] || start_engine
WARMBOX_TEST_RUNTIMES=$(docker info --format '{{range $name, $_ := .Runtimes}}{{println $name}}{{end}}' | grep -xE 'runs?c' | xargs)
export WARMBOX_TEST_RUNTIMES
"$@"
