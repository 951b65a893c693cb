#!/bin/bash
# docker-engine.sh FOLDER DATA TOOLS  A Docker engine, for with-docker.sh to run in a jail, with its files in DATA.
# Its containers get a bridge, and the name server of package-relay.mjs.
set -euo pipefail
folder=$1 data=$2 tools=$3
findmnt -no OPTIONS /proc/sys | grep -q '^ro' || { echo "dockerd would change this machine's network: use jail.sh." >&2 && exit 1; }

# A range for documentation, since the network policy would refuse package sources at private addresses. A route, as
# it would refuse an address of the machine's own too.
ip route add local 198.51.100.0/24 dev lo
cat >"$folder/daemon.json" <<JSON
{ "data-root": "$data", "storage-driver": "overlay2", "dns": ["198.51.100.1"],
  "runtimes": {
    "runsc": { "path": "$tools/usr/bin/runsc", "runtimeArgs": ["--network=none", "--overlay2=none"] },
    "runsc-forgetful": { "path": "$tools/usr/bin/runsc", "runtimeArgs": ["--network=none"] }
} }
JSON
. "$(dirname "$0")/use-iptables.sh" "$tools"
exec dockerd --config-file "$folder/daemon.json" --host "unix://$folder/docker.sock" --host unix:///var/run/docker.sock
