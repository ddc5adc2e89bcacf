use std::time::Duration;

use crate::prelude::*;

/// `name status result` for each line of `-o json`.
pub fn rows(watch: &Process) -> Vec<String> {
    let row = |item: Value| {
        ["name", "status", "result"].map(|field| item[field].as_str().unwrap_or("-").to_owned()).join(" ")
    };
    watch
        .stdout()
        .split_inclusive('\n')
        .filter(|line| line.ends_with('\n'))
        .map(|line| row(serde_json::from_str(line).unwrap()))
        .collect()
}

pub fn synced(shell: &Shell, args: &str) -> Process {
    let watch = shell.spawn(&format!("watch -o json {args}"));
    watch.until_said("In sync");
    watch
}

#[test]
fn sweeps_at_the_start_and_then_follows_deletions_cheaply() {
    let cluster = Cluster::with(&["a", "b"], &["a", "b", "old"]);
    let proxy = Proxy::start(&cluster);
    let watch = Process::spawn(proxy.shell.command("kubectl").args(["nrt-gc", "watch", "--yes", "--grace=0s"]));
    watch.until_said("Deleted");
    watch.until_said("In sync");

    let requests = || proxy.seen().iter().filter(|seen| !seen.is("watch", &NODE)).count();
    let before = requests();
    for i in 0..20 {
        cluster.patch(&NODE, "a", json!({ "metadata": { "labels": { "update": i.to_string() } } }));
    }
    cluster.delete(&NODE, ["b"]);
    watch.until("b is reported", || watch.stdout().matches("Deleted").count() == 2);
    assert_eq!((requests() - before, cluster.names(&NRT)), (4, vec!["a".into()]));

    let table = watch.stop().exits(0).stdout;
    let lines: Vec<&str> = table.lines().collect();
    assert!(lines.len() == 3 && lines[0].starts_with("TIME"), "{table}");
    assert_eq!(lines[0].find("RESULT"), lines[2].find("Deleted"), "{table}");
}

#[test]
fn only_reports_without_yes_or_in_a_dry_run() {
    let cluster = Cluster::with(&["a"], &["b"]);
    for args in ["", "--dry-run=none", "--yes --dry-run", "--yes --dry-run=server"] {
        let shell = cluster.shell();
        let watch = synced(&shell, &format!("--grace 0s {args}"));
        watch.until("b is reported", || rows(&watch) == ["b Orphaned WouldDelete"]);
        watch.signal(Signal::SIGINT);
        watch.finish().exits(0).says("reporting only");
    }
    assert_eq!(cluster.names(&NRT), ["b"]);
}

#[test]
fn a_node_rebuilt_within_the_grace_keeps_its_object() {
    let cluster = Cluster::with(&["a", "gone", "rebuilt"], &["gone", "rebuilt"]);
    let shell = cluster.shell();
    let watch = synced(&shell, "--yes --grace 8s");
    cluster.delete(&NODE, ["rebuilt"]);
    watch.until("its row appears", || rows(&watch) == ["rebuilt Orphaned -"]);
    cluster.add(&NODE, ["rebuilt"]);
    cluster.delete(&NODE, ["gone"]);

    watch.until("the later grace ends", || {
        rows(&watch) == ["rebuilt Orphaned -", "gone Orphaned -", "gone Orphaned Deleted"]
    });
    assert_eq!(cluster.names(&NRT), ["rebuilt"]);
    watch.stop().exits(0).says("Node rebuilt is back");
}

#[test]
fn an_object_protected_during_the_grace_is_kept() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let shell = cluster.shell();
    let watch = synced(&shell, "--yes --grace 6s");
    watch.until_said("Orphaned");
    cluster.patch(&NRT, "b", json!({ "metadata": { "annotations": { "nrt-gc/keep": "true" } } }));
    watch.until("it looks again", || rows(&watch) == ["b Orphaned -", "b Protected -"]);
    assert_eq!(cluster.names(&NRT), ["b"]);
}

#[test]
fn an_orphan_that_reappears_goes_at_the_next_sweep_and_no_sooner() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let proxy = Proxy::start(&cluster);
    let watch = synced(&proxy.shell, "--yes --grace 0s --gc-interval 2s");
    for round in 1..=3 {
        watch.until("b is collected", || rows(&watch).len() == round);
        assert!(proxy.count("list", &NODE) >= round);
        cluster.add(&NRT, ["b"]);
    }
    let sweeps: Vec<_> = proxy.seen().into_iter().filter(|seen| seen.is("list", &NODE)).collect();
    assert!(sweeps.array_windows().all(|[one, next]| next.at - one.at >= Duration::from_secs(2)));
}

#[test]
fn a_heartbeating_node_is_collected_when_its_lease_expires() {
    let cluster = Cluster::with(&["a", "b"], &["b"]);
    let shell = cluster.shell();
    let watch = synced(&shell, "--yes --grace 0s");
    cluster.create(&LEASE, [lease("b", 0, 6)]);
    cluster.delete(&NODE, ["b"]);
    watch.until("b is collected", || rows(&watch) == ["b Heartbeating -", "b Orphaned Deleted"]);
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
fn a_deletion_reaches_every_kind_and_respects_the_selector() {
    let long = format!("{}.example.com", "n".repeat(60));
    let cluster = Cluster::with(&["a", "b", "c", &long], &["a", "b", &long]);
    cluster.create(&NRT, [NRT.with("c", json!({ "labels": { "spare": "me" } }))]);
    cluster.create(&FEATURE, [feature("one", "b"), feature("two", "b"), feature("b", "a")]);
    cluster.create(&LEASE, [lease("b", 600, 40)]);
    cluster.add(&WIDGET, ["a", "b"]);
    let shell = cluster.shell();
    let watch = synced(&shell, "--yes --grace 0s --kinds all --rule widgets.example.com=name -l !spare");
    cluster.delete(&NODE, ["c"]);
    cluster.delete(&NODE, ["b", &long]);

    watch.until("six objects go", || rows(&watch).len() == 6);
    assert_eq!([NRT, FEATURE, LEASE, WIDGET].map(|kind| cluster.names(&kind).join(",")), ["a,c", "b", "", "a"]);
    assert!(!watch.stderr().contains("Warning"), "{}", watch.stderr());
}

#[test]
fn a_failed_delete_is_retried_without_a_sweep() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let proxy = Proxy::start(&cluster);
    proxy.on("delete", &NRT, 2, || Action::status(500, "broken"));
    let watch = synced(&proxy.shell, "--yes --grace 0s");
    watch.until("b goes", || rows(&watch) == ["b Orphaned Failed", "b Orphaned Failed", "b Orphaned Deleted"]);
    assert_eq!(proxy.count("list", &NODE), 1);
}
