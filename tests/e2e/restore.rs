use crate::{
    prelude::*,
    support::admin::Admin,
    watch::{rows, synced},
};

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
    cluster.install([&METER]);
    let values = json!({ "big": 9_007_199_254_740_993_u64, "ratio": 0.1 + 0.2, "text": "0123" });
    cluster.create(&METER, ["a", "b"].map(|name| METER.holding(name, "spec", values.clone())));
    cluster.patch(&METER, "b/status", json!({ "status": values }));
    let (original, proxy) = (cluster.get(&METER, "b"), Proxy::start(&cluster));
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
        proxy.on("update", &METER, 1, move || {
            change.iter().for_each(|(path, patch)| admin.patch(&METER, path, patch.clone()));
            Action::Pass
        });
        assert_eq!(restore(&proxy.shell, backup, "").exits(0).each("result"), ["b=Restored"]);
        let (restored, newer) =
            (cluster.get(&METER, "b"), meanwhile.and_then(|(_, patch)| patch.get("status").cloned()));
        assert_eq!((&restored["spec"], &restored["status"]), (&values, newer.as_ref().unwrap_or(&original["status"])));
        cluster.delete(&METER, ["b"]);
    }

    proxy.on("update", &METER, ALWAYS, || Action::status(403, "Forbidden"));
    assert!(restore(&proxy.shell, &backup, "").exits(1).each("reason")[0].contains("without its status"));
    cluster.delete(&METER, ["b"]);
    proxy.on("create", &METER, 1, || Action::PassThenHangUp);
    assert_eq!(restore(&proxy.shell, &backup, "").exits(0).each("result"), ["b=Restored"]);
    assert_eq!(cluster.get(&METER, "b")["status"], values);
}

#[test]
fn after_kill_9_a_second_run_finishes_the_job_and_leaves_a_controllers_status() {
    let cluster = Cluster::empty().keep();
    cluster.install([&METER]);
    let (proxy, names, saved) = (Proxy::start(&cluster), numbered("m", 400), json!({ "saved": true }));
    let meter = |name: &String| {
        let mut meter = METER.holding(name, "status", saved.clone());
        meter["spec"] = json!({ "of": name });
        meter
    };
    proxy.shell.write("saved", list(Vec::from_iter(names.iter().map(meter))));
    let mut updates = 0;
    proxy.on("update", &METER, ALWAYS, move || {
        updates += 1;
        if updates <= 100 { Action::Pass } else { Action::Stall }
    });
    let first = proxy.shell.spawn("restore saved");
    first.until("statuses are held up", || proxy.count("update", &METER) > 110);
    first.signal(Signal::SIGKILL);
    first.finish();

    proxy.heal();
    let unfinished = cluster.items(&METER).into_iter().rfind(|meter| meter["status"].is_null()).unwrap();
    let (taken, fresh) = (unfinished["metadata"]["name"].as_str().unwrap(), json!({ "fresh": true }));
    cluster.patch(&METER, &format!("{taken}/status"), json!({ "status": fresh }));
    proxy.shell.run("restore saved").exits(0);
    let statuses = Vec::from_iter(cluster.items(&METER).into_iter().map(|mut meter| meter["status"].take()));
    assert_eq!(statuses, Vec::from_iter(names.iter().map(|name| if name == taken { &fresh } else { &saved }.clone())));
    proxy.shell.run("restore saved").exits(0).says("400 Exists");
}

#[test]
fn a_version_that_is_no_longer_served_is_named_with_the_one_that_is() {
    let cluster = Cluster::empty();
    let old = Resource { api_version: "example.com/v1alpha1", ..WIDGET }.with("b", json!({ "namespace": "default" }));
    let reason = restore(&cluster.shell(), list([old]), "").exits(1).each("reason").remove(0);
    assert!(reason.contains("has it as v1alpha1, but the cluster now serves Widget as v1"), "{reason}");
}

#[test]
fn yaml_is_read_as_kubectl_reads_it() {
    let cluster = Cluster::empty();
    let (shell, start) = (cluster.shell(), "apiVersion: v1\nkind: List\nitems:\n");
    let item = |name: &str, spec: &str| {
        format!(
            "- {{apiVersion: example.com/v1, kind: Widget, metadata: {{name: {name}, namespace: default}}, spec: {spec}}}\n"
        )
    };
    let scalars =
        "123e4567, 1e3, 0o17, 017, 089, 0x1F, 1_000, 0b11, +1, .5, 1., y, No, ~, 2001-01-01, 1:30, =, !!str 1";
    let mut yaml = start.to_owned() + &item("first", &format!("&shared {{a: 1, values: [{scalars}]}}"));
    yaml.extend(numbered("alias", 200).iter().map(|name| item(name, "*shared")));
    yaml += &item("merged", "{<<: *shared, a: 2, 7: seven}");
    let specs = || Vec::from_iter(cluster.items(&WIDGET).into_iter().map(|mut widget| widget["spec"].take()));

    restore(&shell, &yaml, "").exits(0).says("202 Restored");
    let ours = specs();
    cluster.call("DELETE", &WIDGET.path(None), &Value::Null);
    shell.kubectl("create --validate=false -f saved").exits(0);
    assert_eq!((&ours, &ours[0]["values"][0]), (&specs(), &json!("123e4567")));

    restore(&shell, start.to_owned() + "- a: 1\n b: [\n", "").exits(1).says("(line 5, column 2)");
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
        METER.object("no-crd"),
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
