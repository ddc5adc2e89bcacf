# Generated from src/orphan/catalog.yaml. To update: UPDATE_GENERATED=1 cargo test generated

noderesourcetopologies.topology.node.k8s.io:
  selectedBy: [noderesourcetopologies, noderesourcetopology, nrt, node-res-topo, noderesourcetopologies.topology.node.k8s.io, noderesourcetopology.topology.node.k8s.io, nrt.topology.node.k8s.io, node-res-topo.topology.node.k8s.io, all, known]
  policy: "collect"
  node: "name"

nodefeatures.nfd.k8s-sigs.io:
  selectedBy: [nodefeatures, nodefeature, nodefeatures.nfd.k8s-sigs.io, nodefeature.nfd.k8s-sigs.io, all, known]
  policy: "collect"
  node: "label:nfd.node.kubernetes.io/node-name"

leases.coordination.k8s.io:
  selectedBy: [leases, lease, leases.coordination.k8s.io, lease.coordination.k8s.io, all, known]
  policy: "collect"
  node: "name"
  onlyNamespace: "kube-node-lease"

csinodes.storage.k8s.io:
  selectedBy: [csinodes, csinode, csinodes.storage.k8s.io, csinode.storage.k8s.io, known]
  policy: "collect"
  node: "name"

resourceslices.resource.k8s.io:
  selectedBy: [resourceslices, resourceslice, resourceslices.resource.k8s.io, resourceslice.resource.k8s.io, known]
  policy: "collect"
  node: "field:spec.nodeName"

osreleasefiles.hostdata.kubescape.cloud:
  selectedBy: [osreleasefiles, osreleasefile, osreleasefiles.hostdata.kubescape.cloud, osreleasefile.hostdata.kubescape.cloud, known]
  policy: "collect"
  node: "name"

kernelversions.hostdata.kubescape.cloud:
  selectedBy: [kernelversions, kernelversion, kernelversions.hostdata.kubescape.cloud, kernelversion.hostdata.kubescape.cloud, known]
  policy: "collect"
  node: "name"

linuxsecurityhardeningstatuses.hostdata.kubescape.cloud:
  selectedBy: [linuxsecurityhardeningstatuses, linuxsecurityhardeningstatus, linuxsecurityhardeningstatuses.hostdata.kubescape.cloud, linuxsecurityhardeningstatus.hostdata.kubescape.cloud, known]
  policy: "collect"
  node: "name"

openportslists.hostdata.kubescape.cloud:
  selectedBy: [openportslists, openportslist, openportslists.hostdata.kubescape.cloud, openportslist.hostdata.kubescape.cloud, known]
  policy: "collect"
  node: "name"

linuxkernelvariables.hostdata.kubescape.cloud:
  selectedBy: [linuxkernelvariables, linuxkernelvariable, linuxkernelvariables.hostdata.kubescape.cloud, linuxkernelvariable.hostdata.kubescape.cloud, known]
  policy: "collect"
  node: "name"

kubeletinfos.hostdata.kubescape.cloud:
  selectedBy: [kubeletinfos, kubeletinfo, kubeletinfos.hostdata.kubescape.cloud, kubeletinfo.hostdata.kubescape.cloud, known]
  policy: "collect"
  node: "name"

kubeproxyinfos.hostdata.kubescape.cloud:
  selectedBy: [kubeproxyinfos, kubeproxyinfo, kubeproxyinfos.hostdata.kubescape.cloud, kubeproxyinfo.hostdata.kubescape.cloud, known]
  policy: "collect"
  node: "name"

controlplaneinfos.hostdata.kubescape.cloud:
  selectedBy: [controlplaneinfos, controlplaneinfo, controlplaneinfos.hostdata.kubescape.cloud, controlplaneinfo.hostdata.kubescape.cloud, known]
  policy: "collect"
  node: "name"

cloudproviderinfos.hostdata.kubescape.cloud:
  selectedBy: [cloudproviderinfos, cloudproviderinfo, cloudproviderinfos.hostdata.kubescape.cloud, cloudproviderinfo.hostdata.kubescape.cloud, known]
  policy: "collect"
  node: "name"

cniinfos.hostdata.kubescape.cloud:
  selectedBy: [cniinfos, cniinfo, cniinfos.hostdata.kubescape.cloud, cniinfo.hostdata.kubescape.cloud, known]
  policy: "collect"
  node: "name"

