//! `--events`.

use crate::{prelude::*, watch::synced};

/// The API server records Events of its own while it starts, so only the plugin's are listed.
fn events(shell: &Shell) -> Vec<String> {
    let columns = "custom-columns=:type,:reason,:involvedObject.kind,:involvedObject.name,:count";
    let command = format!("get events --field-selector source=kubectl-nrt-gc --no-headers -o {columns}");
    let table = shell.kubectl(&command).exits(0).stdout;
    let mut rows: Vec<String> =
        table.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    rows.sort();
    rows
}

#[test]
fn prune_records_each_delete_and_none_in_a_dry_run() {
    let cluster = Cluster::with(&["a"], &["b", "c"]);
    cluster.create(&FEATURE, [feature("of-b", "b")]);
    let shell = cluster.shell();
    shell.run("prune --dry-run=server --events").exits(0);
    shell.run("prune --yes c").exits(0);
    assert!(events(&shell).is_empty());
    shell.run("prune --yes --events --kinds all").exits(0);
    assert_eq!(
        events(&shell),
        ["Normal OrphanDeleted NodeFeature of-b 1", "Normal OrphanDeleted NodeResourceTopology b 1"]
    );
    assert!(shell.kubectl("get events").stdout.contains("Deleted because its Node b does not exist"));
}

#[test]
fn watch_folds_repeated_failures() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let proxy = Proxy::start(&cluster);
    proxy.on("delete", &NRT, 2, || Action::status(403, "Forbidden"));
    let (watch, shell) = (synced(&proxy.shell, "--yes --grace 0s --events"), cluster.shell());
    let expected =
        ["Normal OrphanDeleted NodeResourceTopology b 1", "Warning OrphanDeleteFailed NodeResourceTopology b 2"];
    watch.until("all is recorded", || events(&shell) == expected);
}

#[test]
fn deletes_go_on_when_events_are_forbidden_or_stalled() {
    let cluster = Cluster::with(&["a"], &[]);
    let proxy = Proxy::start(&cluster);
    proxy.on("create", &EVENT, ALWAYS, || Action::Stall);
    let limited = cluster.shell_at(cluster.port, &cluster.token_for(&[("*", "*", &["get", "list", "delete"])]));
    for (shell, cause) in [(&limited, r#""create" permission on events"#), (&proxy.shell, "slow")] {
        cluster.add(&NRT, numbered("gone", 100));
        let output = shell.run("prune --yes --events --request-timeout 10m").exits(0).says("100 Deleted").says(cause);
        assert_eq!(output.stderr.matches("Warning").count(), 1);
    }
}
