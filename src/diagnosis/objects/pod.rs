//! A Pod, and the devices that it claims.

use std::{collections::BTreeMap, sync::Arc};

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::{NodeAffinity, NodeSelector};
use serde::{Deserialize, de::IgnoredAny};

use super::{
    metadata::{BuiltIn, Condition, KindName, Owner, Reference, Wire},
    node::{Node, Taint},
    placement::{Container, Placement, PodAffinity, Requirements, SpreadConstraint},
    resources::Quantities,
};
use crate::diagnosis::selector::Selector;

static KIND: BuiltIn = BuiltIn::new(|| KindName::new("Pod", "v1", "pod"));

#[derive(Deserialize)]
#[serde(from = "Wire<Spec, Status>")]
pub struct Pod {
    pub object: Reference,
    pub controller: Option<Owner>,
    pub node: Option<Box<str>>,
    pub phase: Phase,
    /// Whether its kubelet has mounted its volumes. The phase does not tell: a Pod is Pending while its init containers
    /// run, and can stay Running when its machine comes back with an empty disk.
    pub has_mounted: bool,
    /// Whether a scheduling gate holds it back, which is then the first reason why it is Pending.
    pub is_gated: bool,
    /// Why the scheduler has found no Node for it, in the scheduler's words.
    pub unschedulable: Option<Box<str>>,
    pub selector: Selector,
    pub placement: Placement,
    pub claims: Box<[ClaimName]>,
    /// The ResourceClaims that it shares by name, and that therefore outlive it.
    pub devices: Box<[Box<str>]>,
    pub host_paths: Box<[Box<str>]>,
    tolerations: Box<[Toleration]>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, strum::Display)]
pub enum Phase {
    #[default]
    Pending,
    Running,
    Succeeded,
    Failed,
    #[serde(other)]
    Unknown,
}

/// A claim in its Pod's namespace.
pub struct ClaimName {
    pub name: Box<str>,
    /// Whether Kubernetes makes the claim for this one Pod, and deletes it with the Pod.
    pub is_ephemeral: bool,
}

impl Pod {
    pub fn namespace(&self) -> &str {
        self.object.key().0
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.phase, Phase::Succeeded | Phase::Failed)
    }

    pub fn waits_to_start(&self) -> bool {
        !self.has_mounted && !self.is_finished() && self.object.deleted.is_none() && !self.is_gated
    }

    pub fn is_made_by(&self, kind: &str) -> bool {
        self.controller.as_ref().is_some_and(|owner| &*owner.kind == kind)
    }

    /// Whether it is of no use on any other node, as a DaemonSet's Pod and a static Pod are.
    pub fn belongs_to_its_node(&self) -> bool {
        self.is_made_by("DaemonSet") || self.is_made_by("Node")
    }

    pub fn tolerates(&self, taint: &Taint) -> bool {
        self.tolerations.iter().any(|toleration| toleration.covers(taint))
    }

    /// When the taints of `node` will have it evicted, which is `Timestamp::MAX` for never. It is `None` while the Node
    /// has no taint that evicts.
    pub fn eviction(&self, node: &Node) -> Option<Timestamp> {
        let by_taint = |taint: &Taint| {
            let added = taint.added?;
            let Some(toleration) = self.tolerations.iter().find(|toleration| toleration.covers(taint)) else {
                return Some(added);
            };
            let end =
                toleration.toleration_seconds.map(|seconds| added.checked_add(SignedDuration::from_secs(seconds)));
            Some(end.and_then(Result::ok).unwrap_or(Timestamp::MAX))
        };
        node.taints.iter().filter(|taint| &*taint.effect == "NoExecute").filter_map(by_taint).min()
    }
}

