//! What the tests in virtual time share. Under a paused clock, minutes pass at once.

pub mod incident;
mod logs;
pub mod samples;
mod server;
mod simulation;

use std::{sync::Arc, time::Duration};

pub use logs::said;
pub use server::{
    ATTACHMENTS, CLAIMS, EVENTS, FEATURES, Fault, LEASES, METERS, NODES, NRTS, Network, PODS, STATEFUL_SETS, Seen,
    Server, VOLUMES, key,
};

use crate::{
    api::Cluster,
    connect::Session,
    transport::{Patience, Transport},
};

pub const fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

impl Server {
    /// A server with these Nodes and NodeResourceTopologies. It also starts the test's log afresh.
    pub fn with(nodes: &[&str], nrts: &[&str]) -> Self {
        logs::record();
        let server = Server::new();
        for name in nodes.iter() {
            server.add(NODES, name);
        }
        for name in nrts.iter() {
            server.add(NRTS, name);
        }
        server
    }

    pub fn session(&self) -> Session {
        let server = self.clone();
        Session::in_memory(tower::service_fn(move |_| server.clone().connect()))
    }

    pub fn cluster(&self, patience: Patience) -> Arc<Cluster> {
        Cluster::new(Transport::new(self.session(), patience), None)
    }
}
