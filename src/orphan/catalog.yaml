# Every built-in kind. catalog.rs describes the fields. After a change: UPDATE_GENERATED=1 cargo test generated

# The three of `--kinds all`. The first is the default.

- resource: noderesourcetopologies.topology.node.k8s.io
  kind: NodeResourceTopology
  node: name
  policy: collect
  alias: nrt
  inAll: true
  upstream: kubernetes-sigs/node-feature-discovery pkg/nfd-gc/nfd-gc.go

- resource: nodefeatures.nfd.k8s-sigs.io
  kind: NodeFeature
  node: label:nfd.node.kubernetes.io/node-name
  policy: collect
  inAll: true
  upstream: kubernetes-sigs/node-feature-discovery pkg/nfd-gc/nfd-gc.go

- resource: leases.coordination.k8s.io
  kind: Lease
  node: name
  policy: collect
  inAll: true
  onlyNamespace: kube-node-lease
  # k0s keeps its controllers' Leases and its leader locks in that namespace too.
  notPerNode: {at: [spec, holderIdentity], is: otherThanItsName}
  upstream: kubernetes/kubernetes pkg/kubelet/kubelet.go

# State that an agent writes again.

- resource: csinodes.storage.k8s.io
  kind: CSINode
  node: name
  policy: collect
  upstream: kubernetes/kubernetes pkg/volume/csi/nodeinfomanager/nodeinfomanager.go

- resource: resourceslices.resource.k8s.io
  kind: ResourceSlice
  node: field:spec.nodeName
  policy: collect
  notPerNode: {at: [spec, nodeName], is: missing}
  upstream: kubernetes/dynamic-resource-allocation resourceslice/resourceslicecontroller.go

- resource: osreleasefiles.hostdata.kubescape.cloud
  kind: OsReleaseFile
  node: name
  policy: collect
  upstream: kubescape/node-agent pkg/hostsensormanager/crd_client.go

- resource: kernelversions.hostdata.kubescape.cloud
  kind: KernelVersion
  node: name
  policy: collect
  upstream: kubescape/node-agent pkg/hostsensormanager/crd_client.go

- resource: linuxsecurityhardeningstatuses.hostdata.kubescape.cloud
  kind: LinuxSecurityHardeningStatus
  node: name
  policy: collect
  upstream: kubescape/node-agent pkg/hostsensormanager/crd_client.go

- resource: openportslists.hostdata.kubescape.cloud
  kind: OpenPortsList
  node: name
  policy: collect
  upstream: kubescape/node-agent pkg/hostsensormanager/crd_client.go

- resource: linuxkernelvariables.hostdata.kubescape.cloud
  kind: LinuxKernelVariables
  node: name
  policy: collect
  upstream: kubescape/node-agent pkg/hostsensormanager/crd_client.go

- resource: kubeletinfos.hostdata.kubescape.cloud
  kind: KubeletInfo
  node: name
  policy: collect
  upstream: kubescape/node-agent pkg/hostsensormanager/crd_client.go

- resource: kubeproxyinfos.hostdata.kubescape.cloud
  kind: KubeProxyInfo
  node: name
  policy: collect
  upstream: kubescape/node-agent pkg/hostsensormanager/crd_client.go

- resource: controlplaneinfos.hostdata.kubescape.cloud
  kind: ControlPlaneInfo
  node: name
  policy: collect
  upstream: kubescape/node-agent pkg/hostsensormanager/crd_client.go

- resource: cloudproviderinfos.hostdata.kubescape.cloud
  kind: CloudProviderInfo
  node: name
  policy: collect
  upstream: kubescape/node-agent pkg/hostsensormanager/crd_client.go

- resource: cniinfos.hostdata.kubescape.cloud
  kind: CNIInfo
  node: name
  policy: collect
  upstream: kubescape/node-agent pkg/hostsensormanager/crd_client.go

- resource: nodenetworkstates.nmstate.io
  kind: NodeNetworkState
  node: name
  policy: collect
  upstream: nmstate/kubernetes-nmstate pkg/client/client.go

- resource: nodenetworkconfigurationenactments.nmstate.io
  kind: NodeNetworkConfigurationEnactment
  node: label:nmstate.io/node
  policy: collect
  upstream: nmstate/kubernetes-nmstate api/v1beta1/nodenetworkconfigurationenactment_types.go

