//! Every built-in kind, on stand-in CRDs. The table is written from the upstream projects, and not from the catalogue.

use self::{Node::*, Verdict::*};
use crate::{generated::catalogue, prelude::*, watch::synced};

#[derive(Clone, Copy)]
enum Node {
    Name,
    Label(&'static str),
    Field(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Delete,
    Report,
    LeaveOut,
}

const NS: Option<&str> = Some("default");
const KUBESCAPE: &str = "hostdata.kubescape.cloud/v1beta1";
const SLICE: Resource = resource("resource.k8s.io/v1", "ResourceSlice", "resourceslices", None);
pub const TRIVY: Resource =
    resource("aquasecurity.github.io/v1alpha1", "ClusterInfraAssessmentReport", "clusterinfraassessmentreports", None);
const NIC: Resource = resource("configuration.net.nvidia.com/v1alpha1", "NicDevice", "nicdevices", NS);
pub const CILIUM: Resource = resource("cilium.io/v2", "CiliumNode", "ciliumnodes", None);
const AFFINITY: Resource = resource("crd.projectcalico.org/v1", "BlockAffinity", "blockaffinities", None);
const AFFINITY_V3: Resource = Resource { api_version: "projectcalico.org/v3", ..AFFINITY };
const SRIOV: Resource = resource("sriovnetwork.openshift.io/v1", "SriovNetworkNodeState", "sriovnetworknodestates", NS);
const CONFIGURATION: Resource = resource("metallb.io/v1beta1", "ConfigurationState", "configurationstates", NS);
pub const LONGHORN: Resource = resource("longhorn.io/v1beta2", "Node", "nodes", NS);
pub const CLAIM: Resource = resource("karpenter.sh/v1", "NodeClaim", "nodeclaims", None);

#[rustfmt::skip]
const FACTS: &[(Resource, Node, Verdict)] = &[
    (NRT, Name, Delete),
    (FEATURE, Label(NODE_LABEL), Delete),
    (LEASE, Name, Delete),
    (CSI_NODE, Name, Delete),
    (SLICE, Field("spec.nodeName"), Delete),
    (resource(KUBESCAPE, "OsReleaseFile", "osreleasefiles", None), Name, Delete),
    (resource(KUBESCAPE, "KernelVersion", "kernelversions", None), Name, Delete),
    (resource(KUBESCAPE, "LinuxSecurityHardeningStatus", "linuxsecurityhardeningstatuses", None), Name, Delete),
    (resource(KUBESCAPE, "OpenPortsList", "openportslists", None), Name, Delete),
    (resource(KUBESCAPE, "LinuxKernelVariables", "linuxkernelvariables", None), Name, Delete),
    (resource(KUBESCAPE, "KubeletInfo", "kubeletinfos", None), Name, Delete),
    (resource(KUBESCAPE, "KubeProxyInfo", "kubeproxyinfos", None), Name, Delete),
    (resource(KUBESCAPE, "ControlPlaneInfo", "controlplaneinfos", None), Name, Delete),
    (resource(KUBESCAPE, "CloudProviderInfo", "cloudproviderinfos", None), Name, Delete),
    (resource(KUBESCAPE, "CNIInfo", "cniinfos", None), Name, Delete),
    (resource("nmstate.io/v1beta1", "NodeNetworkState", "nodenetworkstates", None), Name, Delete),
    (resource("nmstate.io/v1beta1", "NodeNetworkConfigurationEnactment", "nodenetworkconfigurationenactments", None), Label("nmstate.io/node"), Delete),
    (resource("metallb.io/v1beta1", "ServiceL2Status", "servicel2statuses", NS), Label("metallb.io/node"), Delete),
    (resource("metallb.io/v1beta1", "ServiceBGPStatus", "servicebgpstatuses", NS), Label("metallb.io/node"), Delete),
    (resource("frrk8s.metallb.io/v1beta1", "FRRNodeState", "frrnodestates", None), Name, Delete),
    (resource("slo.koordinator.sh/v1alpha1", "NodeMetric", "nodemetrics", None), Name, Delete),
    (resource("slo.koordinator.sh/v1alpha1", "NodeSLO", "nodeslos", None), Name, Delete),
    (resource("nodeinfo.volcano.sh/v1alpha1", "Numatopology", "numatopologies", None), Name, Delete),
    (resource("node.katalyst.kubewharf.io/v1alpha1", "CustomNodeResource", "customnoderesources", None), Name, Delete),
    (resource("local.openebs.io/v1alpha1", "LVMNode", "lvmnodes", NS), Name, Delete),
    (resource("cns.vmware.com/v1alpha1", "CSINodeTopology", "csinodetopologies", None), Name, Delete),
    (resource("tuned.openshift.io/v1", "Profile", "profiles", NS), Name, Delete),
    (resource("machineconfiguration.openshift.io/v1", "MachineConfigNode", "machineconfignodes", None), Name, Delete),
    (resource("kmm.sigs.x-k8s.io/v1beta1", "NodeModulesConfig", "nodemodulesconfigs", None), Name, Delete),
    (NIC, Field("status.node"), Delete),
    (TRIVY, Label("trivy-operator.resource.name"), Delete),
    (resource("ptp.openshift.io/v1", "NodePtpDevice", "nodeptpdevices", NS), Name, Delete),
    (resource("power.intel.com/v1", "PowerNode", "powernodes", NS), Name, Delete),
    (resource("frrk8s.metallb.io/v1beta1", "BGPSessionState", "bgpsessionstates", NS), Label("frrk8s.metallb.io/node"), Delete),
    (CONFIGURATION, Label("metallb.io/node-name"), Delete),
    (resource("piraeus.io/v1", "LinstorSatellite", "linstorsatellites", None), Name, Report),
    (resource("scheduling.koordinator.sh/v1alpha1", "Device", "devices", None), Name, Report),
    (ATTACHMENT, Field("spec.nodeName"), Report),
    (CILIUM, Name, Report),
    (AFFINITY, Field("spec.node"), Report),
    (AFFINITY_V3, Field("spec.node"), Report),
    (resource("crd.projectcalico.org/v1", "CalicoNodeStatus", "caliconodestatuses", None), Field("spec.node"), Report),
    (resource("projectcalico.org/v3", "CalicoNodeStatus", "caliconodestatuses", None), Field("spec.node"), Report),
    (resource("vpcresources.k8s.aws/v1alpha1", "CNINode", "cninodes", None), Name, Report),
    (resource("acn.azure.com/v1alpha", "NodeNetworkConfig", "nodenetworkconfigs", Some("kube-system")), Name, Report),
    (SRIOV, Name, Report),
    (LONGHORN, Name, Report),
    (resource("trident.netapp.io/v1", "TridentNode", "tridentnodes", NS), Name, Report),
    (resource("security-profiles-operator.x-k8s.io/v1", "SecurityProfileNodeStatus", "securityprofilenodestatuses", None), Label("spo.x-k8s.io/node-name"), Report),
    (CLAIM, Field("status.nodeName"), LeaveOut),
    (resource("cluster.x-k8s.io/v1beta1", "Machine", "machines", NS), Field("status.nodeRef.name"), LeaveOut),
    (resource("machine.openshift.io/v1beta1", "Machine", "machines", NS), Field("status.nodeRef.name"), LeaveOut),
    (resource("zfs.openebs.io/v1", "ZFSVolume", "zfsvolumes", NS), Field("spec.ownerNodeID"), LeaveOut),
    (resource("crd.antrea.io/v1beta1", "AntreaAgentInfo", "antreaagentinfos", None), Name, LeaveOut),
    (resource("kubeovn.io/v1", "IP", "ips", None), Field("spec.nodeName"), LeaveOut),
    (resource("cluster.k8s.io/v1alpha1", "Machine", "machines", NS), Field("status.nodeRef.name"), LeaveOut),
    (resource("machine.sapcloud.io/v1alpha1", "Machine", "machines", NS), Label("node"), LeaveOut),
    (resource("metal3.io/v1alpha1", "BareMetalHost", "baremetalhosts", NS), Name, LeaveOut),
    (resource("management.cattle.io/v3", "Node", "nodes", NS), Label("management.cattle.io/nodename"), LeaveOut),
    (resource("etcd.k0sproject.io/v1beta1", "EtcdMember", "etcdmembers", None), Name, LeaveOut),
    (resource("autopilot.k0sproject.io/v1beta2", "ControlNode", "controlnodes", None), Name, LeaveOut),
    (resource("local.openebs.io/v1alpha1", "LVMVolume", "lvmvolumes", NS), Field("spec.ownerNodeID"), LeaveOut),
    (resource("topolvm.io/v1", "LogicalVolume", "logicalvolumes", None), Field("spec.nodeName"), LeaveOut),
    (resource("directpv.min.io/v1beta1", "DirectPVVolume", "directpvvolumes", None), Label("directpv.min.io/node"), LeaveOut),
    (resource("directpv.min.io/v1beta1", "DirectPVDrive", "directpvdrives", None), Label("directpv.min.io/node"), LeaveOut),
    (resource("longhorn.io/v1beta2", "Volume", "volumes", NS), Field("spec.nodeID"), LeaveOut),
    (resource("longhorn.io/v1beta2", "Replica", "replicas", NS), Field("spec.nodeID"), LeaveOut),
    (resource("harvesterhci.io/v1beta1", "BlockDevice", "blockdevices", NS), Field("spec.nodeName"), LeaveOut),
    (resource("velero.io/v1", "PodVolumeBackup", "podvolumebackups", NS), Field("spec.node"), LeaveOut),
    (resource("k3s.cattle.io/v1", "ETCDSnapshotFile", "etcdsnapshotfiles", None), Field("spec.nodeName"), LeaveOut),
    (resource("spiderpool.spidernet.io/v2beta1", "SpiderEndpoint", "spiderendpoints", NS), Field("status.current.node"), LeaveOut),
    (resource("k8s.ovn.org/v1", "EgressService", "egressservices", NS), Field("status.host"), LeaveOut),
    (resource("crd.antrea.io/v1beta1", "Egress", "egresses", None), Field("status.egressNode"), LeaveOut),
    (resource("cloud.network.openshift.io/v1", "CloudPrivateIPConfig", "cloudprivateipconfigs", None), Field("spec.node"), LeaveOut),
    (resource("scheduling.koordinator.sh/v1alpha1", "Reservation", "reservations", None), Field("status.nodeName"), LeaveOut),
    (resource("cilium.io/v2", "CiliumBGPNodeConfigOverride", "ciliumbgpnodeconfigoverrides", None), Name, LeaveOut),
];

fn full_name(resource: &Resource) -> String {
    format!("{}.{}", resource.plural, resource.group())
}

fn name_for(node: &str, at: Node) -> String {
    if matches!(at, Name) { node.into() } else { format!("of-{node}") }
}

fn slice(name: &str, (field, value): (&str, Value)) -> Value {
    let pool = json!({ "name": name, "generation": 1, "resourceSliceCount": 1 });
    SLICE.holding(name, "spec", json!({ "driver": "gpu.example.com", "pool": pool, field: value }))
}

fn report(name: &str, kind: &str, about: &str) -> Value {
    TRIVY.with(
        name,
        json!({ "labels": { "trivy-operator.resource.kind": kind, "trivy-operator.resource.name": about } }),
    )
}

fn object(resource: &Resource, at: Node, node: &str) -> Value {
    let name = &name_for(node, at);
    match at {
        _ if resource.kind == SLICE.kind => slice(name, ("nodeName", node.into())),
        _ if resource.kind == ATTACHMENT.kind => attachment(name, node),
        _ if resource.kind == TRIVY.kind => report(name, "Node", node),
        Label(key) if resource.kind == CONFIGURATION.kind => {
            resource.with(name, json!({ "labels": { key: node, "metallb.io/component-type": "speaker" } }))
        }
        _ if resource.kind == LEASE.kind => lease(name, 600, 40),
        Name => resource.object(name),
        Label(key) => resource.with(name, json!({ "labels": { key: node } })),
        Field(path) => resource.holding(name, path, node),
    }
}

/// Objects called `excepted` that have no Node and stay, and the status that each is shown with, if at all.
fn exceptions() -> Vec<(Resource, Value, Option<&'static str>)> {
    let annotated = |resource: &Resource, key: &str, value: &str| {
        resource.with("excepted", json!({ "annotations": { key: value } }))
    };
    let virtual_affinity = |resource: &Resource| {
        resource.holding("excepted", "spec", json!({ "type": "virtual", "node": "load-balancer" }))
    };
    vec![
        (SLICE, slice("excepted", ("allNodes", true.into())), None),
        (TRIVY, report("excepted", "ClusterRole", "admin"), None),
        (
            CONFIGURATION,
            CONFIGURATION.with("excepted", json!({ "labels": { "metallb.io/component-type": "controller" } })),
            None,
        ),
        (NIC, NIC.object("excepted"), Some("Unattributed")),
        (AFFINITY, virtual_affinity(&AFFINITY), None),
        (AFFINITY_V3, virtual_affinity(&AFFINITY_V3), None),
        (CILIUM, annotated(&CILIUM, "cilium.io/do-not-gc", "True"), Some("Protected")),
        (
            SRIOV,
            annotated(&SRIOV, "sriovnetwork.openshift.io/keep-state-until", "2999-01-01T00:00:00Z"),
            Some("Protected"),
        ),
    ]
}

#[test]
fn each_kind_is_treated_as_its_policy_says() {
    let cluster = Cluster::with(&["live", "later"], &[]).keep();
    let shell = cluster.shell();
    let minor: u32 =
        cluster.call("GET", "/version", &Value::Null)["minor"].as_str().unwrap().trim_end_matches('+').parse().unwrap();
    let is_served = |resource: &Resource| resource.kind != SLICE.kind || minor >= 34;
    let facts: Vec<_> = FACTS.iter().filter(|(resource, ..)| is_served(resource)).collect();
    let exceptions: Vec<_> = exceptions().into_iter().filter(|(resource, ..)| is_served(resource)).collect();

    let custom: Vec<&Resource> =
        facts.iter().map(|(resource, ..)| resource).filter(|resource| !cluster.answers(&resource.path(None))).collect();
    cluster.install(custom);
    for (resource, at, _) in &facts {
        cluster.create(resource, ["live", "later", "gone"].map(|node| object(resource, *at, node)));
    }
    exceptions.iter().for_each(|(resource, object, _)| cluster.create(resource, [object.clone()]));
    let exception = |resource: &Resource| exceptions.iter().find(|(of, ..)| full_name(of) == full_name(resource));
    let assert_left = |nodes: &dyn Fn(Verdict) -> &'static [&'static str]| {
        for (resource, at, verdict) in &facts {
            let excepted = exception(resource).map(|_| "excepted".to_string());
            let expected: Vec<String> =
                excepted.into_iter().chain(nodes(*verdict).iter().map(|node| name_for(node, *at))).collect();
            assert_eq!(cluster.names(resource), expected, "{}", full_name(resource));
        }
    };

    assert_eq!(catalogue().len(), FACTS.len(), "an entry has no test");
    let discovered = shell.run("discover -o json").exits(0).json();
    for (resource, _, verdict) in &facts {
        let row =
            discovered["items"].as_array().unwrap().iter().find(|row| row["resource"] == full_name(resource)).unwrap();
        let policy = match verdict {
            Delete => "collect",
            Report => "report",
            LeaveOut => "guarded",
        };
        assert_eq!((&row["policy"], row["rule"].is_null()), (&json!(policy), *verdict == LeaveOut), "{row}");
        assert_eq!(
            row["withoutNode"],
            1 + usize::from(exception(resource).is_some_and(|(.., shown)| shown.is_some())),
            "{row}"
        );
    }

    assert_eq!(
        shell.run("list-orphans --kinds all -o json").each("kind"),
        ["gone=Lease", "of-gone=NodeFeature", "gone=NodeResourceTopology"]
    );
    let pruned =
        shell.run("prune --yes --kinds known -o json").exits(0).says("--rule ciliumnodes.cilium.io=name").json();
    for (resource, at, verdict) in &facts {
        let is_of = |item: &&Value| item["apiVersion"] == resource.api_version && item["kind"] == resource.kind;
        let shown: Vec<_> = pruned["items"]
            .as_array()
            .unwrap()
            .iter()
            .filter(is_of)
            .map(|item| (item["name"].clone(), item["status"].clone()))
            .collect();
        let excepted = exception(resource).and_then(|(.., status)| Some((json!("excepted"), json!((*status)?))));
        let gone = (*verdict != LeaveOut).then(|| {
            (json!(name_for("gone", *at)), json!(if *verdict == Delete { "Orphaned" } else { "NeedsReview" }))
        });
        assert_eq!(shown, Vec::from_iter(excepted.into_iter().chain(gone)), "{}", full_name(resource));
    }
    assert_left(&|verdict| if verdict == Delete { &["later", "live"] } else { &["gone", "later", "live"] });

    let watch = synced(&shell, "--yes --grace 0s --kinds known");
    cluster.delete(&NODE, ["later"]);
    let collected = facts.iter().filter(|(.., verdict)| *verdict == Delete).count();
    watch.until("watch collects them too", || watch.stdout().matches(r#""Deleted""#).count() == collected);
    assert!(!watch.stop().exits(0).stderr.contains("Warning"));
    assert_left(&|verdict| if verdict == Delete { &["live"] } else { &["gone", "later", "live"] });

    // A rule deletes a report kind, with the same exceptions, and is held on a guarded one.
    for (resource, at, verdict) in facts.iter().filter(|(.., verdict)| *verdict != Delete) {
        let source = match at {
            Name => "name".into(),
            Label(key) => format!("label:{key}"),
            Field(path) => format!("field:{path}"),
        };
        shell
            .run(&format!("prune --yes --rule {}={source}", full_name(resource)))
            .exits(i32::from(*verdict == LeaveOut));
    }
    assert_left(&|verdict| if verdict == LeaveOut { &["gone", "later", "live"] } else { &["live"] });
}

#[test]
fn a_booting_server_is_held_until_its_own_rule_is_trusted() {
    let cluster = Cluster::with(&["a"], &[]).keep();
    cluster.install([&CLAIM]);
    cluster.add(&CLAIM, ["a", "booting"]);
    cluster.create(&CLAIM, [CLAIM.holding("running", "status.nodeName", "a")]);
    cluster.add(&WIDGET, ["x"]);
    let (shell, rule) = (cluster.shell(), "--rule nodeclaims.karpenter.sh=name");
    shell
        .run(&format!("prune --yes {rule}"))
        .exits(1)
        .says("still booting")
        .says("has its node at field:status.nodeName")
        .says("--trust-rule nodeclaims.karpenter.sh");
    assert_eq!(shell.run(&format!("list-orphans {rule} -o name")).stdout, "");
    synced(&shell, &format!("--yes --grace 0s {rule}")).until_said("still booting");

    let trusted = format!("prune --yes {rule} --trust-rule nodeclaims.karpenter.sh");
    shell.run(&format!("{trusted} --rule widgets.example.com=name")).exits(1).says("widgets.example.com");
    assert_eq!(cluster.names(&CLAIM), ["a", "booting", "running"]);
    cluster.delete(&NODE, ["a"]);
    shell.run(&trusted).exits(1).says("no Nodes are visible");
    cluster.add(&NODE, ["a"]);
    assert_eq!(shell.run(&format!("{trusted} -o json")).exits(0).each("result"), ["booting=Deleted", "running=-"]);
}

#[test]
fn known_is_silent_about_what_is_not_installed_and_gives_way_to_a_rule() {
    let cluster = Cluster::with(&["a"], &["b"]);
    cluster.create(&ATTACHMENT, [attachment("of-a", "a"), attachment("of-b", "b")]);
    let shell = cluster.shell();
    let output = shell.run("list-orphans --kinds known --exit-code -o json").exits(3);
    assert!(!output.stderr.contains("not installed") && output.each("reason")[1].contains("detaches the volume"));
    shell.run("list-orphans --kinds known,ciliumnode").says("ciliumnodes.cilium.io, which is not installed");
    shell
        .run("prune --dry-run --kinds volumeattachment --rule volumeattachments.storage.k8s.io=field:spec.nodeName")
        .exits(0);
    assert_eq!(shell.run("list-orphans --kinds volumeattachments --exit-code -o name").exits(0).stdout, "");

    shell
        .run("prune --yes --kinds known --rule volumeattachments.storage.k8s.io=field:spec.nodeName")
        .exits(0)
        .says("2 Deleted");
}

#[test]
fn a_rule_that_reads_another_place_than_the_catalogue_must_be_trusted() {
    let cluster = Cluster::with(&["a"], &[]);
    cluster.create(&CSI_NODE, ["a", "b"].map(|node| CSI_NODE.with(node, json!({ "labels": { "mine": node } }))));
    let shell = cluster.shell();
    shell
        .run("prune --yes --rule csinodes.storage.k8s.io=field:metadata.labels.mine")
        .exits(1)
        .says("has its node at name");
    cluster.add(&NODE, ["c"]);
    cluster.create(&CSI_NODE, [CSI_NODE.with("c", json!({ "labels": { "mine": "wrong" } }))]);
    let prune = "prune --yes --rule csinodes.storage.k8s.io=label:mine -o json";
    shell.run(prune).exits(1).says("has its node at name");
    let output = shell.run(&format!("{prune} --trust-rule csinodes.storage.k8s.io")).exits(0).says("1 Deleted");
    assert_eq!(output.each("status"), ["b=Orphaned", "c=Ambiguous"]);
}

#[test]
fn a_similar_name_in_the_catalogues_place_keeps_an_object_under_any_rule() {
    let cluster = Cluster::with(&["a", "suffixed.example.com"], &[]);
    cluster.create(&NODE, [NODE.with("i-0abc", json!({ "labels": { "kubernetes.io/hostname": "host" } }))]);
    let labelled = |(name, node)| CSI_NODE.with(name, json!({ "labels": { "mine": node } }));
    cluster.create(&CSI_NODE, [("a", "i-0abc"), ("b", "b"), ("host", "x"), ("suffixed", "x")].map(labelled));
    let rule = "--rule csinodes.storage.k8s.io=label:mine --trust-rule csinodes.storage.k8s.io";
    let output = cluster.shell().run(&format!("prune --yes {rule} -o json")).exits(0);
    assert_eq!(output.each("status"), ["b=Orphaned", "host=Ambiguous", "suffixed=Ambiguous"]);
}
