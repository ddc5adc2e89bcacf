//! The cluster that is measured: a Lease and an NRT for each Node, and a tenth as many orphans.

use std::{process::Command, thread::sleep, time::Duration};

use serde_json::{Map, Value, json};

use crate::support::{
    assets,
    control_plane::ControlPlane,
    objects::{LEASE, NODE, NRT, lease, numbered},
    shell::Shell,
    workloads::HOSTNAME,
};

pub struct Scene {
    pub cluster: ControlPlane,
    pub nodes: usize,
    pub orphans: Vec<String>,
}

impl Scene {
    pub fn load(nodes: usize, realistic: bool) -> Self {
        Scene::with_orphans(nodes, nodes / 10, realistic)
    }

    pub fn with_orphans(nodes: usize, orphans: usize, realistic: bool) -> Self {
        let scene = Scene { cluster: ControlPlane::start(), nodes, orphans: names("gone", orphans) };
        let live = names("live", nodes);
        scene.cluster.create(&NODE, live.iter().map(|name| if realistic { node(name) } else { NODE.object(name) }));
        // Every Lease counts as a heartbeat for the whole run, which is the most work for the plugin.
        scene.cluster.create(&LEASE, live.iter().map(|name| lease(name, 0, 86_400)));
        scene.cluster.create(&NRT, live.iter().map(|name| nrt(name)));
        scene.restore_orphans();

        let size = scene.cluster.get(&NODE, &live[0]).to_string().len();
        println!("\n## {nodes} Nodes of {size} bytes; {}; {}\n", version("kube-apiserver"), version("etcd"));
        scene
    }

    pub fn restore_orphans(&self) {
        self.cluster.create(&NRT, self.orphans.iter().map(|name| nrt(name)));
        sleep(Duration::from_secs(2)); // The server's caches and its garbage collector catch up.
    }

    /// Adds the system's tools, and what curl needs.
    pub fn shell_at(&self, port: u16) -> Shell {
        let mut shell = self.cluster.shell_at(port, &self.cluster.token);
        shell.set("PATH", format!("{}:/usr/bin:/bin", shell.path("bin").display()));
        shell.set("SERVER", format!("https://127.0.0.1:{port}"));
        shell.set("TOKEN", &self.cluster.token);
        shell.write("ca.crt", self.cluster.authority.cert_pem());
        shell
    }
}

fn version(program: &str) -> String {
    let output = Command::new(assets::program(program)).env_clear().arg("--version").output().unwrap();
    String::from_utf8_lossy(&output.stdout).lines().next().unwrap_or_default().into()
}

pub fn names(prefix: &str, count: usize) -> Vec<String> {
    numbered(prefix, count).into_iter().map(|name| name + ".eu-west-1.compute.internal").collect()
}

pub fn node(name: &str) -> Value {
    let labels: Map<_, _> =
        (0..24).map(|i| (format!("feature.node.kubernetes.io/cpu-cpuid.F{i}"), json!("true"))).collect();
    let image = |i: u32| {
        let digest = format!("{:032x}{:032x}", fastrand::u128(..), fastrand::u128(..));
        json!({ "names": [format!("registry.example/app-{i}@sha256:{digest}"), format!("registry.example/app-{i}:v1")], "sizeBytes": 1 << 27 })
    };
    let condition = |kind: &str| json!({ "type": kind, "status": "True", "reason": "KubeletReady", "lastHeartbeatTime": "2026-01-01T00:00:00Z" });
    let resources = json!({ "cpu": "64", "memory": "256Gi", "pods": "110" });
    let mut node = NODE.with(name, json!({ "labels": labels }));
    node["metadata"]["labels"][HOSTNAME] = name.into();
    node["status"] = json!({
        "capacity": resources,
        "allocatable": resources,
        "conditions": (["Ready", "MemoryPressure", "DiskPressure", "PIDPressure"].map(condition)),
        "images": (0..20).map(image).collect::<Vec<_>>(),
    });
    node
}

pub fn nrt(name: &str) -> Value {
    let resource = |name: &str| json!({ "name": name, "capacity": "32", "allocatable": "30", "available": "12" });
    let zone = |zone: &str| {
        let costs = json!([{ "name": "node-0", "value": 10 }, { "name": "node-1", "value": 21 }]);
        json!({ "name": zone, "type": "Node", "costs": costs, "resources": (["cpu", "memory", "hugepages-1Gi"].map(resource)) })
    };
    let mut nrt = NRT.object(name);
    nrt["zones"] = json!(["node-0", "node-1"].map(zone));
    nrt
}
