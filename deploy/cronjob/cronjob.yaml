apiVersion: batch/v1
kind: CronJob
metadata:
  name: nrt-gc
  namespace: nrt-gc
spec:
  schedule: "17 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      activeDeadlineSeconds: 1800
      template:
        metadata:
          labels:
            app.kubernetes.io/name: nrt-gc
            app.kubernetes.io/component: prune
        spec:
          serviceAccountName: nrt-gc
          restartPolicy: Never
          nodeSelector:
            kubernetes.io/os: linux
          securityContext:
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          containers:
            - name: nrt-gc
              image: kubectl-nrt-gc
              args: [prune, --yes, "--kinds=nrt,nodefeature"]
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
