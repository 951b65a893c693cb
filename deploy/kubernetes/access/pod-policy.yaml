# Without this, the right to create pods would be the right to take over a node.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: warmbox-sandboxes
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
  variables:
    - name: containers
      expression: object.spec.containers + object.spec.?initContainers.orValue([])
  validations:
    - message: A sandbox shares none of its node's namespaces or ports.
      expression: >-
        !object.spec.?hostNetwork.orValue(false) && !object.spec.?hostPID.orValue(false) &&
        !object.spec.?hostIPC.orValue(false) && variables.containers.all(c, !has(c.ports))
    - message: A sandbox mounts only its claim and empty folders.
      expression: object.spec.?volumes.orValue([]).all(v, has(v.emptyDir) || has(v.persistentVolumeClaim))
    - message: A sandbox keeps the runtime's seccomp, AppArmor and SELinux defaults, and is not privileged.
      expression: >-
        object.spec.?securityContext.?seccompProfile.?type.orValue('') == 'RuntimeDefault' &&
        !object.spec.?securityContext.?appArmorProfile.hasValue() &&
        !object.spec.?securityContext.?seLinuxOptions.hasValue() &&
        !object.metadata.?annotations.orValue({}).exists(key, key.contains('apparmor')) &&
        variables.containers.all(c, has(c.securityContext) && !c.securityContext.?privileged.orValue(false) &&
          !has(c.securityContext.seccompProfile) && !has(c.securityContext.appArmorProfile) &&
          !has(c.securityContext.seLinuxOptions) && !has(c.securityContext.procMount))
    - message: A sandbox gets only the capabilities that package managers need, and its first container NET_ADMIN.
      expression: >-
        variables.containers.all(c, c.?securityContext.?capabilities.?add.orValue([]).all(name,
          name in ['CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'SETGID', 'SETUID', 'NET_BIND_SERVICE'] ||
          (name == 'NET_ADMIN' && c.name == 'isolate')))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: warmbox-sandboxes
spec:
  policyName: warmbox-sandboxes
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: warmbox-sandboxes
