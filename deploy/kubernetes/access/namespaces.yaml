apiVersion: v1
kind: Namespace
metadata:
  name: warmbox
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# Apart from the server's, because whoever may create pods in a namespace can read its secrets.
apiVersion: v1
kind: Namespace
metadata:
  name: warmbox-sandboxes
  labels:
    # "baseline" forbids the NET_ADMIN that cuts a pod's network off. pod-policy.yaml takes its place.
    pod-security.kubernetes.io/enforce: privileged
---
# A second wall, where the cluster enforces it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: no-network
  namespace: warmbox-sandboxes
spec:
  podSelector:
    matchExpressions:
      - { key: warmbox.sandbox, operator: Exists }
  policyTypes: [Ingress, Egress]
