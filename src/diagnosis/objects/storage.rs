//! Volumes, their claims, and the objects around them.

use std::path::Path;

use jiff::Timestamp;
use k8s_openapi::{
    api::{core::v1::PersistentVolumeSpec, storage::v1::VolumeAttachmentSpec},
    apimachinery::pkg::apis::meta::v1::LabelSelector,
};
use serde::{Deserialize, de::IgnoredAny};

use super::{
    demand::Demand,
    marks::{
        GIVEN_UP_WITH, GUARDS, MOVED_EARLIER_FROM, MOVED_FROM, Memo, NO_NAMESPACE, STAND_IN_DRIVER, UNCONFIRMED_SINCE,
        UNFINISHED,
    },
    metadata::{BuiltIn, CLAIM, KindName, Metadata, Owner, Reference, VOLUME, Wire},
    provisioner::{PROVISIONED_BY, Publisher},
    resources::thousandths,
};
use crate::{diagnosis::selector::Selector, orphan::Entry};

/// The scheduler puts this annotation on a claim, to say where its volume is to be made.
pub const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";

static CAPACITY: BuiltIn =
    BuiltIn::new(|| KindName::new("CSIStorageCapacity", "storage.k8s.io/v1", "csistoragecapacity"));
static ATTACHMENT: BuiltIn =
    BuiltIn::new(|| KindName::new("VolumeAttachment", "storage.k8s.io/v1", "volumeattachments.storage.k8s.io"));

#[derive(Deserialize)]
#[serde(from = "Wire<PersistentVolumeSpec, IgnoredAny>")]
pub struct Volume {
    pub object: Reference,
    pub selector: Selector,
    pub capacity: Option<Box<str>>,
    pub reclaim_policy: Option<Box<str>>,
    pub class: Option<Box<str>>,
    /// This is set if local-static-provisioner has published it, and so would again under a new node name.
    pub publisher: Option<Publisher>,
    pub disk: Disk,
    pub is_block: bool,
    pub access_modes: Box<[Box<str>]>,
    /// The claim that it is bound to or reserved for, or that has released it.
    pub claim: Option<ClaimReference>,
    pub given_up_with: Option<Box<str>>,
    was_made_as_guard: bool,
    pub moved_from: Option<Box<str>>,
    moved_earlier_from: Option<Box<str>>,
    pub unconfirmed_since: Option<Timestamp>,
    pub memo: Option<Box<Memo>>,
    pub has_unreadable_memo: bool,
}

impl Volume {
    pub fn is_retained(&self) -> bool {
        self.reclaim_policy.as_deref() == Some("Retain")
    }

    /// Whether it can be attached to only one node at a time.
    pub fn is_single_node(&self) -> bool {
        !self.access_modes.is_empty() && !self.access_modes.iter().any(|mode| mode.ends_with("Many"))
    }

    /// Its capacity, in thousandths of a byte.
    pub fn size(&self) -> u64 {
        self.capacity.as_deref().and_then(thousandths).unwrap_or_default()
    }

    /// Whether Kubernetes binds it to a claim with `demand`, if its `claimRef` names that.
    pub fn meets(&self, demand: &Demand) -> bool {
        self.size() >= demand.size
            && self.is_block == demand.is_block
            && demand.access_modes.iter().all(|mode| self.access_modes.contains(mode))
    }

    /// Whether its `claimRef` names `claim`, and not an earlier one of the same name.
    pub fn is_for(&self, claim: &Claim) -> bool {
        self.claim.as_ref().is_some_and(|own| {
            own.key() == claim.object.key() && own.uid.as_ref().is_none_or(|uid| *uid == claim.object.uid)
        })
    }

    /// Whether it waits for the next claim that has the name of `claim`.
    pub fn is_promised_to(&self, claim: &Claim) -> bool {
        self.claim.as_ref().is_some_and(|own| own.key() == claim.object.key() && own.uid.is_none())
            && claim.volume.as_ref() != Some(&self.object.name)
    }

    pub fn is_reserved(&self) -> bool {
        self.claim.as_ref().is_some_and(|own| &*own.namespace == NO_NAMESPACE)
    }

