//! Objects that a live Node may have under another name.

use crate::{
    prelude::*,
    watch::{rows, synced},
};

fn with_hostname(name: &str, hostname: &str) -> Value {
    NODE.with(name, json!({ "labels": { "kubernetes.io/hostname": hostname } }))
}

/// Only `gone` is an orphan.
fn confusing() -> Cluster {
    let cluster = Cluster::with(&["a.lab.test", "b", "heir"], &["a", "b.lab.test", "rack-7", "heir", "gone"]);
    cluster.create(&NODE, [with_hostname("i-0abc", "rack-7")]);
    cluster.create(&NRT, [NRT.with("old-id", owned_by(&cluster.get(&NODE, "heir")))]);
    cluster
}

const KEPT: [&str; 5] = ["a", "b.lab.test", "heir", "old-id", "rack-7"];

#[test]
fn they_are_kept_and_the_reason_names_the_node() {
    let cluster = confusing();
    let shell = cluster.shell();
    let output = shell.run("list-orphans -o json").exits(0);
    assert_eq!(output.json()["summary"]["statuses"]["Ambiguous"], 4);
    let reasons: Vec<String> = output.each("reason").into_iter().filter(|reason| !reason.starts_with("gone")).collect();
    for (reason, node) in reasons.iter().zip(["a.lab.test", "b", "heir", "i-0abc"]) {
        assert!(reason.contains(&format!("Node {node} ")), "{reason}");
    }
    assert_eq!(shell.run("list-orphans -o name").stdout.lines().count(), 1);

    // With many Nodes that lack an object, hostnames are read in another way.
    cluster.add(&NODE, numbered("bare", 20));
    shell.run("prune --yes --allow-all").exits(0).says("1 Deleted, 4 kept");
    assert_eq!(cluster.names(&NRT), KEPT);
}

#[test]
fn watch_keeps_them_until_that_node_goes() {
    let cluster = confusing();
    let shell = cluster.shell();
    let watch = synced(&shell, "--yes --grace 0s");
    watch.until("all are judged", || rows(&watch).len() == 5);
    assert_eq!(cluster.names(&NRT), KEPT);

    // These two come after the full scan.
    cluster.create(&NODE, [with_hostname("i-0def", "rack-8")]);
    cluster.add(&NRT, ["rack-8"]);
    cluster.delete(&NODE, ["a.lab.test", "heir", "i-0abc", "i-0def"]);
    watch.until("only b's is left", || cluster.names(&NRT) == ["b.lab.test"]);
}

#[test]
fn a_node_with_an_object_under_its_own_name_was_renamed() {
    let cluster = Cluster::with(&["a.lab.test", "b", "b.lab.test"], &["a.lab.test", "b", "b.lab.test"]);
    cluster.create(&NRT, [NRT.with("a", json!({ "labels": { "era": "old" } }))]);
    let shell = cluster.shell();
    for narrowed in ["", "a", "-l era=old"] {
        assert_eq!(shell.run(&format!("list-orphans -o json {narrowed}")).each("status"), ["a=Orphaned"], "{narrowed}");
    }
    let watch = synced(&shell, "--yes --grace 0s");
    cluster.delete(&NODE, ["b"]);
    watch.until("the old names go", || cluster.names(&NRT) == ["a.lab.test", "b.lab.test"]);
}

#[test]
fn watch_knows_a_hostname_that_is_set_later() {
    let cluster = Cluster::with(&["i-0abc", "rack-7"], &["rack-7"]);
    let shell = cluster.shell();
    let watch = synced(&shell, "--yes --grace 0s");
    cluster.patch(&NODE, "i-0abc", with_hostname("i-0abc", "rack-7"));
    cluster.delete(&NODE, ["rack-7"]);
    watch.until("it is judged", || rows(&watch) == ["rack-7 Ambiguous -"]);
}
