use crate::{
    prelude::*,
    support::admin::Admin,
    watch::{rows, synced},
};

const GAUGE: Resource = Resource { has_status: true, ..resource("gauges.example.com/v1", "Meter", "meters", None) };
const FIXTURE: &str = include_str!("../fixtures/backup-v1.json");

fn list(items: impl Into<Value>) -> String {
    json!({ "apiVersion": "v1", "kind": "List", "items": items.into() }).to_string()
}

fn restore(shell: &Shell, backup: impl AsRef<[u8]>, args: &str) -> Output {
    shell.write("saved", backup);
    shell.run(&format!("restore saved -o json {args}"))
}

#[test]
fn spec_and_status_come_back_and_a_newer_status_stays() {
    let cluster = Cluster::with(&["a"], &[]).keep();
    cluster.install([&GAUGE]);
    let values = json!({ "big": 9_007_199_254_740_993_u64, "ratio": 0.1 + 0.2, "text": "0123" });
    cluster.create(&GAUGE, ["a", "b"].map(|name| GAUGE.holding(name, "spec", values.clone())));
    cluster.patch(&GAUGE, "b/status", json!({ "status": values }));
    let (original, proxy) = (cluster.get(&GAUGE, "b"), Proxy::start(&cluster));
    proxy.shell.run("prune --yes --rule meters.gauges.example.com=name --backup saved.json").exits(0);
    let backup = proxy.shell.read("saved.json");
    let yaml = serde_saphyr::to_string(&serde_json::from_str::<Value>(&backup).unwrap()).unwrap();

    let (label, status) =
        (json!({ "metadata": { "labels": { "seen": "yes" } } }), json!({ "status": { "fresh": true } }));
    for (backup, meanwhile) in [
        (backup.as_bytes().into(), None),
        (utf16(&yaml, u16::to_le_bytes), Some(("b", label))),
        (yaml.into(), Some(("b/status", status))),
    ] {
        let (admin, change) = (Admin::clone(&cluster), meanwhile.clone());
        proxy.on("update", &GAUGE, 1, move || {
            change.iter().for_each(|(path, patch)| admin.patch(&GAUGE, path, patch.clone()));
            Action::Pass
        });
        assert_eq!(restore(&proxy.shell, backup, "").exits(0).each("result"), ["b=Restored"]);
        let (restored, newer) =
            (cluster.get(&GAUGE, "b"), meanwhile.and_then(|(_, patch)| patch.get("status").cloned()));
        assert_eq!((&restored["spec"], &restored["status"]), (&values, newer.as_ref().unwrap_or(&original["status"])));
        cluster.delete(&GAUGE, ["b"]);
    }

    proxy.on("update", &GAUGE, ALWAYS, || Action::status(403, "Forbidden"));
    assert!(restore(&proxy.shell, &backup, "").exits(1).each("reason")[0].contains("without its status"));
    cluster.delete(&GAUGE, ["b"]);
    proxy.on("create", &GAUGE, 1, || Action::PassThenHangUp);
    assert!(restore(&proxy.shell, &backup, "").exits(1).each("reason")[0].contains("check the object and its status"));
}

#[test]
fn a_backup_of_the_first_release_is_restored_once_and_never_overwrites() {
    let cluster = Cluster::with(&["a"], &[]);
    let shell = cluster.shell();
    for dry_run in ["--dry-run", "--dry-run=server"] {
        restore(&shell, FIXTURE, dry_run).exits(0).says("3 objects: 3 WouldRestore");
    }
    assert!(cluster.names(&NRT).is_empty());
    cluster.create(&FEATURE, [feature("worker-7-features", "another")]);
    let before = cluster.items(&FEATURE);

    let output = restore(&shell, FIXTURE, "--keep").exits(0);
    assert_eq!(output.each("result"), ["worker-7=Restored", "worker-7-features=Exists", "worker-7=Restored"]);
    assert!(output.each("reason")[1].contains("without nrt-gc/keep") && output.stderr.contains("Restoring to"));
    assert_eq!(cluster.get(&NRT, "worker-7")["attributes"][0]["value"], 9_007_199_254_740_993_u64);
    assert_eq!(cluster.items(&FEATURE), before);
    restore(&shell, FIXTURE, "--dry-run").exits(0).says("3 Exists");
}