    /// Whether `recover` has made it, reserved, on a user's word. It then does not show that there is a disk.
    pub fn is_guard(&self) -> bool {
        self.was_made_as_guard && self.is_reserved()
    }

    /// The nodes that `recover` has moved it from, the first one first.
    pub fn earlier_nodes(&self) -> impl Iterator<Item = &str> {
        self.moved_earlier_from.iter().flat_map(|nodes| nodes.split(',')).chain(self.moved_from.as_deref())
    }

    /// The node on which its disk was last known to be, if no move since has been confirmed.
    pub fn unconfirmed_origin(&self) -> Option<&str> {
        self.unconfirmed_since.and(self.earlier_nodes().next())
    }

    /// Whether it has or had a claim.
    pub fn may_have_data(&self) -> bool {
        self.claim.is_some() && !self.is_reserved()
    }

    /// Whether `recover` has given it up, and nothing can erase it or give it to a new claim.
    pub fn is_written_off(&self) -> bool {
        self.given_up_with.is_some() && self.is_retained() && self.claim.is_some()
    }

    pub fn is_stand_in(&self) -> bool {
        matches!(&self.disk, Disk::Csi { driver, .. } if &**driver == STAND_IN_DRIVER)
    }
}

#[derive(PartialEq)]
pub struct ClaimReference {
    pub namespace: Box<str>,
    pub name: Box<str>,
    pub uid: Option<Box<str>>,
}

impl ClaimReference {
    pub fn key(&self) -> (&str, &str) {
        (&self.namespace, &self.name)
    }
}

/// Where a volume's data is kept.
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Disk {
    Local {
        path: Box<str>,
    },
    HostPath {
        path: Box<str>,
    },
    /// Only the driver knows where the data is. Some keep copies on other nodes.
    Csi {
        driver: Box<str>,
        handle: Box<str>,
    },
    /// The source is NFS, iSCSI or the like, which outlives a node.
    Other,
}

impl Disk {
    /// Whether the two would be one disk, if they were on one machine.
    pub fn is_same_as(&self, other: &Disk) -> bool {
        match (self.path(), other.path()) {
            (Some(own), Some(others)) => Path::new(own) == Path::new(others),
            _ => self == other && *self != Disk::Other,
        }
    }

    /// Where it is in a machine's file system, if it is a directory or a device there.
    pub fn path(&self) -> Option<&str> {
        match self {
            Disk::Local { path } | Disk::HostPath { path } => Some(path),
            Disk::Csi { .. } | Disk::Other => None,
        }
    }
}

impl From<Wire<PersistentVolumeSpec, IgnoredAny>> for Volume {
    fn from(wire: Wire<PersistentVolumeSpec, IgnoredAny>) -> Self {
        let spec = wire.spec.unwrap_or_default();
        let disk = match (spec.csi, spec.local, spec.host_path) {
            (Some(csi), ..) => Disk::Csi { driver: csi.driver.into(), handle: csi.volume_handle.into() },
            (_, Some(local), _) => Disk::Local { path: local.path.into() },
            (.., Some(host_path)) => Disk::HostPath { path: host_path.path.into() },
            (None, None, None) => Disk::Other,
        };
        let memo = wire.metadata.annotation(UNFINISHED).map(|text| serde_json::from_str(&text));
        Volume {
            publisher: wire.metadata.annotation(PROVISIONED_BY).and_then(|name| Publisher::called(&name)),
            was_made_as_guard: wire.metadata.annotation(GUARDS).is_some(),
            class: spec.storage_class_name.map(Into::into),
            given_up_with: wire.metadata.annotation(GIVEN_UP_WITH),
            moved_from: wire.metadata.annotation(MOVED_FROM),
            moved_earlier_from: wire.metadata.annotation(MOVED_EARLIER_FROM),
            // A time that cannot be read counts as 1970, which rules out no twin.
            unconfirmed_since: wire.metadata.annotation(UNCONFIRMED_SINCE).map(|time| time.parse().unwrap_or_default()),
            has_unreadable_memo: memo.as_ref().is_some_and(Result::is_err),
            memo: memo.and_then(Result::ok),
            object: Reference::new(&VOLUME, wire.metadata),
            selector: Selector::new(spec.node_affinity.and_then(|affinity| affinity.required)),
            capacity: spec.capacity.and_then(|mut capacity| capacity.remove("storage")).map(|size| size.0.into()),
            reclaim_policy: spec.persistent_volume_reclaim_policy.map(Into::into),
            disk,
            is_block: spec.volume_mode.is_some_and(|mode| mode == "Block"),
            access_modes: spec.access_modes.into_iter().flatten().map(Into::into).collect(),
            claim: spec.claim_ref.map(|claim| ClaimReference {
                namespace: claim.namespace.unwrap_or_default().into(),
                name: claim.name.unwrap_or_default().into(),
                uid: claim.uid.filter(|uid| !uid.is_empty()).map(Into::into),
            }),
        }
    }
}

