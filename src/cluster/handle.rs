//! One cluster: the way to it, and what has been learnt of what it allows.

use std::{
    collections::HashSet,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use parking_lot::Mutex;
use tokio::time::Instant;

use super::{shapes::Shapes, tuning};
use crate::transport::Transport;

pub struct Cluster {
    pub transport: Transport,
    pub(super) chunk_size: Option<u32>,
    pub(super) listed: AtomicUsize,
    /// The resources that may be listed but not got.
    pub(super) get_forbidden: Mutex<HashSet<String>>,
    /// The resources whose objects cannot be selected by the field that names their node.
    pub(super) unselectable: Mutex<HashSet<String>>,
    pub(super) shapes: Shapes,
    pub(super) lease_access: Mutex<Access>,
    pub(super) lease_names: Mutex<Option<LeaseNames>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Access {
    #[default]
    Unknown,
    Allowed,
    Forbidden,
}

/// What the last list of Leases held.
pub(super) struct LeaseNames {
    pub listed: Instant,
    pub names: Vec<Box<str>>,
}

impl Cluster {
    pub fn new(transport: Transport, chunk_size: Option<u32>) -> Arc<Self> {
        let (listed, get_forbidden, unselectable, shapes, lease_access, lease_names) = Default::default();
        Arc::new(Cluster {
            transport,
            chunk_size,
            listed,
            get_forbidden,
            unselectable,
            shapes,
            lease_access,
            lease_names,
        })
    }

    /// How many requests are worth having in flight.
    pub fn at_once(&self) -> usize {
        tuning::at_once(self.transport.distance())
    }

    /// How many objects the lists have returned so far.
    pub fn listed(&self) -> usize {
        self.listed.load(Relaxed)
    }
}
