use crate::prelude::*;

#[test]
fn deletes_what_a_scale_in_left_and_then_nothing() {
    let cluster = Cluster::with(&["a"], &[]);
    let owner = json!({ "apiVersion": "v1", "kind": "Namespace", "name": "default", "uid": "1" });
    cluster.create(&NRT, ["a", "b"].map(|name| NRT.with(name, json!({ "ownerReferences": [owner] }))));
    let shell = cluster.shell();

    let first = shell.kubectl("nrt-gc prune --yes -o json").exits(0).says("1 of 2 objects has no Node: 1 Deleted");
    assert_eq!(first.each("result"), ["b=Deleted"]);
    assert_eq!(first.json()["summary"]["results"]["Deleted"], 1);
    assert_eq!(shell.run("prune --yes").exits(0).stdout, "");
    assert_eq!(cluster.names(&NRT), ["a"]);
}

#[test]
fn a_cluster_of_mostly_orphans_is_pruned_unless_max_deletes_forbids() {
    let cluster = Cluster::with(&["a"], &["a"]);
    cluster.add(&NRT, numbered("gone", 50));
    let shell = cluster.shell();
    assert_eq!(shell.run("list-orphans").stdout.matches("Node not found").count(), 50);

    for args in ["--yes --max-deletes 10", "--yes --max-deletes 49", "--dry-run --max-deletes 0"] {
        shell.run(&format!("prune {args}")).exits(1).says("refusing to delete 50 objects");
    }
    shell.run("prune --dry-run --max-deletes 50").exits(0);
    assert_eq!(cluster.names(&NRT).len(), 51);
    assert_eq!(shell.run("prune -y -o name").exits(0).stdout.lines().count(), 50);
    assert_eq!(cluster.names(&NRT), ["a"]);
}

#[test]
fn a_dry_run_changes_nothing_whatever_it_is_combined_with() {
    let cluster = Cluster::with(&["a"], &["a", "b"]);
    let (before, proxy) = (cluster.items(&NRT), Proxy::start(&cluster));
    for dry_run in ["--dry-run", "--dry-run=client", "--dry-run=server"] {
        for format in ["table", "wide", "json", "yaml", "name"] {
            for extra in ["", "--yes", "--yes --allow-all --backup saved.json"] {
                let output =
                    proxy.shell.run(&format!("prune {dry_run} -o {format} {extra}")).exits(0).says("(dry run)");
                assert!(output.stdout.contains(if format == "name" { "/b\n" } else { "WouldDelete" }), "{output:?}");
            }
        }
    }
    assert_eq!(cluster.items(&NRT), before);
    assert!(proxy.count("get", &NODE) >= 45, "each run checks the Node");
    assert_eq!(proxy.count("delete", &NRT), 15, "only --dry-run=server sends a DELETE");
    assert!(!proxy.shell.path("saved.json").exists());

    proxy.shell.run("prune --dry-run=none --yes").exits(0);
    assert_eq!(cluster.names(&NRT), ["a"]);
}

#[test]
fn without_a_terminal_or_yes_it_does_not_even_connect() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let proxy = Proxy::start(&cluster);
    for args in ["prune", "prune --dry-run=none", "prune --yes=false"] {
        proxy.shell.run(args).exits(2).says("--yes");
    }
    assert!(proxy.seen().is_empty());
}

#[test]
fn no_visible_nodes_needs_allow_all() {
    let cluster = Cluster::with(&[], &["a"]);
    let shell = cluster.shell();
    shell.run("list-orphans").exits(0).says("Warning: no Nodes are visible");
    shell.run("prune --yes").exits(1).says("--allow-all");
    shell.run("prune --dry-run").exits(1).says("--allow-all");
    assert_eq!(cluster.names(&NRT), ["a"]);

    assert_eq!(shell.run("prune --yes --allow-all -o json").exits(0).each("result"), ["a=Deleted"]);
    shell.run("prune --yes").exits(0);
}

