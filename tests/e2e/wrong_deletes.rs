//! Situations in which something that is in use looks like an orphan. Each has a true orphan too, which must go.

use crate::{
    prelude::*,
    support::{admin::Admin, terminal::Terminal},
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

/// As Teleport does under a role for `dev-*`: lists lack the other Nodes, and a GET of one is refused in RBAC's words.
fn hiding_production(cluster: &Cluster) -> Proxy {
    hiding_production_and_refusing(cluster, |uri| !uri.contains("/dev-"))
}

fn hiding_production_and_refusing(cluster: &Cluster, is_refused: fn(&str) -> bool) -> Proxy {
    let (proxy, admin) = (Proxy::start(cluster), Admin::clone(cluster));
    proxy.script(move |seen| match seen.verb(&NODE) {
        Some("get") if is_refused(&seen.uri) => {
            Action::status(403, r#"nodes "prod-1" is forbidden: User "me" cannot get resource "nodes""#)
        }
        Some("list") => {
            let mut list = admin.call("GET", &seen.uri, &Value::Null);
            list["items"].as_array_mut().unwrap().retain(|node| node["metadata"]["name"] != "prod-1");
            Action::Reply(200, list.to_string())
        }
        _ => Action::Pass,
    });
    proxy
}

#[test]
fn a_node_that_a_gateway_hides_keeps_its_object() {
    let cluster = Cluster::with(&["dev-1", "prod-1"], &["dev-1", "dev-gone", "prod-1"]);
    let proxy = hiding_production(&cluster);
    let output = proxy.shell.run("prune --yes -o json").exits(1);
    assert_eq!(output.each("result"), ["dev-gone=Deleted", "prod-1=Failed"]);
    assert!(output.each("reason")[1].contains("may be hidden from you and the object is kept"), "{output:?}");

    cluster.add(&NRT, ["dev-gone"]);
    let watch = synced(&proxy.shell, "--yes --grace 0s");
    let expected = ["dev-gone Orphaned Deleted", "prod-1 Orphaned Failed"];
    watch.until("both are tried", || expected.iter().all(|row| rows(&watch).contains(&row.to_string())));
    drop(watch);

    // With no Node to try a GET on, nothing shows that the role can only list.
    cluster.delete(&NODE, ["dev-1"]);
    assert_eq!(proxy.shell.run("prune --yes --allow-all -o json").each("result"), ["dev-1=Deleted", "prod-1=Failed"]);
    assert_eq!(cluster.names(&NRT), ["prod-1"]);
}

#[test]
fn a_gateway_that_refuses_every_get_does_not_pass_for_a_role_that_can_only_list() {
    let cluster = Cluster::with(&["dev-1", "prod-1"], &["dev-1", "dev-gone", "prod-1"]);
    let proxy = hiding_production_and_refusing(&cluster, |_| true);
    assert_eq!(proxy.shell.run("prune --yes -o json").exits(1).each("result"), ["dev-gone=Failed", "prod-1=Failed"]);
    assert_eq!(proxy.shell.run("list-orphans -o name").exits(0).stdout, "");

    let shell = cluster.shell_at(cluster.port, &cluster.token_for(NFD_GC_ROLE));
    assert_eq!(shell.run("list-orphans -o json").exits(0).each("status"), ["dev-gone=Orphaned"]);
    assert_eq!(shell.run("prune --yes -o json").exits(0).each("result"), ["dev-gone=Deleted"]);
}

#[test]
fn the_object_of_a_hidden_node_is_listed_as_ambiguous() {
    let cluster = Cluster::with(&["dev-1", "prod-1"], &["dev-1", "dev-gone", "prod-1"]);
    let proxy = hiding_production(&cluster);
    let listed = proxy.shell.run("list-orphans -o json").exits(0);
    assert_eq!(listed.each("status"), ["dev-gone=Orphaned", "prod-1=Ambiguous"]);
    assert!(listed.each("reason")[1].contains("may be hidden from you"), "{listed:?}");
}

#[test]
fn a_sample_of_the_missing_nodes_is_asked_for_and_all_are_for_bare_names() {
    let cluster = Cluster::with(&["dev-1"], &["dev-1"]);
    cluster.add(&NRT, numbered("gone", 250));
    let proxy = Proxy::start(&cluster);
    let gets = || proxy.seen().iter().filter(|seen| seen.is("get", &NODE)).count();
    proxy.shell.run("list-orphans").exits(0).says("250 can be deleted");
    assert_eq!(gets(), 100);
    assert_eq!(proxy.shell.run("list-orphans -o name").exits(0).stdout.lines().count(), 250);
    assert_eq!(gets(), 350);

    // Two names in five are hidden, so the sample finds some and the rest must be asked for.
    let proxy = hiding_production_and_refusing(&cluster, |uri| uri.ends_with(['3', '5', '7', '9']));
    proxy.shell.run("list-orphans").exits(0).says("150 can be deleted");
}

#[test]
fn a_second_object_of_a_live_node_is_not_taken_for_a_rename() {
    const DISK: Resource = resource("storage.example.com/v1", "Disk", "disks", None);
    let cluster = Cluster::with(&["a.lab.test"], &[]).keep();
    cluster.install([&DISK]);
    let disk = |(name, host): (&str, &str)| {
        let mut disk = DISK.object(name);
        disk["spec"] = json!({ "host": host });
        disk
    };
    cluster.create(&DISK, [("first", "a.lab.test"), ("second", "a"), ("lost", "gone")].map(disk));
    let output = cluster.shell().run("prune --yes --rule disks.storage.example.com=field:spec.host -o json").exits(0);
    assert_eq!(output.each("status"), ["lost=Orphaned", "second=Ambiguous"]);
    assert_eq!(cluster.names(&DISK), ["first", "second"]);
}

#[test]
fn a_rename_is_not_taken_from_a_scan_that_is_older_than_the_prompt() {
    let cluster = Cluster::with(&["a.lab.test", "b.lab.test"], &["a", "a.lab.test", "b", "b.lab.test"]);
    let shell = cluster.shell();
    let mut terminal = Terminal::run(&shell, "prune");
    terminal.shows("[y/N]");
    cluster.delete(&NRT, ["a.lab.test"]);
    terminal.answer("y\r");
    terminal.process.finish().exits(0);
    assert_eq!(cluster.names(&NRT), ["a", "b.lab.test"]);
}

#[test]
fn nfd_gcs_role_which_can_only_list_still_collects() {
    let cluster = Cluster::with(&["a", "b"], &["a", "b", "gone"]);
    let shell = cluster.shell_at(cluster.port, &cluster.token_for(NFD_GC_ROLE));
    let watch = synced(&shell, "--yes --grace 1s --kinds nrt,nodefeature");
    cluster.delete(&NODE, ["b"]);
    watch.until("both orphans go", || cluster.names(&NRT) == ["a"]);
}

#[test]
fn a_heartbeat_under_the_nodes_name_keeps_the_object_under_its_hostname() {
    let cluster = Cluster::with(&["a", "gone"], &["a", "gone"]);
    cluster.create(&NODE, [NODE.with("i-7", json!({ "labels": { "kubernetes.io/hostname": "rack" } }))]);
    cluster.create(&LEASE, [lease("i-7", 0, 3600)]);
    let shell = cluster.shell();
    let watch = synced(&shell, "--yes --grace 0s");
    cluster.add(&NRT, ["rack"]);
    cluster.delete(&NODE, ["i-7", "gone"]);
    watch.until("both are judged", || rows(&watch).len() == 2);
    assert!(rows(&watch).contains(&"rack Heartbeating -".into()), "{:?}", rows(&watch));
    assert_eq!(cluster.names(&NRT), ["a", "rack"]);
}

#[test]
fn a_heartbeat_that_starts_during_the_prompt_keeps_its_object() {
    let cluster = Cluster::with(&["a"], &["beating", "gone"]);
    let shell = cluster.shell();
    let mut terminal = Terminal::run(&shell, "prune");
    terminal.shows("[y/N]");
    cluster.create(&LEASE, [lease("beating", 0, 600)]);
    terminal.answer("y\r");
    terminal.process.finish().exits(0);
    assert_eq!(cluster.names(&NRT), ["beating"]);
}

#[test]
fn a_bare_name_is_not_printed_for_kubectl_to_look_up_in_another_namespace() {
    let cluster = Cluster::with(&["a"], &[]);
    cluster.create(&LEASE, [lease("gone", 600, 40)]);
    let shell = cluster.shell();
    for names in ["list-orphans --kinds lease -o name", "prune --dry-run --kinds lease -o name"] {
        assert_eq!(shell.run(names).exits(1).says("give both commands -n kube-node-lease").stdout, "");
        for namespaces in ["-n kube-node-lease", "-A"] {
            assert_eq!(shell.run(&format!("{names} {namespaces}")).exits(0).stdout, "lease.coordination.k8s.io/gone\n");
        }
    }
}
