apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -prune
resources:
  - ../base
  - cronjob.yaml
images:
  # No image is published: build deploy/Dockerfile, push it, and name it here.
  - name: kubectl-nrt-gc
    newName: registry.invalid/kubectl-nrt-gc
    newTag: 0.2.0