#[test]
fn a_finalizer_is_reported_and_never_stripped() {
    let cluster = Cluster::with(&["a"], &[]);
    let finalizers = json!(["example.com/hold", "orphan"]);
    cluster.create(&NRT, [NRT.with("b", json!({ "finalizers": finalizers }))]);
    let shell = cluster.shell();
    assert_eq!(shell.run("prune --yes -o json").exits(0).each("result"), ["b=Finalizing"]);

    let again = shell.run("prune --yes -o json").exits(0);
    assert_eq!((again.each("status"), again.each("result")), (vec!["b=Terminating".into()], vec!["b=-".into()]));
    assert!(again.each("reason")[0].contains("example.com/hold"));
    assert_eq!(cluster.get(&NRT, "b")["metadata"]["finalizers"], finalizers);
}

#[test]
fn the_keep_annotation_protects() {
    let cluster = Cluster::with(&["a"], &[]);
    cluster.create(
        &NRT,
        [("b", "true"), ("c", "True"), ("d", "false")]
            .map(|(name, keep)| NRT.with(name, json!({ "annotations": { "nrt-gc/keep": keep } }))),
    );
    let output =
        cluster.shell().run("prune --yes --allow-all --ignore-heartbeat -o json").exits(0).says("1 Deleted, 2 kept");
    assert_eq!(output.each("status"), ["b=Protected", "c=Protected", "d=Orphaned"]);
    assert_eq!(cluster.names(&NRT), ["b", "c"]);
}

#[test]
fn a_node_in_any_condition_is_present() {
    let cluster = Cluster::with(&[], &["leaving"]);
    cluster.create(&NODE, [NODE.with("leaving", json!({ "finalizers": ["example.com/hold"] }))]);
    cluster.delete(&NODE, ["leaving"]);
    cluster.shell().run("prune --yes").exits(0).says("No orphans");
}

#[test]
fn one_failure_does_not_stop_the_rest() {
    let cluster = Cluster::with(&["a"], &["b", "c", "d"]);
    let proxy = Proxy::start(&cluster);
    proxy.on("delete", &NRT, 1, || Action::status(500, "a webhook is down"));
    let output = proxy
        .shell
        .run("prune --yes --concurrency 1 -o name")
        .exits(1)
        .says("/b: cannot delete")
        .says("a webhook is down");
    assert_eq!(output.says("2 Deleted, 1 Failed").stdout.lines().count(), 2);
    assert_eq!(cluster.names(&NRT), ["b"]);
}

#[test]
fn ctrl_c_gives_a_true_account() {
    let cluster = Cluster::with(&["a"], &["b", "c", "d", "e"]);
    let proxy = Proxy::start(&cluster);
    proxy.script(|seen| if seen.is("delete", &NRT) && seen.uri.ends_with("/c") { Action::Stall } else { Action::Pass });
    let prune = proxy.shell.spawn("prune --yes --concurrency 1 -o json");
    eventually("the second delete is in flight", || proxy.count("delete", &NRT) == 2);
    prune.signal(Signal::SIGINT);

    let output = prune.finish().exits(130).says("1 Deleted, 1 Failed, 2 not attempted");
    assert_eq!(output.each("result"), ["b=Deleted", "c=Failed", "d=-", "e=-"]);
    assert!(output.each("reason")[1].contains("check whether the object still exists"));
    assert_eq!(cluster.names(&NRT), ["c", "d", "e"]);
}

#[test]
fn ctrl_c_waits_for_the_deletes_in_flight() {
    let cluster = Cluster::with(&["a"], &[]);
    cluster.add(&NRT, numbered("gone", 200));
    let proxy = Proxy::start(&cluster);
    let prune = proxy.shell.spawn("prune --yes -o json");
    let (id, mut deletes) = (nix::unistd::Pid::from_raw(prune.id() as i32), 0);
    proxy.on("delete", &NRT, ALWAYS, move || {
        deletes += 1;
        if deletes == 30 {
            nix::sys::signal::kill(id, Signal::SIGINT).unwrap();
        }
        Action::Pass
    });

    let results = prune.finish().exits(130).each("result");
    let untouched: Vec<&str> = results.iter().filter_map(|result| result.strip_suffix("=-")).collect();
    assert!(
        !untouched.is_empty() && results.iter().all(|result| result.ends_with("=-") || result.ends_with("=Deleted"))
    );
    assert_eq!(cluster.names(&NRT), untouched);
}
