apiVersion: apps/v1
kind: Deployment
metadata:
  name: nrt-gc
  namespace: nrt-gc
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: nrt-gc
      app.kubernetes.io/component: watch
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nrt-gc
        app.kubernetes.io/component: watch
    spec:
      serviceAccountName: nrt-gc
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: nrt-gc
          image: kubectl-nrt-gc
          args: [watch, --yes, "--kinds=nrt,nodefeature", --port=8080, "--address=::"]
          ports:
            - name: http
              containerPort: 8080
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
          resources:
            requests:
              cpu: 10m
              memory: 32Mi
            limits:
              cpu: 500m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
