apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -watch
resources:
  - ../base
  - deployment.yaml
images:
  # No image is published: build deploy/Dockerfile, push it, and name it here.
  - name: kubectl-nrt-gc
    newName: registry.invalid/kubectl-nrt-gc
    newTag: 0.2.0
# Only watch follows Nodes, and its earlier releases get single objects by name.
patches:
  - target: {group: rbac.authorization.k8s.io, version: v1, kind: ClusterRole, name: nrt-gc}
    patch: |
      - {op: add, path: /rules/0/verbs/-, value: watch}
      - {op: add, path: /rules/1/verbs/-, value: get}
  - target: {group: rbac.authorization.k8s.io, version: v1, kind: Role, name: nrt-gc}
    patch: |
      - {op: add, path: /rules/0/verbs/-, value: get}
