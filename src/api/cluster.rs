//! One cluster, and the way to it.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
};

use parking_lot::Mutex;

use crate::transport::{Patience, Transport};

/// How many independent requests are sent at once.
pub const AT_ONCE: usize = 32;

pub struct Cluster {
    pub transport: Transport,
    pub lease_access: Mutex<Access>,
    /// Whether a GET of any Node has been answered. From then on, a refusal singles its Node out.
    pub can_get_nodes: AtomicBool,
    pub(super) chunk_size: Option<u32>,
    pub(super) listed: AtomicUsize,
}

/// What the server has shown of the user's permission to list a resource.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Unknown,
    Allowed,
    Forbidden,
}

impl Cluster {
    pub fn new(transport: Transport, chunk_size: Option<u32>) -> Arc<Self> {
        Arc::new(Cluster {
            transport,
            lease_access: Access::Unknown.into(),
            can_get_nodes: false.into(),
            chunk_size,
            listed: 0.into(),
        })
    }

    /// Another handle over the same session, whose trouble does not slow this one.
    pub fn beside(&self, patience: Patience) -> Arc<Self> {
        Cluster::new(Transport::new(self.transport.session().clone(), patience), self.chunk_size)
    }

    /// How many objects the lists have returned so far.
    pub fn listed(&self) -> usize {
        self.listed.load(Relaxed)
    }
}
