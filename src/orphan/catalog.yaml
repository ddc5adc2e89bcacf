# Every built-in kind. catalog.rs describes the fields. After a change: UPDATE_GENERATED=1 cargo test generated

# The three of `--kinds all`. The first is the default.

- resource: noderesourcetopologies.topology.node.k8s.io
  kind: NodeResourceTopology
  shortNames: [node-res-topo]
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
  shortNames: [linuxkernelvariable]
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
  shortNames: [nns]
  node: name
  policy: collect
  upstream: nmstate/kubernetes-nmstate pkg/client/client.go

- resource: nodenetworkconfigurationenactments.nmstate.io
  kind: NodeNetworkConfigurationEnactment
  shortNames: [nnce]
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
  shortNames: [numatopo]
  node: name
  policy: collect
  upstream: volcano-sh/resource-exporter pkg/numatopo/update.go

- resource: customnoderesources.node.katalyst.kubewharf.io
  kind: CustomNodeResource
  shortNames: [kcnr]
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
  shortNames: [nmc]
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
  shortNames: [clusterinfraassessment]
  node: label:trivy-operator.resource.name
  longNameIsAnnotation: true
  policy: collect
  notPerNode: {at: [metadata, labels, trivy-operator.resource.kind], is: {otherThan: Node}}
  upstream: aquasecurity/trivy-operator pkg/kube/object.go

- resource: nodeptpdevices.ptp.openshift.io
  kind: NodePtpDevice
  node: name
  policy: collect
  upstream: openshift/ptp-operator controllers/ptpoperatorconfig_controller.go

- resource: powernodes.power.intel.com
  kind: PowerNode
  node: name
  policy: collect
  upstream: intel/kubernetes-power-manager controllers/powerconfig_controller.go

- resource: bgpsessionstates.frrk8s.metallb.io
  kind: BGPSessionState
  node: label:frrk8s.metallb.io/node
  policy: collect
  upstream: metallb/frr-k8s cmd/status/controller/bgpsessionstate_controller.go

- resource: configurationstates.metallb.io
  kind: ConfigurationState
  node: label:metallb.io/node-name
  policy: collect
  notPerNode: {at: [metadata, labels, metallb.io/component-type], is: {otherThan: speaker}}
  upstream: metallb/metallb internal/k8s/k8s.go

# A delete has lasting effects.

- resource: devices.scheduling.koordinator.sh
  kind: Device
  node: name
  policy: report
  risk: nothing writes the object again unless koordlet wrote it
  upstream: koordinator-sh/koordinator pkg/koordlet/statesinformer/impl/states_device_linux.go

- resource: volumeattachments.storage.k8s.io
  kind: VolumeAttachment
  node: field:spec.nodeName
  policy: report
  risk: a delete detaches the volume from a machine that may still be writing
  upstream: kubernetes-csi/external-attacher pkg/controller/csi_handler.go

- resource: ciliumnodes.cilium.io
  kind: CiliumNode
  shortNames: [cn, ciliumn]
  node: name
  policy: report
  risk: the object holds the node's Pod CIDRs and IP pool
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
  shortNames: [affinity, affinities]
  node: field:spec.node
  policy: report
  risk: a delete skips Calico's release of the address block
  notPerNode: {at: [spec, type], is: {equalTo: virtual}}
  upstream: projectcalico/calico libcalico-go/lib/ipam/ipam.go

- resource: caliconodestatuses.crd.projectcalico.org
  kind: CalicoNodeStatus
  node: field:spec.node
  policy: report
  risk: a user created the object, and nothing creates it again
  upstream: projectcalico/calico node/pkg/status/reporter.go

- resource: caliconodestatuses.projectcalico.org
  kind: CalicoNodeStatus
  node: field:spec.node
  policy: report
  risk: a user created the object, and nothing creates it again
  upstream: projectcalico/calico node/pkg/status/reporter.go

- resource: cninodes.vpcresources.k8s.aws
  kind: CNINode
  shortNames: [cnd]
  node: name
  policy: report
  risk: the object's finalizer deletes the instance's leftover EC2 network interfaces
  upstream: aws/amazon-vpc-resource-controller-k8s controllers/crds/cninode_controller.go

- resource: nodenetworkconfigs.acn.azure.com
  kind: NodeNetworkConfig
  shortNames: [nnc]
  node: name
  policy: report
  risk: the object records the node's network containers and Pod IPs
  upstream: Azure/azure-container-networking cns/kubecontroller/nodenetworkconfig/reconciler.go

