//! What a diagnosis needs of each object. Whole objects would take ten times the memory.

use std::{borrow::Cow, collections::HashSet, fmt, sync::Arc};

use jiff::Timestamp;
use k8s_openapi::{
    Resource,
    api::{
        core::v1::{self as core, NodeCondition, PersistentVolume, PersistentVolumeClaim},
        storage::v1::{CSIStorageCapacity, VolumeAttachment},
    },
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};

use super::selector::{Labels, Selector};
use crate::orphan::{Finding, Object, kind_label};

pub const HOSTNAME: &str = "kubernetes.io/hostname";
/// The scheduler puts this annotation on a claim, to say where its volume is to be made.
pub const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";

#[derive(Default)]
pub struct Facts {
    pub now: Timestamp,
    /// Every Node, read after the objects below, so that one which has just joined is not taken for missing.
    pub nodes: Vec<LiveNode>,
    pub volumes: Vec<Volume>,
    pub claims: Vec<Claim>,
    pub capacities: Vec<Capacity>,
    pub attachments: Vec<Attachment>,
    /// The Pending Pods, those that are bound to a missing node, and perhaps others that use an unreachable volume.
    pub pods: Vec<Pod>,
    /// The catalogue's objects that have no Node.
    pub findings: Vec<Arc<Finding>>,
    /// The objects of `report` kinds that have one.
    pub reported: Vec<Object>,
    pub leases_were_read: bool,
    pub uses: Uses,
}

/// How much is known of the claims, attachments and Pods that use volumes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Uses {
    #[default]
    Unread,
    ButRunningPods,
    All,
}

impl Facts {
    /// The only labels of a Node that a diagnosis looks at.
    pub fn label_keys(&self) -> HashSet<String> {
        let selectors = (self.volumes.iter().map(|volume| &volume.selector))
            .chain(self.capacities.iter().map(|capacity| &capacity.selector))
            .chain(self.pods.iter().map(|pod| &pod.selector));
        selectors.flat_map(Selector::label_keys).cloned().chain([HOSTNAME.into()]).collect()
    }
}

/// Names one object, and says whether it is being deleted.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reference {
    pub kind: Cow<'static, str>,
    pub api_version: Cow<'static, str>,
    /// The kind as a kubectl command takes it.
    pub resource: Cow<'static, str>,
    pub namespace: Option<String>,
    pub name: String,
    pub uid: String,
    pub deleted: Option<Timestamp>,
    pub finalizers: Vec<String>,
}

impl Reference {
    fn of<R: Resource>(resource: &'static str, metadata: ObjectMeta) -> Self {
        let kind = Reference { kind: R::KIND.into(), api_version: R::API_VERSION.into(), ..Reference::default() };
        Reference { resource: resource.into(), ..kind }.with(metadata)
    }

    /// An object of the same kind.
    pub fn with(self, metadata: ObjectMeta) -> Self {
        Reference {
            namespace: metadata.namespace,
            name: metadata.name.unwrap_or_default(),
            uid: metadata.uid.unwrap_or_default(),
            deleted: metadata.deletion_timestamp.map(|time| time.0),
            finalizers: metadata.finalizers.unwrap_or_default(),
            ..self
        }
    }
}

impl From<&Object> for Reference {
    fn from(object: &Object) -> Self {
        Reference {
            kind: object.kind.name.clone().into(),
            api_version: object.kind.api_version().into(),
            resource: object.kind.rule.to_string().into(),
            namespace: object.namespace.as_deref().map(Into::into),
            name: object.name.to_string(),
            uid: object.uid.to_string(),
            deleted: object.terminating_since.as_ref().and_then(|time| time.parse().ok()),
            finalizers: object.finalizers.iter().map(ToString::to_string).collect(),
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = kind_label(&self.kind, self.api_version.split_once('/').unwrap_or_default().0);
        match &self.namespace {
            Some(namespace) => write!(f, "{kind} {namespace}/{}", self.name),
            None => write!(f, "{kind} {}", self.name),
        }
    }
}

#[derive(Default)]
pub struct LiveNode {
    pub name: String,
    pub labels: Labels,
    pub created: Option<Timestamp>,
    pub deleted: Option<Timestamp>,
    pub finalizers: Vec<String>,
    /// Since when its `Ready` condition has been false or unknown.
    pub not_ready_since: Option<Timestamp>,
}

impl LiveNode {
    pub fn new(metadata: ObjectMeta, conditions: Vec<NodeCondition>, label_keys: &HashSet<String>) -> Self {
        let created = metadata.creation_timestamp.map(|time| time.0);
        let not_ready =
            conditions.into_iter().find(|condition| condition.type_ == "Ready" && condition.status != "True");
        let since = |ready: NodeCondition| ready.last_transition_time.map(|time| time.0).or(created);
        LiveNode {
            name: metadata.name.unwrap_or_default(),
            labels: metadata.labels.into_iter().flatten().filter(|(key, _)| label_keys.contains(key)).collect(),
            created,
            deleted: metadata.deletion_timestamp.map(|time| time.0),
            finalizers: metadata.finalizers.unwrap_or_default(),
            not_ready_since: not_ready.and_then(since),
        }
    }

