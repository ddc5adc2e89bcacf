//! NodeFeatures, Leases, `--rule` and heartbeats.

use crate::prelude::*;

#[test]
fn a_node_feature_goes_by_its_label_and_not_by_its_name_or_owner() {
    let cluster = Cluster::with(&["a"], &[]);
    let mut live = feature("of-a", "a");
    live["metadata"]["ownerReferences"] = json!([{ "apiVersion": "v1", "kind": "Pod", "name": "dead", "uid": "1" }]);
    cluster.create(&FEATURE, [live, feature("a", "gone"), feature("empty", ""), FEATURE.object("unlabelled")]);
    let shell = cluster.shell();

    assert!(shell.run("list-orphans --kinds NodeFeatures").stdout.starts_with("KIND          NAMESPACE   NAME"));
    assert_eq!(shell.run("list-orphans --kinds nodefeature -n kube-system").stdout, "");
    let output = shell.run("prune --yes --kinds nodefeature -n kube-system -A -o json").exits(0);
    assert_eq!(output.each("status"), ["a=Orphaned", "empty=Unattributed", "unlabelled=Unattributed"]);
    assert_eq!(cluster.names(&FEATURE), ["empty", "of-a", "unlabelled"]);
}

#[test]
fn only_leases_in_kube_node_lease_are_collected() {
    let cluster = Cluster::with(&["a"], &[]);
    let mut elsewhere = lease("b", 600, 40);
    elsewhere["metadata"]["namespace"] = "kube-system".into();
    cluster.create(&LEASE, [elsewhere, lease("a", 600, 40)]);
    let shell = cluster.shell();

    for args in ["--kinds lease", "--kinds Leases -A", "--rule leases.coordination.k8s.io=name"] {
        cluster.create(&LEASE, [lease("b", 600, 40)]);
        assert_eq!(shell.run(&format!("prune --yes {args} -n kube-system --all-namespaces=false")).exits(0).stdout, "");
        assert_eq!(shell.run(&format!("prune --yes {args} -o json")).exits(0).each("namespace"), ["b=kube-node-lease"]);
    }
    shell.kubectl("delete lease b -n kube-system").exits(0);
}

#[test]
fn a_node_whose_lease_is_renewed_is_kept() {
    let cluster = Cluster::with(&["a"], &["beating", "silent"]);
    cluster.create(&LEASE, [lease("beating", 4, 600), lease("silent", 50, 40)]);
    let shell = cluster.shell();

    let output = shell.run("prune --yes --kinds all -o json").exits(0);
    assert_eq!(output.each("status"), ["beating=Heartbeating", "silent=Orphaned"].repeat(2));
    assert!(output.each("reason")[0].contains("a kubelet still runs"));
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
fn a_kind_that_fails_is_left_out_and_the_others_go_on() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let proxy = Proxy::start(&cluster);
    proxy.on("list", &FEATURE, ALWAYS, || Action::status(500, "broken"));
    proxy.shell.run("list-orphans --kinds all --exit-code").exits(1);
    let output = proxy.shell.run("prune --yes --kinds all -o json").exits(1).says("cannot list nodefeatures");
    assert_eq!(
        (output.each("result"), &output.json()["summary"]["complete"]),
        (vec!["b=Deleted".into()], &json!(false))
    );
}

#[test]
fn a_rule_replaces_the_default_kind_and_must_match_a_live_node() {
    let cluster = Cluster::with(&["a"], &["b"]);
    cluster.create(
        &WIDGET,
        [("one", "a"), ("two", "gone")].map(|(name, node)| WIDGET.with(name, json!({ "labels": { "node": node } }))),
    );
    let shell = cluster.shell();

    shell.run("list-orphans --rule gadgets.example.com=name").exits(1).says("no resource gadgets.example.com");
    shell.run("watch --rule gadgets.example.com=name").exits(1).says("no resource gadgets.example.com");
    shell.run("list-orphans --rule widgets.example.com=name").exits(0).says("probably wrong");
    shell.run("prune --yes --rule widgets.example.com=name --kinds nrt").exits(1).says("--allow-all");

    let output = shell.run("prune --yes --rule widgets.example.com=label:node -l node=gone -o json").exits(0);
    assert_eq!((output.each("result"), cluster.names(&NRT)), (vec!["two=Deleted".into()], vec!["b".into()]));
    assert_eq!(
        shell.run("prune --yes --rule widgets.example.com=name --allow-all -o json").each("result"),
        ["one=Deleted"]
    );
}

#[test]
fn a_rule_is_proven_by_objects_outside_the_namespace_but_cannot_overrule_a_built_in_kind() {
    let cluster = Cluster::with(&["a"], &[]);
    let mut elsewhere = feature("of-b", "b");
    elsewhere["metadata"]["namespace"] = "kube-public".into();
    cluster.create(&FEATURE, [feature("a", "a"), feature("gpu-of-a", "a"), elsewhere]);
    let (shell, prune) = (cluster.shell(), "prune --yes -o json --rule nodefeatures.nfd.k8s-sigs.io");

    shell.run(&format!("{prune}=name")).exits(1).says("use --kinds");
    assert_eq!(
        shell.run(&format!("{prune}=label:{NODE_LABEL} -n kube-public")).exits(0).each("result"),
        ["of-b=Deleted"]
    );
    assert_eq!(cluster.names(&FEATURE), ["a", "gpu-of-a"]);
}

#[test]
fn a_missing_crd_is_a_note_and_watch_picks_it_up_in_any_version() {
    const OLD_NRT: Resource = Resource { api_version: "topology.node.k8s.io/v1alpha1", ..NRT };
    let cluster = Cluster::with(&["a"], &[]).keep();
    cluster.uninstall(&NRT);
    cluster.create(&FEATURE, [feature("of-b", "b")]);
    let shell = cluster.shell();
    shell.run("list-orphans").exits(0).says("noderesourcetopologies.topology.node.k8s.io, which is not installed");
    assert_eq!(shell.run("prune --yes --kinds all -o json").exits(0).each("result"), ["of-b=Deleted"]);

    let watch = shell.spawn("watch --yes --grace 0s");
    watch.until_said("In sync");
    cluster.install(&OLD_NRT);
    cluster.add(&OLD_NRT, ["a", "b"]);
    cluster.add(&NODE, ["b"]);
    cluster.delete(&NODE, ["b"]);
    watch.until("b is collected", || cluster.names(&OLD_NRT) == ["a"]);
}

#[cfg(target_os = "linux")]
#[test]
fn memory_does_not_depend_on_the_size_of_objects() {
    let cluster = Cluster::with(&["a"], &[]);
    let proxy = Proxy::start(&cluster);
    let peak_kib = || {
        let watch = proxy.shell.spawn("watch --kinds nodefeature --request-timeout 5m");
        watch.until_said("In sync");
        watch.memory_kib("VmHWM")
    };
    let empty = peak_kib();

    // In the metadata too, as `kubectl apply` leaves it: 13 MB there, and 26 MB in all.
    let bulk = "x".repeat(130_000);
    cluster.create(
        &FEATURE,
        numbered("large", 100).iter().map(|name| {
            let mut object = feature(name, "a");
            (object["spec"], object["metadata"]["annotations"]) =
                (json!({ "bulk": bulk }), json!({ "last-applied": bulk }));
            object
        }),
    );
    for action in [Action::Pass, Action::PassAsPlainJson] {
        proxy.script(move |_| action.clone());
        let peak = peak_kib();
        assert!(peak < empty + 8 * 1024, "{empty} KiB became {peak} KiB");
    }
}
