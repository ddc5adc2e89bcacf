//! What would go with some Nodes.

use super::{assert_says, cluster, items, page};
use crate::support::workloads::*;

#[test]
fn only_what_no_other_node_could_take_over_is_at_risk_and_the_nodes_count_together() {
    let cluster = cluster();
    let old = |name: &str| {
        let mut node = machine(name);
        node["metadata"]["labels"]["pool"] = "old".into();
        node
    };
    cluster.create_nodes([old("a"), old("b"), machine("c")]);
    let mut only = disk_on("a", "only");
    only["spec"]["capacity"]["storage"] = "700Gi".into();
    cluster.create_bound(only, "only");
    cluster.create_bound(local_volume("mirrored", where_label(HOSTNAME, &["a", "b"])), "mirrored");
    cluster.create_bound(network_volume("network"), "network");
    cluster.create_bound(disk_on("c", "elsewhere"), "elsewhere");
    let on_a = |name: &str, claims: &[&str], kind: &str| made_by(on_node(pod(name, claims), "a"), kind, name);
    cluster.create_running([
        on_node(pod("bare", &[]), "a"),
        on_a("mirrored", &["mirrored"], "StatefulSet"),
        on_a("network", &["network"], "StatefulSet"),
        on_a("agent", &[], "DaemonSet"),
    ]);

    let shell = cluster.shell();
    let at_risk =
        |args: &str| items(&shell.run(&format!("inspect {args} -o json --fail-on AtRisk")).exits(3)).join(" ");
    assert_eq!(at_risk("a"), "PersistentVolume/only=AtRisk PersistentVolumeClaim/only=AtRisk Pod/bare=AtRisk");
    assert_eq!(at_risk("--node-selector pool=old"), at_risk("a b"));
    assert!(
        at_risk("a b").contains("PersistentVolume/mirrored=AtRisk") && at_risk("a b").contains("Pod/mirrored=AtRisk")
    );
    assert_says(&page(&shell, "a"), &["PersistentVolume only: 700Gi"]);
    assert!(!page(&shell, "a").contains("no sign of trouble"));
    shell.run("inspect b --fail-on AtRisk").exits(0);
    assert_eq!(shell.run("inspect").exits(0).stdout, "");

    shell.run("inspect --fail-on AtRisk").exits(2).says("--node-selector");
    shell.run("inspect --node-selector pool=odl --fail-on AtRisk").exits(1).says("matches no Node");
    shell.run("inspect aa --fail-on AtRisk").exits(1);
    shell.run("inspect --node-selector ===").exits(1).says("selector");
}
