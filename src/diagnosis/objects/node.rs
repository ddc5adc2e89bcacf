//! A Node that exists.

use std::{collections::HashSet, sync::Arc};

use jiff::Timestamp;
use serde::Deserialize;

use super::{
    metadata::{BuiltIn, Condition, KindName, Reference, Time, Wire},
    resources::{Quantities, Resources},
};

pub const HOSTNAME: &str = "kubernetes.io/hostname";
/// This taint tells Kubernetes that a machine is off, so that it lets the Pods and the attached volumes go.
pub const OUT_OF_SERVICE: &str = "node.kubernetes.io/out-of-service";
const CONTROL_PLANE_LABELS: [&str; 3] =
    ["node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master", "node-role.kubernetes.io/etcd"];
/// These providers name a Node for its instance, whose local disks are discarded when it stops.
const CLOUDS: [&str; 3] = ["aws://", "azure://", "gce://"];

static KIND: BuiltIn = BuiltIn::new(|| KindName::new("Node", "v1", "nodes"));

pub struct Node {
    pub object: Reference,
    /// These are sorted by key.
    pub labels: Box<[Arc<Label>]>,
    pub taints: Vec<Taint>,
    /// This is `None` for a Ready Node, and for one so new that it has no `Ready` condition.
    pub outage: Option<Outage>,
    pub identifiers: Vec<Identifier>,
    pub allocatable: Resources,
}

#[derive(PartialEq, Eq, Hash)]
pub struct Label {
    pub key: Box<str>,
    pub value: Box<str>,
}

/// Holds each label once, since thousands of Nodes have the same hundred.
pub type LabelPool = HashSet<Arc<Label>>;

pub struct Taint {
    pub key: Box<str>,
    pub value: Box<str>,
    pub effect: Box<str>,
    pub added: Option<Timestamp>,
}

pub struct Outage {
    pub since: Option<Timestamp>,
    pub message: Option<Box<str>>,
}

/// Something that a machine keeps when it changes its name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Identifier {
    MachineId(Box<str>),
    SystemUuid(Box<str>),
    ProviderId(Box<str>),
    Address(Box<str>),
}

impl Node {
    pub fn new(WireNode(Wire { mut metadata, spec, status }): WireNode, pool: &mut LabelPool) -> Self {
        let mut labels = Vec::new();
        for (key, value) in metadata.labels.take().unwrap_or_default() {
            let label = Label { key, value };
            let label = pool.get(&label).cloned().unwrap_or_else(|| Arc::new(label));
            pool.insert(label.clone());
            labels.push(label);
        }
        let spec = spec.unwrap_or_default();
        let status = status.unwrap_or_default();

        let info = status.node_info.unwrap_or_default();
        let known = |text: Option<Box<str>>| text.filter(|text| !text.is_empty());
        let mut identifiers = Vec::new();
        if let Some(id) = known(info.machine_id) {
            identifiers.push(Identifier::MachineId(id));
        }
        if let Some(id) = known(info.system_uuid) {
            identifiers.push(Identifier::SystemUuid(id));
        }
        if let Some(id) = known(spec.provider_id) {
            identifiers.push(Identifier::ProviderId(id));
        }
        for address in status.addresses.into_iter().flatten().filter(|address| address.sort == "InternalIP") {
            identifiers.push(Identifier::Address(address.address));
        }

        let mut conditions = status.conditions.into_iter().flatten();
        let not_ready = conditions.find(|condition| condition.name == "Ready" && condition.status != "True");
        let outage = not_ready.map(|condition| Outage {
            since: condition.last_transition_time.map(|time| time.0),
            message: condition.message,
        });
        let taints = spec.taints.into_iter().flatten().map(Taint::from).collect();
        let allocatable = Resources::new(&status.allocatable.unwrap_or_default(), 0);
        Node {
            object: Reference::new(&KIND, metadata),
            labels: labels.into(),
            taints,
            outage,
            identifiers,
            allocatable,
        }
    }

    pub fn name(&self) -> &str {
        &self.object.name
    }

    pub fn is_ready(&self) -> bool {
        self.outage.is_none()
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        let place = self.labels.binary_search_by(|label| (*label.key).cmp(key)).ok()?;
        Some(&self.labels[place].value)
    }

    pub fn hostname(&self) -> Option<&str> {
        self.label(HOSTNAME)
    }

    pub fn is_cordoned(&self) -> bool {
        self.taints.iter().any(|taint| &*taint.key == "node.kubernetes.io/unschedulable")
    }

    pub fn out_of_service_taint(&self) -> Option<&Taint> {
        self.taints.iter().find(|taint| &*taint.key == OUT_OF_SERVICE)
    }

    /// Only with this effect does the taint evict Pods.
    pub fn is_fenced(&self) -> bool {
        self.taints.iter().any(|taint| &*taint.key == OUT_OF_SERVICE && &*taint.effect == "NoExecute")
    }

    /// Whether it cannot be an earlier Node's machine under a new name, with that Node's local disks.
    pub fn is_cloud_instance(&self) -> bool {
        let is_of_a_cloud = |id: &str| CLOUDS.iter().any(|cloud| id.starts_with(cloud));
        self.identifiers.iter().any(|identifier| matches!(identifier, Identifier::ProviderId(id) if is_of_a_cloud(id)))
    }

    pub fn is_control_plane(&self) -> bool {
        CONTROL_PLANE_LABELS.iter().any(|key| self.label(key).is_some())
    }
}

#[derive(Deserialize)]
pub struct WireNode(Wire<Spec, Status>);

#[derive(Default, Deserialize)]
struct Spec {
    taints: Option<Vec<WireTaint>>,
    #[serde(rename = "providerID")]
    provider_id: Option<Box<str>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WireTaint {
    key: Box<str>,
    value: Box<str>,
    effect: Box<str>,
    time_added: Option<Time>,
}

impl From<WireTaint> for Taint {
    fn from(WireTaint { key, value, effect, time_added }: WireTaint) -> Self {
        Taint { key, value, effect, added: time_added.map(|time| time.0) }
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    conditions: Option<Vec<Condition>>,
    addresses: Option<Vec<Address>>,
    node_info: Option<Info>,
    allocatable: Option<Quantities>,
}

#[derive(Deserialize)]
struct Address {
    #[serde(rename = "type")]
    sort: String,
    address: Box<str>,
}

#[derive(Default, Deserialize)]
struct Info {
    #[serde(rename = "machineID")]
    machine_id: Option<Box<str>>,
    #[serde(rename = "systemUUID")]
    system_uuid: Option<Box<str>>,
}
