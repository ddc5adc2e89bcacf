//! The chart, with the release's image, as real Pods.

use std::{fs, path::PathBuf};

use crate::{agent, machines::timers, prelude::*};

fn install(cluster: &Cluster, values: Value) {
    let shell = cluster.shell();
    shell.write("values.json", values.to_string());
    let mut helm = shell.command(which::which("helm").unwrap());
    helm.args(["install", "nrt-gc", concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/chart"), "--values=values.json"]);
    Process::spawn(&mut helm).finish().exits(0);
}

/// Waits for a Pod of the chart that meets `wanted`.
fn chart_pod(cluster: &Cluster, wanted: impl Fn(&Value) -> bool) -> Value {
    let mut found = None;
    eventually("the chart has such a Pod", || {
        let is_the_charts = |pod: &Value| pod["metadata"]["labels"]["app.kubernetes.io/name"] == "nrt-gc";
        found = cluster.items(&POD).into_iter().find(|pod| is_the_charts(pod) && wanted(pod));
        found.is_some()
    });
    found.unwrap()
}

fn is_ready(pod: &Value) -> bool {
    condition(pod, "Ready")["status"] == "True"
}

fn logs(cluster: &Cluster, pod: &Value) -> String {
    cluster.shell().kubectl(&format!("logs {}", name_of(pod))).exits(0).stdout
}

/// The sandbox sees the processes of every machine, and only the chart's Pod runs this program.
fn process_directory() -> PathBuf {
    let mut processes = fs::read_dir("/proc").unwrap().map(|entry| entry.unwrap().path());
    processes.find(|path| fs::read_to_string(path.join("comm")).is_ok_and(|name| name == "kubectl-nrt-gc\n")).unwrap()
}

fn assert_confined() {
    let read = |file: &str| fs::read_to_string(process_directory().join(file)).unwrap();
    let status = read("status");
    for line in ["Uid:\t65532\t", "CapBnd:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2"] {
        assert!(status.contains(line), "{line}\n{status}");
    }
    assert!(read("mounts").lines().any(|mount| mount.contains(" / ") && mount.contains(" ro,")));
    assert_eq!(read("root/sys/fs/cgroup/memory/memory.limit_in_bytes").trim(), (128 << 20).to_string());
}

#[test]
fn the_deployment_collects_after_a_power_cut_and_its_replacement_after_its_own() {
    Cluster::run(|cluster| {
        cluster.images.add_release();
        let [mut first] = cluster.boot(["first"]);
        // This is the default on Windows, and the probes must be answered over IPv4 all the same.
        let security = json!({ "sysctls": [{ "name": "net.ipv6.bindv6only", "value": "1" }] });
        install(cluster, json!({ "delete": true, "extraArgs": [timers::WATCH_GRACE], "podSecurityContext": security }));
        let [mut second, _third] = cluster.boot(["second", "third"]);
        agent::install(cluster);
        let original = chart_pod(cluster, is_ready);
        assert_eq!(original["spec"]["nodeName"], "first");
        assert_confined();

        second.cut_power();
        cluster.delete(&NODE, ["second"]);
        cluster.until_gone(&NRT, "second");
        let metrics = format!("get --raw {}:8080/proxy/metrics", POD.path_of(name_of(&original)));
        let counted = r#"deleted_total{kind="NodeResourceTopology"} 1"#;
        eventually("the delete is counted", || cluster.shell().kubectl(&metrics).exits(0).stdout.contains(counted));
        assert_eq!(cluster.names(&NRT), ["first", "third"]);

        first.cut_power();
        cluster.delete(&NODE, ["first"]);
        let replacement = chart_pod(cluster, |pod| pod["spec"]["nodeName"] == "third" && is_ready(pod));
        eventually("the replacement deletes", || logs(cluster, &replacement).contains("Deleted"));
        assert_eq!(cluster.names(&NRT), ["third"]);

        // The finalizer keeps the Pod, so that its exit code can be read.
        let name = name_of(&replacement);
        cluster.patch(&POD, name, json!({ "metadata": { "finalizers": ["example.com/keep"] } }));
        cluster.delete(&POD, [name]);
        let ended = cluster.until(&POD, name, "ends", |pod| pod["status"]["phase"] != "Running");
        let container = &ended["status"]["containerStatuses"][0];
        assert_eq!(container["state"]["terminated"]["exitCode"], 0);
        assert_eq!(container["restartCount"], 0);
    });
}

#[test]
fn the_cronjob_collects_after_a_power_cut() {
    Cluster::run(|cluster| {
        cluster.images.add_release();
        let [_first, mut second] = cluster.boot(["first", "second"]);
        agent::install(cluster);
        second.cut_power();
        cluster.delete(&NODE, ["second"]);
        cluster.until_gone(&LEASE, "second");

        install(cluster, json!({ "delete": true, "mode": "cronjob", "schedule": "* * * * *" }));
        let pod = chart_pod(cluster, |pod| pod["status"]["phase"] == "Succeeded");
        assert!(logs(cluster, &pod).contains("Deleted"));
        assert_eq!(cluster.names(&NRT), ["first"]);
    });
}
