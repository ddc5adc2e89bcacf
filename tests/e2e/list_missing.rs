use crate::{prelude::*, support::admin::Admin};

fn gaps(output: &Output) -> Vec<String> {
    let gap = |item: &Value| format!("{} {}", item["node"].as_str().unwrap(), item["kind"].as_str().unwrap());
    output.json()["items"].as_array().unwrap().iter().map(gap).collect()
}

#[test]
fn shows_each_live_node_that_lacks_a_kind() {
    let cluster = Cluster::with(&["a", "b"], &["a", "gone"]);
    cluster.create(&NODE, [NODE.with("c", json!({ "labels": { "pool": "gpu" } }))]);
    cluster.create(&FEATURE, [feature("of-a", "a"), feature("of-c", "c")]);
    let proxy = Proxy::start(&cluster);
    for (args, expected) in [
        ("", &["b NodeResourceTopology", "c NodeResourceTopology"][..]),
        ("--kinds nrt,nodefeature b", &["b NodeFeature", "b NodeResourceTopology"]),
        ("--node-selector pool=gpu", &["c NodeResourceTopology"]),
        ("--older-than 1h", &[]),
        ("node/a", &[]),
    ] {
        let output = proxy.shell.run(&format!("list-missing --exit-code -o json {args}"));
        assert_eq!(gaps(&output.exits(if expected.is_empty() { 0 } else { 3 })), expected, "{args}");
    }
    let output = proxy.shell.run("list-missing -o json").exits(0).says("Checked 3 Nodes for 1 kind: 2 lack an object");
    assert_eq!(output.json()["items"][0], json!({ "node": "b", "apiVersion": NRT.api_version, "kind": NRT.kind }));
    assert_eq!(proxy.shell.run("list-missing --kinds nrt,nodefeature -o name").stdout, "node/b\nnode/c\n");
    assert!(proxy.shell.run("list-missing").stdout.starts_with("NODE   KIND                   NODE AGE\nb  "));
    proxy.shell.run("list-missing --kinds ciliumnode --exit-code").exits(3).says("not installed");
    assert!(proxy.seen().iter().all(|seen| seen.method == "GET"));
}

#[test]
fn neither_a_failed_list_nor_a_node_that_joins_mid_scan_shows_as_a_gap() {
    let cluster = Cluster::with(&["a"], &["a"]);
    let (proxy, admin) = (Proxy::start(&cluster), Admin::clone(&cluster));
    proxy.on("list", &NODE, 1, move || {
        admin.populate(&["new"], &["new"]);
        Action::Pass
    });
    proxy.shell.run("list-missing --exit-code").exits(0);
    proxy.on("list", &NRT, ALWAYS, || Action::status(500, "broken"));
    assert_eq!(proxy.shell.run("list-missing --exit-code").exits(1).says("incomplete").stdout, "");
}