- resource: sriovnetworknodestates.sriovnetwork.openshift.io
  kind: SriovNetworkNodeState
  node: name
  policy: report
  risk: a new object would start without the node's interface settings
  protected: {at: [metadata, annotations, sriovnetwork.openshift.io/keep-state-until], is: stillToCome}
  upstream: k8snetworkplumbingwg/sriov-network-operator controllers/sriovnetworknodepolicy_controller.go

- resource: nodes.longhorn.io
  kind: Node
  shortNames: [lhn]
  node: name
  policy: report
  risk: the object holds the node's Longhorn disks, tags and scheduling settings
  namesake: nodes
  upstream: longhorn/longhorn-manager controller/kubernetes_node_controller.go

- resource: tridentnodes.trident.netapp.io
  kind: TridentNode
  shortNames: [tnode]
  node: name
  policy: report
  risk: Trident needs the object to withdraw the node's access to storage
  upstream: NetApp/trident core/orchestrator_core.go

- resource: securityprofilenodestatuses.security-profiles-operator.x-k8s.io
  kind: SecurityProfileNodeStatus
  shortNames: [spns]
  node: label:spo.x-k8s.io/node-name
  policy: report
  risk: without the object, the profile may keep this node's finalizer for ever
  upstream: kubernetes-sigs/security-profiles-operator internal/pkg/manager/nodestatus/nodestatus.go

- resource: linstorsatellites.piraeus.io
  kind: LinstorSatellite
  node: name
  policy: report
  risk: the object's finalizer may evacuate the node's volumes, or drop them from LINSTOR
  upstream: piraeusdatastore/piraeus-operator internal/controller/linstorsatellite_controller.go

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
  risk: the volume's disks may have moved to another Node, and a delete destroys the dataset
  volumeHandle: [metadata, name]
  upstream: openebs/zfs-localpv pkg/apis/openebs.io/zfs/v1/zfsvolume.go

- resource: antreaagentinfos.crd.antrea.io
  kind: AntreaAgentInfo
  node: name
  policy: guarded
  risk: the object of a live ExternalNode rightly has no Node
  upstream: antrea-io/antrea pkg/monitor/controller.go

- resource: ips.kubeovn.io
  kind: IP
  node: field:spec.nodeName
  policy: guarded
  risk: a StatefulSet's or a VM's address rightly outlives its Node, and a delete frees it
  upstream: kubeovn/kube-ovn pkg/controller/ip.go

- resource: machines.cluster.k8s.io
  kind: Machine
  node: field:status.nodeRef.name
  policy: guarded
  risk: a server that is still booting has no Node yet, and a delete terminates it
  upstream: kubermatic/machine-controller pkg/controller/machine/controller.go

- resource: machines.machine.sapcloud.io
  kind: Machine
  node: label:node
  policy: guarded
  risk: a server that is booting, or belongs to another cluster, has no Node here, and a delete terminates it
  upstream: gardener/machine-controller-manager pkg/util/provider/machinecontroller/machine.go

- resource: baremetalhosts.metal3.io
  kind: BareMetalHost
  node: name
  policy: guarded
  risk: a host that is spare, or named otherwise than its Node, looks orphaned, and a delete deprovisions it
  upstream: metal3-io/baremetal-operator apis/metal3.io/v1alpha1/baremetalhost_types.go

- resource: nodes.management.cattle.io
  kind: Node
  node: label:management.cattle.io/nodename
  policy: guarded
  risk: the object may stand for another cluster's Node, and a delete removes that Node
  upstream: rancher/rancher pkg/controllers/managementuser/nodesyncer/nodessyncer.go

- resource: etcdmembers.etcd.k0sproject.io
  kind: EtcdMember
  node: name
  policy: guarded
  risk: the object of a live controller without a kubelet rightly has no Node
  upstream: k0sproject/k0s pkg/component/controller/etcd_member_reconciler.go

- resource: controlnodes.autopilot.k0sproject.io
  kind: ControlNode
  node: name
  policy: guarded
  risk: the object of a live controller without a kubelet rightly has no Node
  upstream: k0sproject/k0s pkg/autopilot/controller/setup.go

