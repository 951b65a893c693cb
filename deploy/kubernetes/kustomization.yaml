apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - access
  - server.yaml
images:
  - name: warmbox-server
    newName: registry.example.com/warmbox-server
    newTag: 0.1.0
configMapGenerator:
  - name: warmbox
    namespace: warmbox
    literals:
      - PUBLIC_URL=https://warmbox.example.com
      - WARMBOX_DRIVER=kubernetes
      - WARMBOX_KUBERNETES_NAMESPACE=warmbox-sandboxes
      - WARMBOX_IMAGE=registry.example.com/warmbox-sandbox:0.1.0
      - WARMBOX_RUNTIME_IMAGE=registry.example.com/warmbox-pod-runtime:0.1.0
      - WARMBOX_MAX_AWAKE=1000
