//! Leases, as a sign that a node without a Node may still be running.

use crate::{
    prelude::*,
    watch::{rows, synced},
};

const FORBIDDEN: &str = r#"User "me" cannot list resource "leases""#;

#[test]
fn a_node_whose_lease_is_renewed_is_kept() {
    let cluster = Cluster::with(&["a"], &["beating", "silent"]);
    cluster.create(&LEASE, [lease("beating", 4, 600), lease("silent", 50, 40)]);
    let shell = cluster.shell();

    let output = shell.run("prune --yes --kinds all -o json").exits(0);
    assert_eq!(output.each("status"), ["beating=Heartbeating", "silent=Orphaned"].repeat(2));
    assert!(
        output.each("reason")[0].starts_with("beating=Node not found, but its Lease was renewed")
            && !output.stdout.contains("kubelet")
    );
    assert_eq!(shell.run("prune --yes --ignore-heartbeat -o json").each("result"), ["beating=Deleted"]);
}

#[test]
fn a_heartbeat_is_judged_by_the_servers_clock() {
    let cluster = Cluster::with(&["a"], &["b"]);
    cluster.create(&LEASE, [lease("b", 3600, 600)]);
    let proxy = Proxy::start(&cluster);
    let an_hour_ago = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(1);
    proxy
        .script(move |_| Action::PassWithHeader("date", an_hour_ago.strftime("%a, %d %b %Y %H:%M:%S GMT").to_string()));
    assert_eq!(proxy.shell.run("list-orphans -o json").each("status"), ["b=Heartbeating"]);
}

#[test]
fn leases_that_cannot_be_read_void_the_scan_unless_rbac_forbids_them() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let proxy = Proxy::start(&cluster);
    proxy.on("list", &LEASE, ALWAYS, || Action::status(500, "broken"));
    proxy.shell.run("prune --yes").exits(1).says("cannot list leases");
    assert_eq!(cluster.names(&NRT), ["b"]);

    cluster.create(&FEATURE, [feature("of-b", "b")]);
    let shell = cluster.shell_at(cluster.port, &cluster.token_for(NFD_GC_ROLE));
    let output = shell.run("prune --yes --kinds nrt,nodefeature --backup saved.json").exits(0).says("2 Deleted");
    assert_eq!(output.stderr.matches("without heartbeats").count(), 1);
    assert_eq!(
        cluster
            .shell()
            .kubectl(&format!("create -f {}", shell.path("saved.json").display()))
            .exits(0)
            .stdout
            .lines()
            .count(),
        2
    );
}

#[test]
fn a_lease_that_its_node_owns_goes_with_it_and_shows_nothing() {
    let cluster = Cluster::with(&["a", "old-kubelet", "new-kubelet"], &["a", "old-kubelet", "new-kubelet"]).keep();
    let nodes = ["old-kubelet", "new-kubelet"];
    cluster.create(&LEASE, nodes.map(|node| lease(node, 0, 3600)));
    for node in nodes {
        cluster.patch(&LEASE, node, json!({ "metadata": owned_by(&cluster.get(&NODE, node)) }));
    }
    let collector = cluster.start_controllers("garbagecollector");
    cluster.delete(&NODE, nodes);
    match &collector {
        Some(collector) => collector.until("Kubernetes collects the Leases", || cluster.names(&LEASE).is_empty()),
        None => cluster.delete(&LEASE, nodes),
    }
    // As a kubelet of 1.28 or earlier does.
    cluster.create(&LEASE, [lease("old-kubelet", 0, 3600)]);

    let shell = cluster.shell();
    assert_eq!(shell.run("list-orphans -o json").each("status"), ["new-kubelet=Orphaned", "old-kubelet=Heartbeating"]);
    let watch = synced(&shell, "--yes --grace 0s");
    watch.until("both are judged", || rows(&watch) == ["old-kubelet Heartbeating -", "new-kubelet Orphaned Deleted"]);
}

#[test]
fn a_lease_that_cannot_be_read_keeps_only_its_own_nodes_objects() {
    let cluster = Cluster::with(&["a"], &["a", "b", "odd"]);
    cluster.create(
        &LEASE,
        ["a", "odd"].map(|node| {
            let mut lease = lease(node, 0, 40);
            lease["spec"]["renewTime"] = "9999-12-31T23:59:59.000000Z".into();
            lease
        }),
    );
    let mut expired = lease("b", 600, 40);
    expired["spec"]["acquireTime"] = "9999-12-31T23:59:59.000000Z".into();
    cluster.create(&LEASE, [expired]);
    let shell = cluster.shell();
    let output = shell.run("list-orphans -o json").exits(0);
    assert_eq!(output.each("status"), ["b=Orphaned", "odd=Heartbeating"]);
    assert!(output.each("reason")[1].ends_with("cannot be read"));
    let watch = synced(&shell, "--yes --grace 0s");
    watch.until("both are judged", || rows(&watch) == ["odd Heartbeating -", "b Orphaned Deleted"]);
}

#[test]
fn only_a_ready_servers_repeated_403_switches_heartbeats_off() {
    let cluster = Cluster::with(&["a"], &["b"]);
    cluster.create(&LEASE, [lease("b", 0, 3600)]);
    let proxy = Proxy::start(&cluster);
    proxy.on("list", &LEASE, 1, || Action::status(403, FORBIDDEN));
    assert_eq!(proxy.shell.run("prune --yes -o json").exits(0).each("status"), ["b=Heartbeating"]);

    proxy.on("list", &LEASE, ALWAYS, || Action::Reply(403, "<html>Blocked</html>".into()));
    proxy.shell.run("prune --yes").exits(1);
    proxy.on("list", &LEASE, ALWAYS, || Action::status(403, "the session policy refuses this"));
    proxy.shell.run("prune --yes").exits(1).says("session policy");
    proxy.script(|seen| match seen {
        _ if seen.uri == "/readyz" => Action::Reply(500, "starting".into()),
        _ if seen.is("list", &LEASE) => Action::status(403, FORBIDDEN),
        _ => Action::Pass,
    });
    proxy.shell.run("prune --yes").exits(1).says("not ready");
    assert_eq!(cluster.names(&NRT), ["b"]);
}
