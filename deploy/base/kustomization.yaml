# Shared by ../watch and ../cronjob, each of which gets its own copy of the account and roles.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - rbac.yaml
