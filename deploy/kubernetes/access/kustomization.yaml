# Namespaces and permissions alone: all that a warmbox outside the cluster needs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespaces.yaml
  - rbac.yaml
  - pod-policy.yaml
