//! A view of the cluster, or a `--rule`, that is probably wrong.

use crate::{
    metrics::metric,
    prelude::*,
    support::control_plane::free_ports,
    watch::{rows, synced},
};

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
fn deletes_are_held_while_no_node_is_visible() {
    let cluster = Cluster::with(&["a"], &["a"]);
    let shell = cluster.shell();
    let watch = synced(&shell, "--yes --grace 0s");
    cluster.delete(&NODE, ["a"]);
    watch.until("a is shown", || rows(&watch) == ["a Orphaned -"]);
    watch.until_said("holding deletes: no Nodes are visible");
    assert_eq!(cluster.names(&NRT), ["a"]);

    cluster.add(&NODE, ["new"]);
    watch.until("the hold ends", || cluster.names(&NRT).is_empty());
}

#[test]
fn a_doubted_rule_is_held_while_other_kinds_go_on() {
    let cluster = Cluster::with(&["a"], &["b"]);
    cluster.add(&WIDGET, ["b"]);
    let shell = cluster.shell();
    let args = "--yes --grace 0s --kinds nrt --rule widgets.example.com=name";
    let watch = synced(&shell, args);
    watch.until("only the NRT goes", || rows(&watch) == ["b Orphaned -", "b Orphaned Deleted"]);
    watch.stop().says("holding deletes: no object of widgets.example.com");
    assert_eq!(cluster.names(&WIDGET), ["b"]);

    synced(&shell, &format!("{args} --allow-all")).until("the widget goes", || cluster.names(&WIDGET).is_empty());
}

#[test]
fn a_guard_shows_in_the_summary_and_leaves_no_name_to_pipe() {
    let cluster = Cluster::with(&["a"], &["b"]);
    cluster.add(&WIDGET, ["x"]);
    let (shell, args) = (cluster.shell(), "--kinds nrt --rule widgets.example.com=name");
    assert_eq!(shell.run(&format!("list-orphans {args} -o name")).exits(0).says("probably wrong").stdout, "");
    for command in ["list-orphans", "prune --yes"] {
        let output = shell.run(&format!("{command} {args} -o json"));
        let guards = &output.json()["summary"]["guards"];
        assert_eq!(
            (&guards[0]["guard"], &guards[0]["resource"]),
            (&json!("MatchesNoNode"), &json!("widgets.example.com"))
        );
        output.says(guards[0]["reason"].as_str().unwrap());
    }
    assert_eq!(
        shell.run(&format!("prune --dry-run --allow-all {args} -o json")).json()["summary"]["guards"],
        json!([])
    );
}

#[test]
fn a_rule_that_contradicts_a_built_in_kind_is_held_aloud() {
    let cluster = Cluster::with(&["a", "b"], &[]);
    cluster.create(&FEATURE, [feature("a", "a"), feature("b", "b")]);
    let ([port], shell) = (free_ports(), cluster.shell());
    let watch = synced(&shell, &format!("--yes --grace 0s --rule nodefeatures.nfd.k8s-sigs.io=name --port {port}"));
    cluster.delete(&NODE, ["b"]);
    watch.until("b is shown", || rows(&watch) == ["b Orphaned -"]);
    assert_eq!(metric(port, "nrt_gc_guard_held"), 1);
    watch.stop().says("holding deletes").says("use --kinds");
}

#[test]
fn a_failure_of_the_list_that_would_prove_a_rule_is_told_and_retried() {
    let cluster = Cluster::with(&["a"], &[]);
    cluster.create(&WIDGET, [WIDGET.object("a"), WIDGET.with("b", json!({ "labels": { "pool": "spot" } }))]);
    let (proxy, args) = (Proxy::start(&cluster), "--rule widgets.example.com=name -l pool=spot");
    let fail_once = |code| {
        let mut fault = Some(Action::status(code, "a hiccup"));
        proxy.script(move |seen| {
            fault.take_if(|_| seen.is("list", &WIDGET) && !seen.uri.contains("Selector")).unwrap_or(Action::Pass)
        });
    };
    fail_once(500);
    proxy.shell.run(&format!("list-orphans {args}")).exits(1).says("a hiccup");
    fail_once(503);
    let watch = proxy.shell.spawn(&format!("watch --yes --grace 0s {args}"));
    watch.until("b goes", || cluster.names(&WIDGET) == ["a"]);
    watch.stop().says("a hiccup");
}

#[test]
fn a_rule_whose_kind_was_empty_at_the_scan_still_needs_proof() {
    let cluster = Cluster::with(&["a", "b", "c"], &[]);
    let shell = cluster.shell();
    let watch = synced(&shell, "--yes --grace 0s --rule widgets.example.com=name");
    cluster.add(&WIDGET, ["b"]);
    cluster.delete(&NODE, ["b"]);
    watch.until("b is held", || rows(&watch) == ["b Orphaned -"]);
    watch.until_said("holding deletes");

    cluster.add(&WIDGET, ["a", "c"]);
    cluster.delete(&NODE, ["c"]);
    watch.until("the guard lifts", || cluster.names(&WIDGET) == ["a"]);
}
