apiVersion: v1
kind: Namespace
metadata:
  name: nrt-gc
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