- resource: servicel2statuses.metallb.io
  kind: ServiceL2Status
  node: label:metallb.io/node
  policy: collect
  upstream: metallb/metallb internal/k8s/controllers/layer2_status_controller.go

- resource: servicebgpstatuses.metallb.io
  kind: ServiceBGPStatus
  node: label:metallb.io/node
  policy: collect
  upstream: metallb/metallb internal/k8s/controllers/bgp_status_controller.go

- resource: frrnodestates.frrk8s.metallb.io
  kind: FRRNodeState
  node: name
  policy: collect
  upstream: metallb/frr-k8s internal/controller/frrstate_controller.go

- resource: nodemetrics.slo.koordinator.sh
  kind: NodeMetric
  node: name
  policy: collect
  upstream: koordinator-sh/koordinator pkg/slo-controller/nodemetric/nodemetric_controller.go

- resource: nodeslos.slo.koordinator.sh
  kind: NodeSLO
  node: name
  policy: collect
  upstream: koordinator-sh/koordinator pkg/slo-controller/nodeslo/nodeslo_controller.go

- resource: numatopologies.nodeinfo.volcano.sh
  kind: Numatopology
  node: name
  policy: collect
  upstream: volcano-sh/resource-exporter pkg/numatopo/update.go

- resource: customnoderesources.node.katalyst.kubewharf.io
  kind: CustomNodeResource
  node: name
  policy: collect
  upstream: kubewharf/katalyst-core pkg/controller/lifecycle/cnr.go

- resource: lvmnodes.local.openebs.io
  kind: LVMNode
  node: name
  policy: collect
  upstream: openebs/lvm-localpv pkg/mgmt/lvmnode/start.go

- resource: csinodetopologies.cns.vmware.com
  kind: CSINodeTopology
  node: name
  policy: collect
  upstream: kubernetes-sigs/vsphere-csi-driver pkg/csi/service/common/commonco/k8sorchestrator/topology.go

- resource: profiles.tuned.openshift.io
  kind: Profile
  node: name
  policy: collect
  namesake: profiles.kubeflow.org
  upstream: openshift/cluster-node-tuning-operator pkg/operator/controller.go

- resource: machineconfignodes.machineconfiguration.openshift.io
  kind: MachineConfigNode
  node: name
  policy: collect
  upstream: openshift/machine-config-operator pkg/operator/sync.go

- resource: nodemodulesconfigs.kmm.sigs.x-k8s.io
  kind: NodeModulesConfig
  node: name
  policy: collect
  upstream: kubernetes-sigs/kernel-module-management internal/controllers/nmc_reconciler.go

- resource: nicdevices.configuration.net.nvidia.com
  kind: NicDevice
  node: field:status.node
  policy: collect
  upstream: Mellanox/nic-configuration-operator internal/controller/devicediscovery_controller.go

- resource: clusterinfraassessmentreports.aquasecurity.github.io
  kind: ClusterInfraAssessmentReport
  node: label:trivy-operator.resource.name
  policy: collect
  notPerNode: {at: [metadata, labels, trivy-operator.resource.kind], is: {otherThan: Node}}
  upstream: aquasecurity/trivy-operator pkg/kube/object.go

# A delete has lasting effects.

- resource: devices.scheduling.koordinator.sh
  kind: Device
  node: name
  policy: report
  risk: koordlet writes its own again, but not one that another reporter or a person wrote
  upstream: koordinator-sh/koordinator pkg/koordlet/statesinformer/impl/states_device_linux.go

- resource: volumeattachments.storage.k8s.io
  kind: VolumeAttachment
  node: field:spec.nodeName
  policy: report
  risk: a delete detaches the volume from a machine that may still be writing
  upstream: kubernetes-csi/external-attacher pkg/controller/csi_handler.go

- resource: ciliumnodes.cilium.io
  kind: CiliumNode
  node: name
  policy: report
  risk: it holds the node's Pod CIDRs and IP pool
  protected: {at: [metadata, annotations, cilium.io/do-not-gc], is: {equalTo: "true"}}
  upstream: cilium/cilium operator/watchers/cilium_node_gc.go

- resource: blockaffinities.crd.projectcalico.org
  kind: BlockAffinity
  node: field:spec.node
  policy: report
  risk: a delete skips Calico's release of the address block
  notPerNode: {at: [spec, type], is: {equalTo: virtual}}
  upstream: projectcalico/calico libcalico-go/lib/ipam/ipam.go

