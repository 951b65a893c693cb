#!/bin/bash
# kubernetes-node.sh FOLDER TOOLS  A one-node cluster, for with-kubernetes.sh to run in a jail. It ends when any
# of its parts does. Its network, a plain bridge, enforces no NetworkPolicy. Services have addresses but no names.
set -euo pipefail
folder=$1 tools=$2 address=10.200.0.1
here=$(dirname "$(realpath "$0")")
cd "$folder"
findmnt -no OPTIONS /proc/sys | grep -q '^ro' || { echo "kubelet would change this machine's settings: use jail.sh." >&2 && exit 1; }

# A node's address may not be loopback.
ip link add node0 type bridge
ip addr add $address/24 dev node0
ip link set node0 up
ip route add 10.96.0.0/24 dev node0

mkdir -p cni
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=admin/O=system:masters \
  -addext "subjectAltName=IP:127.0.0.1,IP:$address,IP:10.96.0.1" -keyout tls.key -out tls.crt 2>/dev/null
cat >admin.yaml <<YAML
apiVersion: v1
kind: Config
current-context: test
clusters: [{ name: test, cluster: { server: 'https://127.0.0.1:6443', certificate-authority: $folder/tls.crt } }]
users: [{ name: admin, user: { client-certificate: $folder/tls.crt, client-key: $folder/tls.key } }]
contexts: [{ name: test, context: { cluster: test, user: admin } }]
YAML
cat >containerd.toml <<TOML
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:test"
restrict_oom_score_adj = true
cni = { bin_dir = "$tools/usr/lib/cni", conf_dir = "$folder/cni" }
TOML
cat >cni/bridge.conflist <<JSON
{ "cniVersion": "1.0.0", "name": "test", "plugins": [{ "type": "bridge", "bridge": "cni0", "isGateway": true, "hairpinMode": true,
  "ipam": { "type": "host-local", "ranges": [[{ "subnet": "10.244.0.0/22" }]], "routes": [{ "dst": "0.0.0.0/0" }] } }] }
JSON
cat >kubelet.yaml <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
featureGates: { KubeletInUserNamespace: true } # Tolerates the read-only /proc/sys.
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupDriver: cgroupfs
failCgroupV1: false
failSwapOn: false
makeIPTablesUtilChains: false
oomScoreAdj: 0
maxOpenFiles: $(ulimit -Hn)
podPidsLimit: 512
address: $address
authentication: { x509: { clientCAFile: $folder/tls.crt } }
volumePluginDir: $folder/flex
resolvConf: ''
imageGCHighThresholdPercent: 100 # The images cannot be pulled again.
evictionHard: { memory.available: 100Mi, nodefs.available: 0%, imagefs.available: 0% }
YAML

etcd --data-dir etcd --unsafe-no-fsync >etcd.log 2>&1 &
containerd --config containerd.toml >containerd.log 2>&1 &
kube-apiserver --etcd-servers=http://127.0.0.1:2379 --advertise-address=$address \
  --tls-cert-file=tls.crt --tls-private-key-file=tls.key --client-ca-file=tls.crt --authorization-mode=RBAC \
  --kubelet-client-certificate=tls.crt --kubelet-client-key=tls.key --kubelet-preferred-address-types=InternalIP \
  --service-cluster-ip-range=10.96.0.0/24 --service-account-issuer=https://cluster.invalid \
  --service-account-key-file=tls.crt --service-account-signing-key-file=tls.key >apiserver.log 2>&1 &

until [ -S /run/containerd/containerd.sock ]; do sleep 0.1; done
ctr --namespace k8s.io images import images.tar
rm images.tar
until kubectl --kubeconfig admin.yaml get --raw /readyz >/dev/null 2>&1; do sleep 0.3; done

shared=(--kubeconfig=admin.yaml --leader-elect=false --secure-port=0)
kube-controller-manager "${shared[@]}" --kube-api-qps=200 --kube-api-burst=400 --root-ca-file=tls.crt \
  --service-account-private-key-file=tls.key --flex-volume-plugin-dir="$folder/flex" >controllers.log 2>&1 &
kube-scheduler "${shared[@]}" >scheduler.log 2>&1 &
kubelet --config=kubelet.yaml --kubeconfig=admin.yaml --node-ip=$address >kubelet.log 2>&1 &
(
  . "$here/use-iptables.sh" "$tools"
  # The zeros keep it from kernel settings that are the whole machine's.
  exec kube-proxy --kubeconfig=admin.yaml --masquerade-all --oom-score-adj=0 --conntrack-max-per-core=0 \
    --conntrack-tcp-timeout-established=0 --conntrack-tcp-timeout-close-wait=0
) >proxy.log 2>&1 &

# In place of a provisioner, folders that are each used once.
for number in $(seq 300); do
  echo "---
{ apiVersion: v1, kind: PersistentVolume, metadata: { name: folder-$number }, spec: { capacity: { storage: 5Gi },
  accessModes: [ReadWriteOnce], hostPath: { path: /var/lib/volumes/$number, type: DirectoryOrCreate } } }"
done | kubectl --kubeconfig admin.yaml create --validate=false -f - >/dev/null
touch started
wait -n