impl From<Wire<Spec, Status>> for Pod {
    fn from(Wire { metadata, spec, status }: Wire<Spec, Status>) -> Self {
        let spec = spec.unwrap_or_default();
        let status = status.unwrap_or_default();
        let mut claims = Vec::new();
        let mut host_paths = Vec::new();
        for volume in spec.volumes.into_iter().flatten() {
            if let Some(source) = volume.persistent_volume_claim {
                claims.push(ClaimName { name: source.claim_name, is_ephemeral: false });
            } else if volume.ephemeral.is_some() {
                claims
                    .push(ClaimName { name: format!("{}-{}", metadata.name, volume.name).into(), is_ephemeral: true });
            } else if let Some(source) = volume.host_path {
                host_paths.push(source.path);
            }
        }
        let devices = spec.resource_claims.unwrap_or_default();
        let affinity = spec.affinity.unwrap_or_default();
        let mut placement = Placement { has_other_needs: !devices.is_empty(), ..Placement::default() };
        placement.add_containers(&spec.containers.unwrap_or_default(), &spec.init_containers.unwrap_or_default());
        placement.add_own_requests(&spec.resources.unwrap_or_default(), &spec.overhead.unwrap_or_default());
        let spread = spec.topology_spread_constraints.unwrap_or_default();
        placement.add_neighbours(affinity.pod_affinity, affinity.pod_anti_affinity, spread);
        let required = affinity.node_affinity.and_then(|own| own.required_during_scheduling_ignored_during_execution);
        let scheduled = status.condition("PodScheduled").filter(|condition| condition.status == "False");
        Pod {
            controller: metadata.controller(),
            object: Reference::new(&KIND, metadata),
            node: spec.node_name.filter(|node| !node.is_empty()),
            phase: status.phase,
            has_mounted: status.has_mounted(),
            is_gated: spec.scheduling_gates.is_some_and(|gates| !gates.is_empty()),
            unschedulable: scheduled.and_then(|condition| condition.message.clone()),
            selector: Selector::of_pod(required, spec.node_selector.unwrap_or_default()),
            placement,
            claims: claims.into(),
            devices: devices.into_iter().filter_map(|claim| claim.resource_claim_name).collect(),
            host_paths: host_paths.into(),
            tolerations: spec.tolerations.unwrap_or_default(),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    node_name: Option<Box<str>>,
    node_selector: Option<BTreeMap<String, String>>,
    affinity: Option<Affinity>,
    topology_spread_constraints: Option<Vec<SpreadConstraint>>,
    containers: Option<Vec<Container>>,
    init_containers: Option<Vec<Container>>,
    resources: Option<Requirements>,
    overhead: Option<Quantities>,
    tolerations: Option<Box<[Toleration]>>,
    scheduling_gates: Option<Vec<IgnoredAny>>,
    volumes: Option<Vec<PodVolume>>,
    resource_claims: Option<Vec<PodDevice>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Affinity {
    node_affinity: Option<NodeAffinity>,
    pod_affinity: PodAffinity,
    pod_anti_affinity: PodAffinity,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Toleration {
    key: Box<str>,
    operator: Box<str>,
    value: Box<str>,
    effect: Box<str>,
    toleration_seconds: Option<i64>,
}

impl Toleration {
    fn covers(&self, taint: &Taint) -> bool {
        (self.key.is_empty() || self.key == taint.key)
            && (self.effect.is_empty() || self.effect == taint.effect)
            && (&*self.operator == "Exists" || self.value == taint.value)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PodVolume {
    name: String,
    persistent_volume_claim: Option<ClaimSource>,
    ephemeral: Option<IgnoredAny>,
    host_path: Option<PathSource>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClaimSource {
    claim_name: Box<str>,
}

#[derive(Deserialize)]
struct PathSource {
    path: Box<str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PodDevice {
    resource_claim_name: Option<Box<str>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: Phase,
    conditions: Option<Vec<Condition>>,
    init_container_statuses: Option<Vec<ContainerStatus>>,
    container_statuses: Option<Vec<ContainerStatus>>,
}

#[derive(Deserialize)]
struct ContainerStatus {
    state: Option<ContainerState>,
}

#[derive(Deserialize)]
struct ContainerState {
    running: Option<IgnoredAny>,
}

impl Status {
    fn condition(&self, name: &str) -> Option<&Condition> {
        self.conditions.iter().flatten().find(|condition| condition.name == name)
    }

    fn has_mounted(&self) -> bool {
        let mut containers = self.init_container_statuses.iter().chain(&self.container_statuses).flatten();
        let runs = containers.any(|container| container.state.as_ref().is_some_and(|state| state.running.is_some()));
        // A kubelet makes a Pod's sandbox only after the mounts, and from 1.29 it says so in this condition.
        match self.condition("PodReadyToStartContainers") {
            Some(sandbox) => runs || sandbox.status == "True",
            None => runs || self.phase != Phase::Pending,
        }
    }
}

/// A ResourceClaim. Once it is allocated, its Pods can run only where its devices are.
pub struct DeviceClaim {
    pub object: Reference,
    pub selector: Selector,
}

#[derive(Deserialize)]
pub struct WireDeviceClaim(Wire<IgnoredAny, DeviceStatus>);

#[derive(Deserialize)]
struct DeviceStatus {
    allocation: Option<Allocation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Allocation {
    node_selector: Option<NodeSelector>,
}

impl DeviceClaim {
    pub fn new(kind: &Arc<KindName>, WireDeviceClaim(wire): WireDeviceClaim) -> Self {
        let required = wire.status.and_then(|status| status.allocation?.node_selector);
        DeviceClaim { object: Reference::new(kind, wire.metadata), selector: Selector::new(required) }
    }
}
