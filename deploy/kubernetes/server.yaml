apiVersion: apps/v1
kind: Deployment
metadata:
  name: warmbox
  namespace: warmbox
spec:
  replicas: 3
  selector:
    matchLabels: { app: warmbox }
  template:
    metadata:
      labels: { app: warmbox }
    spec:
      serviceAccountName: warmbox
      # Else the Service would add WARMBOX_PORT and its like to the environment.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app: warmbox }
      containers:
        - name: server
          image: warmbox-server
          args:
            - serve
            - --host=0.0.0.0
            - --advertise-url=http://$(POD_IP):7070
            - --public-url=$(PUBLIC_URL)
            - --allow-host=warmbox.warmbox
            - --allow-host=warmbox.warmbox.svc
            - --allow-host=warmbox.warmbox.svc.cluster.local
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: { fieldPath: status.podIP }
          envFrom:
            - configMapRef: { name: warmbox }
            - secretRef: { name: warmbox }
          ports:
            - { name: http, containerPort: 7070 }
          readinessProbe:
            httpGet: { path: /health, port: http }
            periodSeconds: 3
          # Not /health, which also fails while the database is away.
          livenessProbe:
            httpGet: { path: /, port: http }
            initialDelaySeconds: 30
            timeoutSeconds: 10
          # Nodes go on sending it new connections for a moment after it is told to stop.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: data, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: warmbox
  namespace: warmbox
spec:
  selector: { app: warmbox }
  # An MCP session lives in the replica that opened it.
  sessionAffinity: ClientIP
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: warmbox
  namespace: warmbox
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: warmbox }
