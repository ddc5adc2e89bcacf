//! Situations in which something that is in use looks like an orphan. Each has a true orphan too, which must go.

use crate::{
    prelude::*,
    watch::{rows, synced},
};

#[test]
fn the_locks_that_k0s_keeps_among_the_node_leases_are_left_out() {
    let cluster = Cluster::with(&["a"], &[]);
    let held_by = |name: &str, seconds_ago, holder: Value| {
        let mut lease = lease(name, seconds_ago, 60);
        lease["spec"]["holderIdentity"] = holder;
        lease
    };
    let locks = ["k0s-ctrl-head-1", "k0s-ctrl-head-2", "k0s-ctrl-head-3", "k0s-endpoint-reconciler"];
    let states = [(600, json!("")), (600, json!("3f9ac0de")), (600, Value::Null), (0, json!("77b1e5aa"))];
    cluster.create(&LEASE, locks.iter().zip(states).map(|(name, (age, holder))| held_by(name, age, holder)));
    let shell = cluster.shell();
    for selection in ["--kinds known", "--kinds lease --ignore-heartbeat", "--rule leases.coordination.k8s.io=name"] {
        cluster.create(&LEASE, [lease("gone", 600, 40)]);
        let output = shell.run(&format!("prune --yes --allow-all -o json {selection}")).exits(0);
        assert_eq!(output.each("result"), ["gone=Deleted"], "{selection}");
    }

    cluster.create(&LEASE, [lease("gone", 600, 40)]);
    let watch = synced(&shell, "--yes --grace 0s --kinds lease --ignore-heartbeat");
    watch.until("the node's Lease goes", || rows(&watch) == ["gone Orphaned Deleted"]);
    assert_eq!(cluster.names(&LEASE), locks);
}

#[test]
fn openshifts_names_for_roles_and_namespaces_are_refused_as_the_originals_are() {
    const BINDING: Resource =
        resource("authorization.openshift.io/v1", "ClusterRoleBinding", "clusterrolebindings", None);
    const PROJECT: Resource = resource("project.openshift.io/v1", "Project", "projects", None);
    let cluster = Cluster::with(&["a"], &["gone"]).keep();
    cluster.install([&BINDING, &PROJECT]);
    let shell = cluster.shell();
    for alias in [BINDING, PROJECT] {
        shell.write("backup.json", json!({ "kind": "List", "items": [alias.object("smuggled")] }).to_string());
        shell.run("restore backup.json").exits(1).says("nothing was restored");
        assert!(cluster.names(&alias).is_empty());
    }

    cluster.add(&PROJECT, ["a", "payments"]);
    shell.run("prune --yes --rule projects.project.openshift.io=name").exits(2).says("Namespace");
    shell.run("prune --yes").exits(0).says("1 Deleted");
    assert_eq!(cluster.names(&PROJECT), ["a", "payments"]);
}