    pub fn hostname(&self) -> Option<&str> {
        self.labels.iter().find(|(key, _)| key == HOSTNAME).map(|(_, value)| &**value)
    }
}

pub struct Volume {
    pub object: Reference,
    pub selector: Selector,
    /// Its size and its reclaim policy, in words.
    pub terms: String,
    pub data: Data,
    /// Whether it can be attached to only one node at a time.
    pub is_single_node: bool,
    /// The namespace and the name of the claim that it is reserved for.
    pub claim: Option<(String, String)>,
}

/// Where a volume's data is kept.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Data {
    OnTheNode,
    /// Only this CSI driver knows. Some keep copies on other nodes.
    WithDriver(String),
    /// The source is NFS, iSCSI or the like, which outlives the node.
    Elsewhere,
}

impl From<PersistentVolume> for Volume {
    fn from(PersistentVolume { metadata, spec, .. }: PersistentVolume) -> Self {
        let spec = spec.unwrap_or_default();
        let size = spec.capacity.and_then(|mut capacity| capacity.remove("storage")).map(|size| size.0);
        let modes = spec.access_modes.unwrap_or_default();
        Volume {
            object: Reference::of::<PersistentVolume>("pv", metadata),
            selector: Selector::of_volume(spec.node_affinity.and_then(|affinity| affinity.required)),
            terms: Vec::from_iter(size.into_iter().chain(spec.persistent_volume_reclaim_policy)).join(", "),
            data: match spec.csi {
                Some(csi) => Data::WithDriver(csi.driver),
                None if spec.local.is_some() || spec.host_path.is_some() => Data::OnTheNode,
                None => Data::Elsewhere,
            },
            is_single_node: !modes.is_empty() && !modes.iter().any(|mode| mode.ends_with("Many")),
            claim: spec.claim_ref.and_then(|claim| claim.namespace.zip(claim.name)),
        }
    }
}

pub struct Claim {
    pub object: Reference,
    pub volume: Option<String>,
    pub selected_node: Option<String>,
}

impl From<PersistentVolumeClaim> for Claim {
    fn from(PersistentVolumeClaim { mut metadata, spec, .. }: PersistentVolumeClaim) -> Self {
        let selected_node = metadata.annotations.take().and_then(|mut annotations| annotations.remove(SELECTED_NODE));
        Claim {
            object: Reference::of::<PersistentVolumeClaim>("pvc", metadata),
            volume: spec.and_then(|spec| spec.volume_name).filter(|name| !name.is_empty()),
            selected_node: selected_node.filter(|name| !name.is_empty()),
        }
    }
}

pub struct Capacity {
    pub object: Reference,
    pub selector: Selector,
}

impl From<CSIStorageCapacity> for Capacity {
    fn from(CSIStorageCapacity { metadata, node_topology, .. }: CSIStorageCapacity) -> Self {
        let object = Reference::of::<CSIStorageCapacity>("csistoragecapacity", metadata);
        Capacity { object, selector: Selector::of_capacity(node_topology) }
    }
}

pub struct Attachment {
    pub name: String,
    pub node: String,
    /// This is `None` for a volume that is written out in a Pod.
    pub volume: Option<String>,
}

impl From<VolumeAttachment> for Attachment {
    fn from(VolumeAttachment { metadata, spec, .. }: VolumeAttachment) -> Self {
        let name = metadata.name.unwrap_or_default();
        Attachment { name, node: spec.node_name, volume: spec.source.persistent_volume_name }
    }
}

pub struct Pod {
    pub object: Reference,
    pub created: Option<Timestamp>,
    pub node: Option<String>,
    pub phase: String,
    pub selector: Selector,
    /// Whether a scheduling gate holds it back, which is then the first reason why it is Pending.
    pub is_gated: bool,
    /// The names of its claims, which are in its own namespace.
    pub claims: Vec<String>,
    /// The kind and the name of the controller that would make it again.
    pub controller: Option<(String, String)>,
}

impl Pod {
    pub fn waits_to_start(&self) -> bool {
        self.phase == "Pending" && self.object.deleted.is_none() && !self.is_gated
    }
}

impl From<core::Pod> for Pod {
    fn from(core::Pod { mut metadata, spec, status }: core::Pod) -> Self {
        let (spec, name) = (spec.unwrap_or_default(), metadata.name.clone().unwrap_or_default());
        let claim = |volume: core::Volume| match volume.ephemeral {
            Some(_) => Some(format!("{name}-{}", volume.name)),
            None => volume.persistent_volume_claim.map(|source| source.claim_name),
        };
        let controller =
            metadata.owner_references.take().into_iter().flatten().find(|one| one.controller == Some(true));
        Pod {
            created: metadata.creation_timestamp.as_ref().map(|time| time.0),
            object: Reference::of::<core::Pod>("pod", metadata),
            selector: Selector::of_pod(&spec),
            node: spec.node_name.filter(|node| !node.is_empty()),
            phase: status.and_then(|status| status.phase).unwrap_or_else(|| "Pending".into()),
            is_gated: spec.scheduling_gates.is_some_and(|gates| !gates.is_empty()),
            claims: spec.volumes.into_iter().flatten().filter_map(claim).collect(),
            controller: controller.map(|owner| (owner.kind, owner.name)),
        }
    }
}
