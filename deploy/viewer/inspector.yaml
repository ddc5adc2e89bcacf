# What `inspect` reads besides the viewer's kinds. It is a role of its own, because a Pod's spec can hold credentials.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nrt-gc-inspector
rules:
  - apiGroups: [""]
    resources: [events, persistentvolumeclaims, persistentvolumes, pods]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [csistoragecapacities]
    verbs: [list]
  - apiGroups: [apps]
    resources: [replicasets, statefulsets]
    verbs: [list]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims]
    verbs: [list]
  # These say on which nodes a storage vendor keeps a volume's data.
  - apiGroups: [local.openebs.io]
    resources: [lvmvolumes]
    verbs: [list]
  - apiGroups: [longhorn.io]
    resources: [replicas]
    verbs: [list]
  - apiGroups: [topolvm.io]
    resources: [logicalvolumes]
    verbs: [list]
  - apiGroups: [zfs.openebs.io]
    resources: [zfsvolumes]
    verbs: [list]
