//! The facts that detection works from.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use jiff::{SignedDuration, Timestamp};

use super::{Kind, NodeKey};

/// The metadata of one per-node object. A scan holds one for every object, so it is kept small.
#[derive(Clone, Debug)]
pub struct Object {
    pub kind: Arc<Kind>,
    pub namespace: Option<Box<str>>,
    pub name: Box<str>,
    pub uid: Box<str>,
    pub resource_version: Box<str>,
    pub created: Option<Timestamp>,
    pub terminating: bool,
    /// The value of the label that names its Node, for kinds that use one.
    pub node_label: Option<Box<str>>,
    /// The value of the annotation `nrt-gc/keep`.
    pub keep: Option<Box<str>>,
    pub owners: Box<[Box<str>]>,
    pub finalizers: Box<[Box<str>]>,
}

impl Object {
    pub fn node(&self) -> Option<&str> {
        match self.kind.rule.node_key {
            NodeKey::Name => Some(&self.name),
            NodeKey::Label(_) => self.node_label.as_deref().filter(|node| !node.is_empty()),
        }
    }
}

/// The name of every Node in the cluster. There is no empty default to mistake for an answer.
#[derive(Debug)]
pub struct Nodes(pub(super) HashSet<Box<str>>);

impl Nodes {
    /// A Node left out of `names` would make orphans of its objects.
    pub fn from_complete_list(names: impl IntoIterator<Item = Box<str>>) -> Self {
        Nodes(names.into_iter().collect())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|name| &**name)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    pub fn own(&self, object: &Object) -> bool {
        object.node().is_some_and(|node| self.contains(node))
    }
}

/// A Lease that had not expired when it was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heartbeat {
    pub renewed: Timestamp,
    pub expires: Timestamp,
}

impl Heartbeat {
    /// What the kubelet uses unless configured otherwise.
    const DEFAULT_SECONDS: i32 = 40;

    pub fn of_lease(renewed: Timestamp, seconds: Option<i32>, now: Timestamp) -> Option<Self> {
        let duration = SignedDuration::from_secs(seconds.unwrap_or(Self::DEFAULT_SECONDS).into());
        let expires = renewed.checked_add(duration).unwrap_or(Timestamp::MAX);
        (expires >= now).then_some(Heartbeat { renewed, expires })
    }
}

/// Heartbeats by node name.
pub type Heartbeats = HashMap<Box<str>, Heartbeat>;
