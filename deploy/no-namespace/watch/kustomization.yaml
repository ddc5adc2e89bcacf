# The base for an overlay that sets `namespace:`. It has no Namespace, so `kubectl delete -k` cannot remove yours.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../watch
patches:
  - patch: |
      $patch: delete
      apiVersion: v1
      kind: Namespace
      metadata:
        name: nrt-gc
