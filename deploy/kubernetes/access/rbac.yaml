apiVersion: v1
kind: ServiceAccount
metadata:
  name: warmbox
  namespace: warmbox
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: warmbox
  namespace: warmbox-sandboxes
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, watch, patch, delete]
  # Over a WebSocket, an exec is a get. Newer API servers ask for create as well.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [create, get, list, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: warmbox
  namespace: warmbox-sandboxes
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: warmbox
subjects:
  - kind: ServiceAccount
    name: warmbox
    namespace: warmbox