nodenetworkstates.nmstate.io:
  selectedBy: [nodenetworkstates, nodenetworkstate, nns, nodenetworkstates.nmstate.io, nodenetworkstate.nmstate.io, nns.nmstate.io, known]
  policy: "collect"
  node: "name"

nodenetworkconfigurationenactments.nmstate.io:
  selectedBy: [nodenetworkconfigurationenactments, nodenetworkconfigurationenactment, nnce, nodenetworkconfigurationenactments.nmstate.io, nodenetworkconfigurationenactment.nmstate.io, nnce.nmstate.io, known]
  policy: "collect"
  node: "label:nmstate.io/node"

servicel2statuses.metallb.io:
  selectedBy: [servicel2statuses, servicel2status, servicel2statuses.metallb.io, servicel2status.metallb.io, known]
  policy: "collect"
  node: "label:metallb.io/node"

servicebgpstatuses.metallb.io:
  selectedBy: [servicebgpstatuses, servicebgpstatus, servicebgpstatuses.metallb.io, servicebgpstatus.metallb.io, known]
  policy: "collect"
  node: "label:metallb.io/node"

frrnodestates.frrk8s.metallb.io:
  selectedBy: [frrnodestates, frrnodestate, frrnodestates.frrk8s.metallb.io, frrnodestate.frrk8s.metallb.io, known]
  policy: "collect"
  node: "name"

nodemetrics.slo.koordinator.sh:
  selectedBy: [nodemetrics, nodemetric, nodemetrics.slo.koordinator.sh, nodemetric.slo.koordinator.sh, known]
  policy: "collect"
  node: "name"

nodeslos.slo.koordinator.sh:
  selectedBy: [nodeslos, nodeslo, nodeslos.slo.koordinator.sh, nodeslo.slo.koordinator.sh, known]
  policy: "collect"
  node: "name"

numatopologies.nodeinfo.volcano.sh:
  selectedBy: [numatopologies, numatopology, numatopo, numatopologies.nodeinfo.volcano.sh, numatopology.nodeinfo.volcano.sh, numatopo.nodeinfo.volcano.sh, known]
  policy: "collect"
  node: "name"

customnoderesources.node.katalyst.kubewharf.io:
  selectedBy: [customnoderesources, customnoderesource, kcnr, customnoderesources.node.katalyst.kubewharf.io, customnoderesource.node.katalyst.kubewharf.io, kcnr.node.katalyst.kubewharf.io, known]
  policy: "collect"
  node: "name"

lvmnodes.local.openebs.io:
  selectedBy: [lvmnodes, lvmnode, lvmnodes.local.openebs.io, lvmnode.local.openebs.io, known]
  policy: "collect"
  node: "name"

csinodetopologies.cns.vmware.com:
  selectedBy: [csinodetopologies, csinodetopology, csinodetopologies.cns.vmware.com, csinodetopology.cns.vmware.com, known]
  policy: "collect"
  node: "name"

profiles.tuned.openshift.io:
  selectedBy: [profiles.tuned.openshift.io, profile.tuned.openshift.io, known]
  policy: "collect"
  node: "name"

machineconfignodes.machineconfiguration.openshift.io:
  selectedBy: [machineconfignodes, machineconfignode, machineconfignodes.machineconfiguration.openshift.io, machineconfignode.machineconfiguration.openshift.io, known]
  policy: "collect"
  node: "name"

nodemodulesconfigs.kmm.sigs.x-k8s.io:
  selectedBy: [nodemodulesconfigs, nodemodulesconfig, nmc, nodemodulesconfigs.kmm.sigs.x-k8s.io, nodemodulesconfig.kmm.sigs.x-k8s.io, nmc.kmm.sigs.x-k8s.io, known]
  policy: "collect"
  node: "name"

nicdevices.configuration.net.nvidia.com:
  selectedBy: [nicdevices, nicdevice, nicdevices.configuration.net.nvidia.com, nicdevice.configuration.net.nvidia.com, known]
  policy: "collect"
  node: "field:status.node"

clusterinfraassessmentreports.aquasecurity.github.io:
  selectedBy: [clusterinfraassessmentreports, clusterinfraassessmentreport, clusterinfraassessment, clusterinfraassessmentreports.aquasecurity.github.io, clusterinfraassessmentreport.aquasecurity.github.io, clusterinfraassessment.aquasecurity.github.io, known]
  policy: "collect"
  node: "label:trivy-operator.resource.name"

