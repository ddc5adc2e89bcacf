apiVersion: v1
kind: ServiceAccount
metadata:
  name: nrt-gc
  namespace: nrt-gc
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nrt-gc
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list]
  - apiGroups: [topology.node.k8s.io]
    resources: [noderesourcetopologies]
    verbs: [list, delete]
  - apiGroups: [nfd.k8s-sigs.io]
    resources: [nodefeatures]
    verbs: [list, delete]
  # For heartbeats. The Role below is not enough, because an overlay's `namespace:` moves it out of kube-node-lease.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nrt-gc
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: nrt-gc
subjects:
  - kind: ServiceAccount
    name: nrt-gc
    namespace: nrt-gc
---
# To collect Leases too, add "delete" here and "lease" to --kinds. Do not if an overlay sets `namespace:`, since the
# Leases there are locks: bind a Role in kube-node-lease from outside the overlay instead.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nrt-gc
  namespace: kube-node-lease
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nrt-gc
  namespace: kube-node-lease
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: nrt-gc
subjects:
  - kind: ServiceAccount
    name: nrt-gc
    namespace: nrt-gc
