//! Lends each test an empty cluster. Emptying one takes milliseconds, and starting one seconds.

use std::{ops::Deref, sync::Mutex, thread};

use crate::{
    prelude::*,
    support::{control_plane::ControlPlane, workloads::*},
};

pub const NFD_GC_ROLE: &[(&str, &str, &[&str])] = &[
    ("", "nodes", &["list", "watch"]),
    ("topology.node.k8s.io", "noderesourcetopologies", &["delete", "list"]),
    ("nfd.k8s-sigs.io", "nodefeatures", &["delete", "list"]),
];

/// Never dropped: the watchdogs of their processes clean up.
static IDLE: Mutex<Vec<ControlPlane>> = Mutex::new(Vec::new());

pub struct Cluster(Option<ControlPlane>);

impl Cluster {
    pub fn empty() -> Self {
        let idle = IDLE.lock().unwrap().pop();
        Cluster(Some(idle.unwrap_or_else(ControlPlane::start)))
    }

    pub fn with(nodes: &[&str], nrts: &[&str]) -> Self {
        let cluster = Self::empty();
        cluster.populate(nodes, nrts);
        cluster
    }

    /// For a test that changes more than objects. The control plane does not come back.
    pub fn keep(mut self) -> ControlPlane {
        self.0.take().unwrap()
    }
}

impl Deref for Cluster {
    type Target = ControlPlane;

    fn deref(&self) -> &ControlPlane {
        self.0.as_ref().unwrap()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        let Some(plane) = self.0.take().filter(|_| !thread::panicking()) else { return };
        let per_node = [NODE, LEASE, NRT, FEATURE, WIDGET, CSI_NODE, ATTACHMENT, EVENT];
        for resource in per_node.into_iter().chain([POD, CLAIM, VOLUME, CAPACITY, STATEFUL_SET, REPLICA_SET, JOB]) {
            plane.call("DELETE", &resource.path(None), &json!({ "gracePeriodSeconds": 0 }));
            for held in plane.names(&resource) {
                plane.patch(&resource, &held, json!({ "metadata": { "finalizers": null } }));
            }
        }
        IDLE.lock().unwrap().push(plane);
    }
}