- resource: blockaffinities.projectcalico.org
  kind: BlockAffinity
  node: field:spec.node
  policy: report
  risk: a delete skips Calico's release of the address block
  notPerNode: {at: [spec, type], is: {equalTo: virtual}}
  upstream: projectcalico/calico libcalico-go/lib/ipam/ipam.go

- resource: caliconodestatuses.crd.projectcalico.org
  kind: CalicoNodeStatus
  node: field:spec.node
  policy: report
  risk: a user created it, and nothing creates it again
  upstream: projectcalico/calico node/pkg/status/reporter.go

- resource: caliconodestatuses.projectcalico.org
  kind: CalicoNodeStatus
  node: field:spec.node
  policy: report
  risk: a user created it, and nothing creates it again
  upstream: projectcalico/calico node/pkg/status/reporter.go

- resource: cninodes.vpcresources.k8s.aws
  kind: CNINode
  node: name
  policy: report
  risk: its finalizer deletes the instance's leftover EC2 network interfaces
  upstream: aws/amazon-vpc-resource-controller-k8s controllers/crds/cninode_controller.go

- resource: nodenetworkconfigs.acn.azure.com
  kind: NodeNetworkConfig
  node: name
  policy: report
  risk: it records the node's network containers and Pod IPs
  upstream: Azure/azure-container-networking cns/kubecontroller/nodenetworkconfig/reconciler.go

- resource: sriovnetworknodestates.sriovnetwork.openshift.io
  kind: SriovNetworkNodeState
  node: name
  policy: report
  risk: a new one starts without its interface settings
  protected: {at: [metadata, annotations, sriovnetwork.openshift.io/keep-state-until], is: stillToCome}
  upstream: k8snetworkplumbingwg/sriov-network-operator controllers/sriovnetworknodepolicy_controller.go

- resource: nodes.longhorn.io
  kind: Node
  node: name
  policy: report
  risk: it holds the node's Longhorn disks, tags and scheduling settings
  namesake: nodes
  upstream: longhorn/longhorn-manager controller/kubernetes_node_controller.go

- resource: tridentnodes.trident.netapp.io
  kind: TridentNode
  node: name
  policy: report
  risk: Trident needs it to withdraw the node's access to storage
  upstream: NetApp/trident core/orchestrator_core.go

- resource: securityprofilenodestatuses.security-profiles-operator.x-k8s.io
  kind: SecurityProfileNodeStatus
  node: label:spo.x-k8s.io/node-name
  policy: report
  risk: without it the profile may keep this node's finalizer for ever
  upstream: kubernetes-sigs/security-profiles-operator internal/pkg/manager/nodestatus/nodestatus.go

# A rule on one of these marks what is in use.

- resource: nodeclaims.karpenter.sh
  kind: NodeClaim
  node: field:status.nodeName
  policy: guarded
  risk: a server that is still booting has no Node yet, and a delete terminates it
  upstream: kubernetes-sigs/karpenter pkg/controllers/nodeclaim/lifecycle/controller.go

- resource: machines.cluster.x-k8s.io
  kind: Machine
  node: field:status.nodeRef.name
  policy: guarded
  risk: a server that is booting, or belongs to another cluster, has no Node here, and a delete terminates it
  upstream: kubernetes-sigs/cluster-api api/v1beta1/machine_types.go

- resource: machines.machine.openshift.io
  kind: Machine
  node: field:status.nodeRef.name
  policy: guarded
  risk: a server that is booting, or belongs to another cluster, has no Node here, and a delete terminates it
  upstream: openshift/api machine/v1beta1/types_machine.go

- resource: zfsvolumes.zfs.openebs.io
  kind: ZFSVolume
  node: field:spec.ownerNodeID
  policy: guarded
  risk: its disks may have moved to another Node, and a delete destroys the dataset
  upstream: openebs/zfs-localpv pkg/apis/openebs.io/zfs/v1/zfsvolume.go

- resource: antreaagentinfos.crd.antrea.io
  kind: AntreaAgentInfo
  node: name
  policy: guarded
  risk: that of a live ExternalNode rightly has no Node
  upstream: antrea-io/antrea pkg/monitor/controller.go

- resource: ips.kubeovn.io
  kind: IP
  node: field:spec.nodeName
  policy: guarded
  risk: a StatefulSet's or a VM's address rightly outlives its Node, and a delete frees it
  upstream: kubeovn/kube-ovn pkg/controller/ip.go