nodeptpdevices.ptp.openshift.io:
  selectedBy: [nodeptpdevices, nodeptpdevice, nodeptpdevices.ptp.openshift.io, nodeptpdevice.ptp.openshift.io, known]
  policy: "collect"
  node: "name"

powernodes.power.intel.com:
  selectedBy: [powernodes, powernode, powernodes.power.intel.com, powernode.power.intel.com, known]
  policy: "collect"
  node: "name"

bgpsessionstates.frrk8s.metallb.io:
  selectedBy: [bgpsessionstates, bgpsessionstate, bgpsessionstates.frrk8s.metallb.io, bgpsessionstate.frrk8s.metallb.io, known]
  policy: "collect"
  node: "label:frrk8s.metallb.io/node"

configurationstates.metallb.io:
  selectedBy: [configurationstates, configurationstate, configurationstates.metallb.io, configurationstate.metallb.io, known]
  policy: "collect"
  node: "label:metallb.io/node-name"

devices.scheduling.koordinator.sh:
  selectedBy: [devices, device, devices.scheduling.koordinator.sh, device.scheduling.koordinator.sh, known]
  policy: "report"
  node: "name"

volumeattachments.storage.k8s.io:
  selectedBy: [volumeattachments, volumeattachment, volumeattachments.storage.k8s.io, volumeattachment.storage.k8s.io, known]
  policy: "report"
  node: "field:spec.nodeName"

ciliumnodes.cilium.io:
  selectedBy: [ciliumnodes, ciliumnode, cn, ciliumn, ciliumnodes.cilium.io, ciliumnode.cilium.io, cn.cilium.io, ciliumn.cilium.io, known]
  policy: "report"
  node: "name"

blockaffinities.crd.projectcalico.org:
  selectedBy: [blockaffinities.crd.projectcalico.org, blockaffinity.crd.projectcalico.org, known]
  policy: "report"
  node: "field:spec.node"

blockaffinities.projectcalico.org:
  selectedBy: [affinity, affinities, blockaffinities.projectcalico.org, blockaffinity.projectcalico.org, affinity.projectcalico.org, affinities.projectcalico.org, known]
  policy: "report"
  node: "field:spec.node"

caliconodestatuses.crd.projectcalico.org:
  selectedBy: [caliconodestatuses.crd.projectcalico.org, caliconodestatus.crd.projectcalico.org, known]
  policy: "report"
  node: "field:spec.node"

caliconodestatuses.projectcalico.org:
  selectedBy: [caliconodestatuses.projectcalico.org, caliconodestatus.projectcalico.org, known]
  policy: "report"
  node: "field:spec.node"

cninodes.vpcresources.k8s.aws:
  selectedBy: [cninodes, cninode, cnd, cninodes.vpcresources.k8s.aws, cninode.vpcresources.k8s.aws, cnd.vpcresources.k8s.aws, known]
  policy: "report"
  node: "name"

nodenetworkconfigs.acn.azure.com:
  selectedBy: [nodenetworkconfigs, nodenetworkconfig, nnc, nodenetworkconfigs.acn.azure.com, nodenetworkconfig.acn.azure.com, nnc.acn.azure.com, known]
  policy: "report"
  node: "name"

sriovnetworknodestates.sriovnetwork.openshift.io:
  selectedBy: [sriovnetworknodestates, sriovnetworknodestate, sriovnetworknodestates.sriovnetwork.openshift.io, sriovnetworknodestate.sriovnetwork.openshift.io, known]
  policy: "report"
  node: "name"

nodes.longhorn.io:
  selectedBy: [lhn, nodes.longhorn.io, node.longhorn.io, lhn.longhorn.io, known]
  policy: "report"
  node: "name"

tridentnodes.trident.netapp.io:
  selectedBy: [tridentnodes, tridentnode, tnode, tridentnodes.trident.netapp.io, tridentnode.trident.netapp.io, tnode.trident.netapp.io, known]
  policy: "report"
  node: "name"

securityprofilenodestatuses.security-profiles-operator.x-k8s.io:
  selectedBy: [securityprofilenodestatuses, securityprofilenodestatus, spns, securityprofilenodestatuses.security-profiles-operator.x-k8s.io, securityprofilenodestatus.security-profiles-operator.x-k8s.io, spns.security-profiles-operator.x-k8s.io, known]
  policy: "report"
  node: "label:spo.x-k8s.io/node-name"

