#!/bin/bash
# with-kubernetes.sh COMMAND...  Runs a command with the WARMBOX_ variables for a cluster that has deploy/kubernetes/access
# applied, as its service account. WARMBOX_TEST_KUBECONFIG names that cluster's administrator.
#
# Set it yourself, with WARMBOX_IMAGE and WARMBOX_RUNTIME_IMAGE, to use a cluster of yours. Otherwise one is started in
# a jail, which needs root on Debian and micromamba, and thrown away afterwards. WARMBOX_TEST_JAIL then names
# the jail's folder.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
manifests=$here/../../deploy/kubernetes
version=1.34.3
folder=$(mktemp -d /tmp/warmbox-kubernetes.XXXXXX)
trap 'kill "${jail:-}" 2>/dev/null && wait "$jail" || true; rm -rf --one-file-system "$folder"' EXIT
trap 'exit 143' TERM INT HUP
enter=()

fail() { echo "$1" >&2 && exit 1; }
admin() { "${enter[@]}" kubectl --kubeconfig "$WARMBOX_TEST_KUBECONFIG" --cache-dir "$folder/cache" "$@"; }

wait_for() {
  local deadline=$((SECONDS + 180))
  until "$@" >/dev/null 2>&1; do
    if [ $SECONDS -gt $deadline ] || ! kill -0 "${jail:-$$}" 2>/dev/null; then
      tail -n 10 "$folder"/*.log >&2 || true
      fail "The cluster did not get ready: $*"
    fi
    sleep 0.3
  done
}

install_programs() {
  local programs=${XDG_CACHE_HOME:-$HOME/.cache}/warmbox/kubernetes-$version
  if [ ! -x "$programs/bin/kubelet" ]; then
    command -v micromamba >/dev/null || fail 'Kubernetes comes from conda-forge. Install micromamba, or set WARMBOX_TEST_KUBECONFIG.'
    echo "Installing Kubernetes $version into $programs" >&2
    micromamba create -qy -p "$programs" -c conda-forge kubernetes-{server,client}=$version etcd >&2
  fi
  tools=$("$here/unpack.sh" containerd runc containernetworking-plugins iproute2 iptables libip4tc2 libip6tc2 libxtables12)
  export PATH=$programs/bin:$PATH:$tools/usr/bin:$tools/usr/sbin:$tools/bin
}

is_ready() {
  [ "$(admin get nodes -o 'jsonpath={..conditions[?(@.type=="Ready")].status}{..taints}')" = True ]
}

start_cluster() {
  [ "$(id -u)" = 0 ] || fail 'Starting a cluster needs root. To use your own, set WARMBOX_TEST_KUBECONFIG.'
  install_programs
  local path=$tools/usr/bin:$tools/usr/sbin:$tools/bin:$PATH
  # Never on an engine of the user's, where these tags may be taken.
  env -u DOCKER_HOST "$here/with-docker.sh" "$here/kubernetes-images.sh" "$folder/images.tar"
  PATH=$path "$here/jail.sh" run "$folder" --user-namespace \
    "$here/kubernetes-node.sh" "$folder" "$tools" >"$folder/jail.log" 2>&1 &
  jail=$!
  # Its API server is reachable only on the jail's network.
  enter=("$here/jail.sh" enter "$folder")
  export WARMBOX_TEST_KUBECONFIG=$folder/admin.yaml WARMBOX_TEST_JAIL=$folder
  export $(grep -oE 'WARMBOX_(RUNTIME_)?IMAGE=.*' "$manifests/kustomization.yaml")
  wait_for test -e "$folder/started"
  wait_for is_ready
}

grant_access() {
  if [ -z "$(admin get namespace warmbox warmbox-sandboxes --ignore-not-found -o name)" ]; then
    admin create --save-config -k "$manifests/access" >/dev/null
  elif ! admin diff -k "$manifests/access" >&2; then
    fail 'This cluster has namespaces or permissions of warmbox that differ. Apply deploy/kubernetes/access yourself, or use another.'
  fi
}

become_service_account() {
  export WARMBOX_DRIVER=kubernetes WARMBOX_KUBECONFIG=$folder/warmbox.yaml WARMBOX_KUBERNETES_NAMESPACE=warmbox-sandboxes
  grant_access
  wait_for admin get serviceaccount default -n warmbox-sandboxes
  admin config view --minify --flatten -o json | TOKEN=$(admin create token warmbox -n warmbox --duration 2h) node -p '
    const config = JSON.parse(fs.readFileSync(0));
    config.users[0].user = { token: process.env.TOKEN };
    JSON.stringify(config)' >"$WARMBOX_KUBECONFIG"
}

[ -n "${WARMBOX_TEST_KUBECONFIG:-}" ] || start_cluster
become_service_account
"${enter[@]}" "$@"
