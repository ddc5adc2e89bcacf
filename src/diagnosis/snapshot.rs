//! All that was read of one cluster.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use jiff::Timestamp;

use super::{
    mention::Mention,
    objects::{
        Attachment, Capacity, Claim, DeviceClaim, Event, Node, Pod, Reference, Resources, VendorVolume, Volume,
        Workload,
    },
};
use crate::orphan::Finding;

#[derive(Default)]
pub struct Snapshot {
    pub now: Timestamp,
    /// Every Node that can be seen. They are read after the objects, so that a new one is not taken for missing.
    pub nodes: Vec<Node>,
    /// What the server said when it was asked for each name that is not among the Nodes.
    pub asked: BTreeMap<Box<str>, Answer>,
    /// The names under which a kubelet's Lease is being renewed.
    pub heartbeats: BTreeSet<Box<str>>,
    pub volumes: Vec<Volume>,
    pub claims: Vec<Claim>,
    pub capacities: Vec<Capacity>,
    pub attachments: Vec<Attachment>,
    /// The Pending Pods, and those that a [`Read`](super::Read) has asked for.
    pub pods: Vec<Pod>,
    /// What the Pods of each node ask for. It is known only once every Pod has been listed.
    pub requested: Option<HashMap<Box<str>, Resources>>,
    pub workloads: Vec<Workload>,
    pub devices: Vec<DeviceClaim>,
    pub vendor_volumes: Vec<VendorVolume>,
    pub failed_mounts: Vec<Event>,
    pub node_removals: Vec<Event>,
    /// The Events of kubelets whose Node does not exist.
    pub kubelet_events: Vec<Event>,
    /// The catalogue's objects that had no Node when they were read, and all those of its `report` kinds.
    pub catalogued: Vec<Catalogued>,
    pub mentions: Vec<Mention>,
    /// The sources that could not be read, or that were left out to be quick.
    pub unread: BTreeSet<Source>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    NotFound,
    /// The answer is not the API server's own "not found", so a gateway may be hiding the Node.
    Withheld,
    Failed,
}

pub struct Catalogued {
    pub object: Reference,
    pub node: Box<str>,
    /// The verdict of `list-orphans`, if it has no Node.
    pub finding: Option<Arc<Finding>>,
}

/// A source of signs that a machine is alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumIter)]
pub enum Source {
    Nodes,
    Leases,
    Volumes,
    Claims,
    Attachments,
    Pods,
    Events,
    VendorVolumes,
    /// These hold no sign of life. Only `recover` needs all of them, to know who makes a claim again.
    StatefulSets,
}
