# What `inspect` says of other projects. effects.rs describes the fields. Each comment names the source of its entry.

nodeFinalizers:
  # topolvm/topolvm internal/controller/node_controller.go
  - names: [topolvm.io/node, topolvm.cybozu.com/node]
    effect: deletes the TopoLVM claims and LogicalVolumes of this node, unless TopoLVM is set to skip that

  # kubernetes-sigs/karpenter pkg/controllers/node/termination/controller.go
  - names: [karpenter.sh/termination]
    effect: drains the Node, deletes its NodeClaim and terminates the machine

  # k3s-io/k3s pkg/etcd/member_controller.go
  - names: [wrangler.cattle.io/managed-etcd-controller]
    effect: removes the node's etcd member, if it has one
    removesEtcdMember: true

  # k3s-io/k3s pkg/node/controller.go
  - names: [wrangler.cattle.io/node]
    effect: takes the node out of CoreDNS's hosts

leftovers:
  # k3s-io/k3s pkg/nodepassword/nodepassword.go
  - resource: secrets
    endings: [.node-password.k3s, .node-password.rke2]
    effect: a machine of this name cannot join while this Secret exists, unless it still has the old password