- resource: lvmvolumes.local.openebs.io
  kind: LVMVolume
  node: field:spec.ownerNodeID
  policy: guarded
  risk: the data outlives its Node, and a delete destroys the volume when the node returns
  volumeHandle: [metadata, name]
  upstream: openebs/lvm-localpv pkg/mgmt/volume/volume.go

- resource: logicalvolumes.topolvm.io
  kind: LogicalVolume
  node: field:spec.nodeName
  policy: guarded
  risk: the data outlives its Node, and a delete destroys the volume when the node returns
  volumeHandle: [status, volumeID]
  upstream: topolvm/topolvm internal/controller/logicalvolume_controller.go

- resource: directpvvolumes.directpv.min.io
  kind: DirectPVVolume
  node: label:directpv.min.io/node
  policy: guarded
  risk: the object stands for data on a drive, which outlives its Node
  upstream: minio/directpv pkg/apis/directpv.min.io/v1beta1/volume.go

- resource: directpvdrives.directpv.min.io
  kind: DirectPVDrive
  node: label:directpv.min.io/node
  policy: guarded
  risk: the object records a drive and its volumes, which outlive their Node
  upstream: minio/directpv pkg/apis/directpv.min.io/v1beta1/drive.go

- resource: volumes.longhorn.io
  kind: Volume
  node: field:spec.nodeID
  policy: guarded
  risk: the Node is only where the volume is attached, and a delete destroys its data on every node
  upstream: longhorn/longhorn-manager controller/volume_controller.go

- resource: replicas.longhorn.io
  kind: Replica
  node: field:spec.nodeID
  policy: guarded
  risk: the object may be the last copy of a volume's data, which outlives its Node
  volumeHandle: [spec, volumeName]
  upstream: longhorn/longhorn-manager controller/replica_controller.go

- resource: blockdevices.harvesterhci.io
  kind: BlockDevice
  node: field:spec.nodeName
  policy: guarded
  risk: the object holds a disk's tags and provisioning settings, which a returning node needs
  upstream: harvester/node-disk-manager pkg/controller/blockdevice/blockdevice.go

- resource: podvolumebackups.velero.io
  kind: PodVolumeBackup
  node: field:spec.node
  policy: guarded
  risk: a finished backup rightly outlives its Node, and a restore needs it
  upstream: velero-io/velero pkg/podvolume/backupper.go

- resource: etcdsnapshotfiles.k3s.cattle.io
  kind: ETCDSnapshotFile
  node: field:spec.nodeName
  policy: guarded
  risk: a snapshot in a bucket rightly outlives its Node, and a delete drops the record of it
  upstream: k3s-io/k3s pkg/etcd/snapshot/types.go

- resource: spiderendpoints.spiderpool.spidernet.io
  kind: SpiderEndpoint
  node: field:status.current.node
  policy: guarded
  risk: a StatefulSet's fixed address rightly outlives its Node
  upstream: spidernet-io/spiderpool pkg/workloadendpointmanager/workloadendpoint_manager.go

- resource: egressservices.k8s.ovn.org
  kind: EgressService
  node: field:status.host
  policy: guarded
  risk: a user wrote the object, and its host is only the Node that serves it now, or ALL
  upstream: ovn-kubernetes/ovn-kubernetes go-controller/pkg/crd/egressservice/v1/types.go

- resource: egresses.crd.antrea.io
  kind: Egress
  node: field:status.egressNode
  policy: guarded
  risk: the object is a user's policy, whose address can move to another Node
  upstream: antrea-io/antrea build/charts/antrea/crds/egress.yaml

- resource: cloudprivateipconfigs.cloud.network.openshift.io
  kind: CloudPrivateIPConfig
  node: field:spec.node
  policy: guarded
  risk: the object assigns a cloud address that the network plugin may still move to another Node
  upstream: openshift/api cloudnetwork/v1/types.go

- resource: reservations.scheduling.koordinator.sh
  kind: Reservation
  node: field:status.nodeName
  policy: guarded
  risk: the object is a user's request, and the Node is only where it was scheduled
  upstream: koordinator-sh/koordinator apis/scheduling/v1alpha1/reservation_types.go

- resource: ciliumbgpnodeconfigoverrides.cilium.io
  kind: CiliumBGPNodeConfigOverride
  node: name
  policy: guarded
  risk: a user writes the object, perhaps before its Node joins
  upstream: cilium/cilium operator/pkg/bgp/cluster.go