linstorsatellites.piraeus.io:
  selectedBy: [linstorsatellites, linstorsatellite, linstorsatellites.piraeus.io, linstorsatellite.piraeus.io, known]
  policy: "report"
  node: "name"

nodeclaims.karpenter.sh:
  selectedBy: [nodeclaims, nodeclaim, nodeclaims.karpenter.sh, nodeclaim.karpenter.sh]
  policy: "guarded"
  node: "field:status.nodeName"
  refusal: "a server that is still booting has no Node yet, and a delete terminates it"

machines.cluster.x-k8s.io:
  selectedBy: [machines.cluster.x-k8s.io, machine.cluster.x-k8s.io]
  policy: "guarded"
  node: "field:status.nodeRef.name"
  refusal: "a server that is booting, or belongs to another cluster, has no Node here, and a delete terminates it"

machines.machine.openshift.io:
  selectedBy: [machines.machine.openshift.io, machine.machine.openshift.io]
  policy: "guarded"
  node: "field:status.nodeRef.name"
  refusal: "a server that is booting, or belongs to another cluster, has no Node here, and a delete terminates it"

zfsvolumes.zfs.openebs.io:
  selectedBy: [zfsvolumes, zfsvolume, zfsvolumes.zfs.openebs.io, zfsvolume.zfs.openebs.io]
  policy: "guarded"
  node: "field:spec.ownerNodeID"
  refusal: "the volume's disks may have moved to another Node, and a delete destroys the dataset"

antreaagentinfos.crd.antrea.io:
  selectedBy: [antreaagentinfos, antreaagentinfo, antreaagentinfos.crd.antrea.io, antreaagentinfo.crd.antrea.io]
  policy: "guarded"
  node: "name"
  refusal: "the object of a live ExternalNode rightly has no Node"

ips.kubeovn.io:
  selectedBy: [ips, ip, ips.kubeovn.io, ip.kubeovn.io]
  policy: "guarded"
  node: "field:spec.nodeName"
  refusal: "a StatefulSet's or a VM's address rightly outlives its Node, and a delete frees it"

machines.cluster.k8s.io:
  selectedBy: [machines.cluster.k8s.io, machine.cluster.k8s.io]
  policy: "guarded"
  node: "field:status.nodeRef.name"
  refusal: "a server that is still booting has no Node yet, and a delete terminates it"

machines.machine.sapcloud.io:
  selectedBy: [machines.machine.sapcloud.io, machine.machine.sapcloud.io]
  policy: "guarded"
  node: "label:node"
  refusal: "a server that is booting, or belongs to another cluster, has no Node here, and a delete terminates it"

baremetalhosts.metal3.io:
  selectedBy: [baremetalhosts, baremetalhost, baremetalhosts.metal3.io, baremetalhost.metal3.io]
  policy: "guarded"
  node: "name"
  refusal: "a host that is spare, or named otherwise than its Node, looks orphaned, and a delete deprovisions it"

nodes.management.cattle.io:
  selectedBy: [nodes.management.cattle.io, node.management.cattle.io]
  policy: "guarded"
  node: "label:management.cattle.io/nodename"
  refusal: "the object may stand for another cluster's Node, and a delete removes that Node"

etcdmembers.etcd.k0sproject.io:
  selectedBy: [etcdmembers, etcdmember, etcdmembers.etcd.k0sproject.io, etcdmember.etcd.k0sproject.io]
  policy: "guarded"
  node: "name"
  refusal: "the object of a live controller without a kubelet rightly has no Node"

controlnodes.autopilot.k0sproject.io:
  selectedBy: [controlnodes, controlnode, controlnodes.autopilot.k0sproject.io, controlnode.autopilot.k0sproject.io]
  policy: "guarded"
  node: "name"
  refusal: "the object of a live controller without a kubelet rightly has no Node"

lvmvolumes.local.openebs.io:
  selectedBy: [lvmvolumes, lvmvolume, lvmvolumes.local.openebs.io, lvmvolume.local.openebs.io]
  policy: "guarded"
  node: "field:spec.ownerNodeID"
  refusal: "the data outlives its Node, and a delete destroys the volume when the node returns"