#[derive(Deserialize)]
#[serde(from = "Wire<ClaimSpec, ClaimStatus>")]
pub struct Claim {
    pub object: Reference,
    pub volume: Option<Box<str>>,
    pub demand: Demand,
    pub selected_node: Option<Box<str>>,
    /// Whether the volume that it was bound to has gone.
    pub is_lost: bool,
    pub controller: Option<Box<Owner>>,
    /// The uids of its owners.
    pub owners: Box<[Box<str>]>,
    pub has_data_source: bool,
}

impl Claim {
    /// Whether it belongs to a Pod, and goes with that.
    pub fn is_ephemeral(&self) -> bool {
        self.controller.as_ref().is_some_and(|owner| &*owner.kind == "Pod")
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClaimSpec {
    volume_name: Option<Box<str>>,
    #[serde(flatten)]
    demand: Demand,
    data_source: Option<IgnoredAny>,
    data_source_ref: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct ClaimStatus {
    phase: Option<String>,
}

impl From<Wire<ClaimSpec, ClaimStatus>> for Claim {
    fn from(Wire { metadata, spec, status }: Wire<ClaimSpec, ClaimStatus>) -> Self {
        let spec = spec.unwrap_or_default();
        Claim {
            selected_node: metadata.annotation(SELECTED_NODE),
            controller: metadata.controller().map(Box::new),
            owners: metadata.owners().map(|owner| owner.uid.clone()).collect(),
            has_data_source: spec.data_source.or(spec.data_source_ref).is_some(),
            demand: spec.demand,
            object: Reference::new(&CLAIM, metadata),
            volume: spec.volume_name.filter(|name| !name.is_empty()),
            is_lost: status.and_then(|status| status.phase).is_some_and(|phase| phase == "Lost"),
        }
    }
}

#[derive(Deserialize)]
#[serde(from = "WireCapacity")]
pub struct Capacity {
    pub object: Reference,
    pub selector: Selector,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireCapacity {
    metadata: Metadata,
    node_topology: Option<LabelSelector>,
}

impl From<WireCapacity> for Capacity {
    fn from(WireCapacity { metadata, node_topology }: WireCapacity) -> Self {
        Capacity { object: Reference::new(&CAPACITY, metadata), selector: Selector::of_capacity(node_topology) }
    }
}

#[derive(Deserialize)]
#[serde(from = "Wire<VolumeAttachmentSpec, IgnoredAny>")]
pub struct Attachment {
    pub object: Reference,
    pub node: Box<str>,
    /// This is `None` for a volume that is written out in a Pod.
    pub volume: Option<Box<str>>,
}

impl From<Wire<VolumeAttachmentSpec, IgnoredAny>> for Attachment {
    fn from(wire: Wire<VolumeAttachmentSpec, IgnoredAny>) -> Self {
        let spec = wire.spec.unwrap_or_default();
        Attachment {
            object: Reference::new(&ATTACHMENT, wire.metadata),
            node: spec.node_name.into(),
            volume: spec.source.persistent_volume_name.map(Into::into),
        }
    }
}

/// A storage vendor's own record of a volume's data on one node, such as a replica.
pub struct VendorVolume {
    pub object: Reference,
    pub entry: &'static Entry,
    pub node: Box<str>,
    /// The CSI handle of the volume that it stands for.
    pub handle: Option<Box<str>>,
}
