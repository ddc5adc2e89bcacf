# Generated from src/orphan/catalog.yaml. To update: UPDATE_GENERATED=1 cargo test generated

noderesourcetopologies.topology.node.k8s.io:
  selectedBy: [noderesourcetopologies, noderesourcetopology, nrt, noderesourcetopologies.topology.node.k8s.io, noderesourcetopology.topology.node.k8s.io, nrt.topology.node.k8s.io, all, known]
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
  selectedBy: [linuxkernelvariables, linuxkernelvariables.hostdata.kubescape.cloud, known]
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
  selectedBy: [nodenetworkstates, nodenetworkstate, nodenetworkstates.nmstate.io, nodenetworkstate.nmstate.io, known]
  policy: "collect"
  node: "name"

nodenetworkconfigurationenactments.nmstate.io:
  selectedBy: [nodenetworkconfigurationenactments, nodenetworkconfigurationenactment, nodenetworkconfigurationenactments.nmstate.io, nodenetworkconfigurationenactment.nmstate.io, known]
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
  selectedBy: [numatopologies, numatopology, numatopologies.nodeinfo.volcano.sh, numatopology.nodeinfo.volcano.sh, known]
  policy: "collect"
  node: "name"

customnoderesources.node.katalyst.kubewharf.io:
  selectedBy: [customnoderesources, customnoderesource, customnoderesources.node.katalyst.kubewharf.io, customnoderesource.node.katalyst.kubewharf.io, known]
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
  selectedBy: [nodemodulesconfigs, nodemodulesconfig, nodemodulesconfigs.kmm.sigs.x-k8s.io, nodemodulesconfig.kmm.sigs.x-k8s.io, known]
  policy: "collect"
  node: "name"

nicdevices.configuration.net.nvidia.com:
  selectedBy: [nicdevices, nicdevice, nicdevices.configuration.net.nvidia.com, nicdevice.configuration.net.nvidia.com, known]
  policy: "collect"
  node: "field:status.node"

clusterinfraassessmentreports.aquasecurity.github.io:
  selectedBy: [clusterinfraassessmentreports, clusterinfraassessmentreport, clusterinfraassessmentreports.aquasecurity.github.io, clusterinfraassessmentreport.aquasecurity.github.io, known]
  policy: "collect"
  node: "label:trivy-operator.resource.name"

devices.scheduling.koordinator.sh:
  selectedBy: [devices, device, devices.scheduling.koordinator.sh, device.scheduling.koordinator.sh, known]
  policy: "report"
  node: "name"

volumeattachments.storage.k8s.io:
  selectedBy: [volumeattachments, volumeattachment, volumeattachments.storage.k8s.io, volumeattachment.storage.k8s.io, known]
  policy: "report"
  node: "field:spec.nodeName"

ciliumnodes.cilium.io:
  selectedBy: [ciliumnodes, ciliumnode, ciliumnodes.cilium.io, ciliumnode.cilium.io, known]
  policy: "report"
  node: "name"

blockaffinities.crd.projectcalico.org:
  selectedBy: [blockaffinities.crd.projectcalico.org, blockaffinity.crd.projectcalico.org, known]
  policy: "report"
  node: "field:spec.node"

blockaffinities.projectcalico.org:
  selectedBy: [blockaffinities.projectcalico.org, blockaffinity.projectcalico.org, known]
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
  selectedBy: [cninodes, cninode, cninodes.vpcresources.k8s.aws, cninode.vpcresources.k8s.aws, known]
  policy: "report"
  node: "name"

nodenetworkconfigs.acn.azure.com:
  selectedBy: [nodenetworkconfigs, nodenetworkconfig, nodenetworkconfigs.acn.azure.com, nodenetworkconfig.acn.azure.com, known]
  policy: "report"
  node: "name"

sriovnetworknodestates.sriovnetwork.openshift.io:
  selectedBy: [sriovnetworknodestates, sriovnetworknodestate, sriovnetworknodestates.sriovnetwork.openshift.io, sriovnetworknodestate.sriovnetwork.openshift.io, known]
  policy: "report"
  node: "name"

nodes.longhorn.io:
  selectedBy: [nodes.longhorn.io, node.longhorn.io, known]
  policy: "report"
  node: "name"

tridentnodes.trident.netapp.io:
  selectedBy: [tridentnodes, tridentnode, tridentnodes.trident.netapp.io, tridentnode.trident.netapp.io, known]
  policy: "report"
  node: "name"

securityprofilenodestatuses.security-profiles-operator.x-k8s.io:
  selectedBy: [securityprofilenodestatuses, securityprofilenodestatus, securityprofilenodestatuses.security-profiles-operator.x-k8s.io, securityprofilenodestatus.security-profiles-operator.x-k8s.io, known]
  policy: "report"
  node: "label:spo.x-k8s.io/node-name"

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
  refusal: "its disks may have moved to another Node, and a delete destroys the dataset"

antreaagentinfos.crd.antrea.io:
  selectedBy: [antreaagentinfos, antreaagentinfo, antreaagentinfos.crd.antrea.io, antreaagentinfo.crd.antrea.io]
  policy: "guarded"
  node: "name"
  refusal: "that of a live ExternalNode rightly has no Node"

ips.kubeovn.io:
  selectedBy: [ips, ip, ips.kubeovn.io, ip.kubeovn.io]
  policy: "guarded"
  node: "field:spec.nodeName"
  refusal: "a StatefulSet's or a VM's address rightly outlives its Node, and a delete frees it"
