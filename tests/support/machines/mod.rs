//! A cluster of machines, each with a real kubelet, containerd and a disk that outlives it.
//!
//! It needs root, so only `tests/cluster/` includes it. Each test gets a sandbox of its own, in which the API server is
//! 10.96.0.1, machine N is 10.96.1.N, and that machine's Pods are in 10.88.N.0/24.

pub mod images;
pub mod journal;
mod machine;
pub mod sandbox;
pub mod timers;
mod tools;

use std::{cell::Cell, ops::Deref};

use serde_json::Value;

use self::images::Images;
pub use self::machine::Machine;
use crate::support::{
    control_plane::ControlPlane,
    eventually, holds_in_time,
    objects::{NODE, Resource},
    pki::SERVICE_ADDRESS,
    process::Process,
};

pub struct Cluster {
    plane: ControlPlane,
    pub images: Images,
    machines_made: Cell<u8>,
    _components: [Process; 2],
}

impl Cluster {
    /// Runs `test` in a sandbox, on a cluster that has no machine yet.
    pub fn run(test: impl FnOnce(&Cluster)) {
        sandbox::run(|| test(&Cluster::start()));
    }

    fn start() -> Self {
        // The server has the address and the port of the `kubernetes` Service, so Pods need no kube-proxy to reach it.
        let mut server_flags = vec![
            "--bind-address=0.0.0.0".into(),
            format!("--advertise-address={SERVICE_ADDRESS}"),
            format!("--service-cluster-ip-range={SERVICE_ADDRESS}/24"),
            "--authorization-mode=Node".into(),
            "--enable-admission-plugins=NodeRestriction".into(),
            "--kubelet-preferred-address-types=InternalIP".into(),
        ];
        server_flags.extend(timers::api_server_flags());
        let plane = ControlPlane::start_with(Some(443), server_flags);

        let mut controller_flags = vec!["--root-ca-file=ca.crt".into(), "--flex-volume-plugin-dir=flex".into()];
        controller_flags.extend(timers::controller_flags());
        let controllers = plane.start_component("kube-controller-manager", &controller_flags).unwrap();
        let scheduler = plane.start_scheduler().unwrap();
        let images = Images::with_busybox();
        for needed_by_pods in ["configmaps/kube-root-ca.crt", "serviceaccounts/default"] {
            controllers
                .until(needed_by_pods, || plane.answers(&format!("/api/v1/namespaces/default/{needed_by_pods}")));
        }
        Cluster { plane, images, machines_made: Cell::new(0), _components: [controllers, scheduler] }
    }

    /// Makes a machine for each name, and returns once their Nodes can take Pods.
    pub fn boot<const N: usize>(&self, names: [&str; N]) -> [Machine<'_>; N] {
        let machines = names.map(|name| {
            self.machines_made.set(self.machines_made.get() + 1);
            let mut machine = Machine::new(&self.plane, &self.images, self.machines_made.get(), name);
            machine.power_on();
            machine
        });
        for machine in &machines {
            machine.until_ready();
        }
        machines
    }

    /// Waits until the object exists and meets `condition`, and returns it as it was then.
    #[track_caller]
    pub fn until(&self, resource: &Resource, name: &str, what: &str, condition: impl Fn(&Value) -> bool) -> Value {
        let mut object = None;
        let holds = holds_in_time(|| {
            object = self.find(resource, name);
            object.as_ref().is_some_and(&condition)
        });
        assert!(holds, "gave up waiting until {} {name} {what}: {object:#?}\n{}", resource.kind, self.events());
        object.unwrap()
    }

    #[track_caller]
    pub fn until_gone(&self, resource: &Resource, name: &str) {
        eventually(&format!("{} {name} is gone", resource.kind), || self.find(resource, name).is_none());
    }

    #[track_caller]
    pub fn until_not_ready(&self, node: &str) -> Value {
        self.until(&NODE, node, "is unreachable", |node| {
            let mut taints = node["spec"]["taints"].as_array().into_iter().flatten();
            taints.any(|taint| taint["key"] == "node.kubernetes.io/unreachable" && taint["effect"] == "NoExecute")
        })
    }

    fn events(&self) -> String {
        self.shell().kubectl("get events -A").stdout
    }
}

impl Deref for Cluster {
    type Target = ControlPlane;

    fn deref(&self) -> &ControlPlane {
        &self.plane
    }
}
