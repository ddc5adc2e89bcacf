use std::{fs, os::unix::fs::PermissionsExt};

use crate::{prelude::*, support::admin::Admin};

#[test]
fn kubectl_create_restores_what_was_deleted() {
    let cluster = Cluster::with(&["a"], &["a"]);
    let owner = |kind| json!({ "apiVersion": "v1", "kind": kind, "name": "b", "uid": kind });
    let mut nrt =
        NRT.with("b", json!({ "labels": { "on": "yes" }, "ownerReferences": [owner("Node"), owner("Namespace")] }));
    nrt["attributes"] = json!([{ "name": "0123", "value": 9_007_199_254_740_993_u64 }]);
    cluster.create(&NRT, [nrt.clone()]);
    cluster.create(&FEATURE, [feature("of-b", "b")]);
    cluster.create(&LEASE, [lease("b", 600, 40)]);
    // Without `get`, objects come from lists, whose items can lack a kind.
    let shell = cluster.shell_at(cluster.port, &cluster.token_for(&[("*", "*", &["list", "delete", "create"])]));

    shell.run("prune --yes --kinds all --backup saved.json").exits(0).says("Saved 3 objects").says("3 Deleted");
    assert_eq!(fs::metadata(shell.path("saved.json")).unwrap().permissions().mode() & 0o777, 0o600);
    shell.kubectl("create -f saved.json").exits(0);

    let restored = cluster.get(&NRT, "b");
    assert_eq!((&restored["zones"], &restored["attributes"]), (&nrt["zones"], &nrt["attributes"]));
    assert_eq!(restored["metadata"]["labels"], nrt["metadata"]["labels"]);
    assert_eq!(restored["metadata"]["ownerReferences"], json!([owner("Namespace")]));
    assert_eq!((cluster.names(&FEATURE), cluster.names(&LEASE)), (vec!["of-b".into()], vec!["b".into()]));
}

#[test]
fn nothing_is_deleted_without_a_whole_backup() {
    let cluster = Cluster::with(&["a"], &["b", "c"]);
    let proxy = Proxy::start(&cluster);
    proxy.shell.write("taken.json", "precious");
    // No one can create the last, not even root.
    for (file, cause) in [
        ("taken.json", "never overwritten"),
        ("no/such.json", "directory does not exist"),
        (&"x".repeat(300), "too long"),
    ] {
        proxy.shell.run(&format!("prune --yes --backup {file}")).exits(1).says("nothing was deleted").says(cause);
    }
    assert_eq!((proxy.shell.read("taken.json"), proxy.count("delete", &NRT)), ("precious".into(), 0));
}

#[test]
fn an_object_that_cannot_be_saved_is_kept_and_named_and_the_others_go() {
    let cluster = Cluster::with(&["a"], &["b", "c"]);
    let proxy = Proxy::start(&cluster);
    proxy.script(|seen| if seen.uri.ends_with("topologies/b") { Action::status(500, "broken") } else { Action::Pass });
    let output = proxy.shell.run("prune --yes --backup saved.json -o json").exits(1).says("Saved 1 object");
    assert_eq!(output.each("result"), ["b=Failed", "c=Deleted"]);
    assert!(output.each("reason")[0].contains("--backup could not bring it back"));
    assert_eq!(cluster.names(&NRT), ["b"]);
}

#[test]
fn a_kind_that_restore_would_refuse_is_not_deleted_under_a_backup() {
    let cluster = Cluster::with(&["a"], &["b"]).keep();
    let alias = resource("authorization.openshift.io/v1", "RoleBindingRestriction", "rolebindingrestrictions", None);
    cluster.install([&alias]);
    cluster.add(&alias, ["a", "b"]);
    let command = "prune --kinds nrt --rule rolebindingrestrictions.authorization.openshift.io=name --backup f -o json";
    for (how, result) in [("--dry-run", "b=WouldDelete"), ("--yes", "b=Deleted")] {
        assert_eq!(cluster.shell().run(&format!("{command} {how}")).exits(1).each("result"), [result, "b=Failed"]);
    }
    assert_eq!(cluster.names(&alias), ["a", "b"]);
}

#[test]
fn the_backup_is_whole_before_the_first_delete_and_holds_all_that_goes() {
    let cluster = Cluster::with(&["a"], &["b", "c"]);
    let (proxy, admin) = (Proxy::start(&cluster), Admin::clone(&cluster));
    let (saved, copy) = (proxy.shell.path("saved.json"), proxy.shell.path("at-delete.json"));
    proxy.script(move |seen| {
        if seen.is("get", &NRT) && seen.uri.ends_with("/b") {
            admin.patch(&NRT, "b", json!({ "zones": [] }));
        } else if seen.is("delete", &NRT) {
            fs::copy(&saved, &copy).unwrap();
        }
        Action::Pass
    });
    assert_eq!(
        proxy.shell.run("prune --yes --backup saved.json -o json").exits(0).each("result"),
        ["b=Changed", "c=Deleted"]
    );
    let backup: Value = serde_json::from_str(&proxy.shell.read("at-delete.json")).unwrap();
    assert_eq!(backup, json!({ "apiVersion": "v1", "kind": "List", "items": [NRT.object("c")] }));
}

#[test]
fn kill_9_leaves_no_part_of_a_backup_under_its_name() {
    let cluster = Cluster::with(&["a"], &["b", "c"]);
    let proxy = Proxy::start(&cluster);
    proxy.on("get", &NRT, ALWAYS, || Action::Stall);
    let prune = proxy.shell.spawn("prune --yes --backup saved.json");
    prune.until("the backup has begun", || proxy.count("get", &NRT) > 0);
    prune.signal(Signal::SIGKILL);
    prune.finish();
    assert!(!proxy.shell.path("saved.json").exists());
}

#[test]
fn a_file_that_appears_during_the_backup_is_not_overwritten() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let proxy = Proxy::start(&cluster);
    let path = proxy.shell.path("saved.json");
    proxy.on("get", &NRT, 1, move || {
        fs::write(&path, "precious").unwrap();
        Action::Pass
    });
    proxy.shell.run("prune --yes --backup saved.json").exits(1).says("nothing was deleted");
    assert_eq!((proxy.shell.read("saved.json"), cluster.names(&NRT)), ("precious".into(), vec!["b".into()]));
}

#[test]
fn kubectl_create_restores_a_backup_of_the_first_release() {
    let cluster = Cluster::empty();
    let shell = cluster.shell();
    shell.write("saved.json", include_str!("../fixtures/backup-v1.json"));
    shell.kubectl("create -f saved.json").exits(0);
    assert_eq!([NRT, FEATURE, LEASE].map(|kind| cluster.names(&kind).len()), [1, 1, 1]);
}