#[test]
fn with_keep_a_running_watch_leaves_it_alone() {
    let cluster = Cluster::with(&["a"], &[]);
    let shell = cluster.shell();
    let watch = synced(&shell, "--yes --grace 0s --gc-interval 100ms");
    restore(&shell, FIXTURE, "--keep").exits(0);
    watch.until("it has been seen", || rows(&watch).contains(&"worker-7 Protected -".into()));
    assert_eq!(cluster.names(&NRT), ["worker-7"]);
}

#[test]
fn nodes_narrow_it() {
    let cluster = Cluster::empty();
    let (shell, on) = (cluster.shell(), |node| WIDGET.holding(&format!("on-{node}"), "spec.host", node));
    let backup = list([NRT.object("b"), NRT.object("c"), feature("c", "b"), feature("b", "c"), on("b"), on("c")]);
    let backup = backup.replace(r#""metadata":{"#, r#""metadata":{"namespace":"default","#);
    restore(&shell, &backup, "b typo").exits(1).says("no object of node typo");
    assert_eq!(
        restore(&shell, &backup, "b").exits(0).each("kind"),
        ["b=NodeResourceTopology", "c=NodeFeature", "on-b=Widget"]
    );
}

#[test]
fn each_failure_is_explained_and_stops_no_other() {
    let cluster = Cluster::empty();
    cluster.create(&NRT, [NRT.with("held", json!({ "finalizers": ["example.com/hold"] }))]);
    cluster.delete(&NRT, ["held"]);
    let backup = list([
        NRT.object("held"),
        FEATURE.with("homeless", json!({ "namespace": "gone" })),
        GAUGE.object("no-crd"),
        NRT.object("fine"),
    ]);
    let output = restore(&cluster.shell(), backup, "").exits(1).says("1 Restored, 3 Failed");
    for (reason, cause) in
        output.each("reason").iter().zip(["example.com/hold", "kubectl create namespace gone", "install its CRD"])
    {
        assert!(reason.contains(cause), "{reason}");
    }
    assert_eq!(cluster.names(&NRT), ["fine", "held"]);
}

#[test]
fn a_foreign_or_broken_file_is_refused_before_any_request() {
    let cluster = Cluster::empty();
    let proxy = Proxy::start(&cluster);
    let beside_an_nrt = |api_version, kind| {
        list([NRT.object("b"), resource(api_version, kind, "", None).with("x", json!({ "namespace": "kube-system" }))])
    };
    let yaml = "apiVersion: v1\nkind: List\nitems:\n- apiVersion: example.com/v1\n  kind: Widget\n  metadata:\n    name: cut-sh";
    for (backup, cause) in [
        ("", "it is empty"),
        (&FIXTURE[..FIXTURE.len() - 4], "cut short"),
        (yaml, "may be cut short"),
        (include_str!("../fixtures/report-v1.json"), r#"it has no "kind""#),
        (&NRT.object("b").to_string(), r#"it has no "items""#),
        (
            &list([json!({ "apiVersion": "a.b/v1", "kind": "A", "metadata": {} })]),
            r#"items[0]: metadata has no "name""#,
        ),
        (&beside_an_nrt("v1", "Secret"), "could not have deleted this Secret"),
        (&beside_an_nrt("apps/v1", "DaemonSet"), "could not have deleted"),
        (&beside_an_nrt("rbac.authorization.k8s.io/v1", "RoleBinding"), "could not have deleted"),
        (&beside_an_nrt("coordination.k8s.io/v1", "Lease"), "could not have deleted"),
        (&beside_an_nrt("a.b/../../api/v1", "Pod"), "could not have deleted"),
    ] {
        restore(&proxy.shell, backup, "").exits(1).says("nothing was restored").says(cause);
    }
    assert!(proxy.seen().is_empty());
}
