# What `inspect` reads besides the viewer's kinds. It is a role of its own, because a Pod's spec can hold credentials.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nrt-gc-inspector
rules:
  - apiGroups: [""]
    resources: [persistentvolumeclaims, persistentvolumes, pods]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [csistoragecapacities]
    verbs: [list]