logicalvolumes.topolvm.io:
  selectedBy: [logicalvolumes, logicalvolume, logicalvolumes.topolvm.io, logicalvolume.topolvm.io]
  policy: "guarded"
  node: "field:spec.nodeName"
  refusal: "the data outlives its Node, and a delete destroys the volume when the node returns"

directpvvolumes.directpv.min.io:
  selectedBy: [directpvvolumes, directpvvolume, directpvvolumes.directpv.min.io, directpvvolume.directpv.min.io]
  policy: "guarded"
  node: "label:directpv.min.io/node"
  refusal: "the object stands for data on a drive, which outlives its Node"

directpvdrives.directpv.min.io:
  selectedBy: [directpvdrives, directpvdrive, directpvdrives.directpv.min.io, directpvdrive.directpv.min.io]
  policy: "guarded"
  node: "label:directpv.min.io/node"
  refusal: "the object records a drive and its volumes, which outlive their Node"

volumes.longhorn.io:
  selectedBy: [volumes, volume, volumes.longhorn.io, volume.longhorn.io]
  policy: "guarded"
  node: "field:spec.nodeID"
  refusal: "the Node is only where the volume is attached, and a delete destroys its data on every node"

replicas.longhorn.io:
  selectedBy: [replicas, replica, replicas.longhorn.io, replica.longhorn.io]
  policy: "guarded"
  node: "field:spec.nodeID"
  refusal: "the object may be the last copy of a volume's data, which outlives its Node"

blockdevices.harvesterhci.io:
  selectedBy: [blockdevices, blockdevice, blockdevices.harvesterhci.io, blockdevice.harvesterhci.io]
  policy: "guarded"
  node: "field:spec.nodeName"
  refusal: "the object holds a disk's tags and provisioning settings, which a returning node needs"

podvolumebackups.velero.io:
  selectedBy: [podvolumebackups, podvolumebackup, podvolumebackups.velero.io, podvolumebackup.velero.io]
  policy: "guarded"
  node: "field:spec.node"
  refusal: "a finished backup rightly outlives its Node, and a restore needs it"

etcdsnapshotfiles.k3s.cattle.io:
  selectedBy: [etcdsnapshotfiles, etcdsnapshotfile, etcdsnapshotfiles.k3s.cattle.io, etcdsnapshotfile.k3s.cattle.io]
  policy: "guarded"
  node: "field:spec.nodeName"
  refusal: "a snapshot in a bucket rightly outlives its Node, and a delete drops the record of it"

spiderendpoints.spiderpool.spidernet.io:
  selectedBy: [spiderendpoints, spiderendpoint, spiderendpoints.spiderpool.spidernet.io, spiderendpoint.spiderpool.spidernet.io]
  policy: "guarded"
  node: "field:status.current.node"
  refusal: "a StatefulSet's fixed address rightly outlives its Node"

egressservices.k8s.ovn.org:
  selectedBy: [egressservices, egressservice, egressservices.k8s.ovn.org, egressservice.k8s.ovn.org]
  policy: "guarded"
  node: "field:status.host"
  refusal: "a user wrote the object, and its host is only the Node that serves it now, or ALL"

egresses.crd.antrea.io:
  selectedBy: [egresses, egress, egresses.crd.antrea.io, egress.crd.antrea.io]
  policy: "guarded"
  node: "field:status.egressNode"
  refusal: "the object is a user's policy, whose address can move to another Node"

cloudprivateipconfigs.cloud.network.openshift.io:
  selectedBy: [cloudprivateipconfigs, cloudprivateipconfig, cloudprivateipconfigs.cloud.network.openshift.io, cloudprivateipconfig.cloud.network.openshift.io]
  policy: "guarded"
  node: "field:spec.node"
  refusal: "the object assigns a cloud address that the network plugin may still move to another Node"

reservations.scheduling.koordinator.sh:
  selectedBy: [reservations, reservation, reservations.scheduling.koordinator.sh, reservation.scheduling.koordinator.sh]
  policy: "guarded"
  node: "field:status.nodeName"
  refusal: "the object is a user's request, and the Node is only where it was scheduled"

ciliumbgpnodeconfigoverrides.cilium.io:
  selectedBy: [ciliumbgpnodeconfigoverrides, ciliumbgpnodeconfigoverride, ciliumbgpnodeconfigoverrides.cilium.io, ciliumbgpnodeconfigoverride.cilium.io]
  policy: "guarded"
  node: "name"
  refusal: "a user writes the object, perhaps before its Node joins"
