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
fn scans_at_the_start_and_then_follows_deletions_cheaply() {
    let cluster = Cluster::with(&["a", "b"], &["a", "b", "old"]);
    let proxy = Proxy::start(&cluster);
    let watch = Process::spawn(proxy.shell.command("kubectl").args(["nrt-gc", "watch", "--yes", "--grace=0s"]));
    watch.until_said("Deleted");
    watch.until_said("In sync");

    let before = proxy.seen().len();
    for i in 0..20 {
        cluster.patch(&NODE, "a", json!({ "metadata": { "labels": { "update": i.to_string() } } }));
    }
    cluster.delete(&NODE, ["b"]);
    watch.until("b is reported", || watch.stdout().matches("Deleted").count() == 2);
    assert_eq!(cluster.names(&NRT), ["a"]);
    assert!(proxy.seen()[before..].iter().all(|seen| !seen.is_full_list(&NRT)));
    assert!(proxy.seen().len() - before < 20, "an update of a Node costs a request");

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
    let cluster = Cluster::with(&["a", "rebuilt"], &["rebuilt"]);
    let shell = cluster.shell();
    let watch = synced(&shell, "--yes --grace 1h");
    cluster.delete(&NODE, ["rebuilt"]);
    watch.until("its row appears", || rows(&watch) == ["rebuilt Orphaned -"]);
    cluster.add(&NODE, ["rebuilt"]);
    watch.until_said("Node rebuilt is back");
    assert_eq!(cluster.names(&NRT), ["rebuilt"]);
}

#[test]
fn a_grace_ends_although_full_scans_come_more_often() {
    let cluster = Cluster::with(&["a"], &[]);
    let shell = cluster.shell();
    let watch = synced(&shell, "--yes --grace 500ms --gc-interval 100ms");
    cluster.add(&NRT, ["b"]);
    watch.until("b goes", || rows(&watch) == ["b Orphaned -", "b Orphaned Deleted"]);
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
