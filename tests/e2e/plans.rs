//! `prune -f`.

use std::fs::File;

use crate::prelude::*;

fn apply(shell: &Shell, plan: impl AsRef<[u8]>, args: &str) -> Output {
    shell.write("plan", plan);
    shell.run(&format!("prune -f plan -o json {args}"))
}

#[test]
fn deletes_only_what_was_reviewed_and_is_still_an_orphan() {
    let cluster = Cluster::with(
        &["a"],
        &["a", "gone", "kept", "protected", "re-created", "returns", "rewritten", "struck-out", "taken"],
    );
    let keep = |value: Value| json!({ "metadata": { "annotations": { "nrt-gc/keep": value } } });
    cluster.patch(&NRT, "kept", keep("true".into()));
    let shell = cluster.shell();
    let mut plan = shell.run("prune --dry-run -o json").exits(0).json();
    plan["items"].as_array_mut().unwrap().retain(|item| item["name"] != "struck-out");

    cluster.populate(&["returns"], &["new"]);
    cluster.delete(&NRT, ["re-created", "taken"]);
    cluster.add(&NRT, ["re-created"]);
    cluster.patch(&NRT, "kept", keep(Value::Null));
    cluster.patch(&NRT, "protected", keep("true".into()));
    cluster.patch(&NRT, "rewritten", json!({ "zones": [] }));

    apply(&shell, plan.to_string(), "--yes --max-deletes 1").exits(1).says("refusing to delete 2 objects");
    let output =
        apply(&shell, plan.to_string(), "--yes --max-deletes 2 --backup saved.json").exits(0).says("Leaving 4 orphans");
    let results = [
        "gone=Deleted",
        "kept=-",
        "protected=Changed",
        "re-created=Changed",
        "returns=NodeReturned",
        "rewritten=Deleted",
        "taken=AlreadyGone",
    ];
    assert_eq!(output.each("result"), results);
    assert!(output.each("reason")[2].contains("nrt-gc/keep") && !output.stderr.contains("Warning"));
    assert_eq!(cluster.names(&NRT), ["a", "kept", "new", "protected", "re-created", "returns", "struck-out"]);
    output.says("kubectl nrt-gc restore saved.json --keep");
}

#[test]
fn a_plan_from_another_cluster_deletes_nothing() {
    let [here, there] = [(); 2].map(|()| Cluster::with(&["a"], &["b"]));
    let plan = there.shell().run("list-orphans -o yaml").stdout;
    let output = apply(&here.shell(), plan, "--yes")
        .exits(0)
        .says(&format!("made on another server, https://127.0.0.1:{}", there.port));
    assert_eq!((output.each("result"), here.names(&NRT)), (vec!["b=Changed".into()], vec!["b".into()]));
}

/// A fixture was written on another cluster, so its orphans are given the uids that they have on this one.
fn with_current_uids(cluster: &Cluster, fixture: &str) -> String {
    let mut plan = fixture.to_owned();
    let document: Value = serde_saphyr::from_str(fixture).unwrap();
    for item in document["items"].as_array().unwrap().iter().filter(|item| item["status"] == "Orphaned") {
        let kind = [NRT, FEATURE, LEASE, WIDGET, ATTACHMENT].iter().find(|kind| item["kind"] == kind.kind).unwrap();
        let now = cluster.get(kind, item["name"].as_str().unwrap());
        plan = plan.replace(item["uid"].as_str().unwrap(), now["metadata"]["uid"].as_str().unwrap());
    }
    plan
}

#[test]
fn reports_of_the_first_release_work() {
    let cluster = Cluster::with(&["worker-1"], &[]);
    for fixture in [include_str!("../fixtures/report-v1.json"), include_str!("../fixtures/report-v1.yaml")] {
        cluster.add(&NRT, ["worker-7"]);
        cluster.create(&FEATURE, [feature("worker-7-features", "worker-7")]);
        cluster.create(&LEASE, [lease("worker-7", 600, 40)]);
        apply(&cluster.shell(), with_current_uids(&cluster, fixture), "--yes").exits(0).says("3 Deleted, 2 kept");
    }
}

#[test]
fn plans_of_the_second_release_work_with_their_rules() {
    let cluster = Cluster::with(&["worker-1"], &[]);
    let widget = |node| WIDGET.holding(&format!("on-{node}"), "spec.host", node);
    cluster.create(&WIDGET, [widget("worker-1")]);
    cluster.create(&ATTACHMENT, [attachment("csi-4b1", "worker-1")]);
    for fixture in [include_str!("../fixtures/plan-v1.json"), include_str!("../fixtures/plan-v1.yaml")] {
        cluster.add(&NRT, ["worker-7"]);
        cluster.create(&WIDGET, [widget("worker-7")]);
        cluster.create(&ATTACHMENT, [attachment("csi-9f3", "worker-7")]);
        let output = apply(&cluster.shell(), with_current_uids(&cluster, fixture), "--yes").exits(0);
        assert_eq!(output.each("result"), ["lab-rig=-", "worker-7=Deleted", "csi-9f3=Deleted", "on-worker-7=Deleted"]);
    }
}

#[test]
fn a_plan_is_read_however_it_was_saved() {
    let cluster = Cluster::with(&["a"], &["123", "no"]);
    let shell = cluster.shell();
    let [json, yaml] = ["json", "yaml"].map(|format| shell.run(&format!("list-orphans -o {format}")).stdout);
    let sorted: Value = serde_json::from_str(&json).unwrap();
    let (items, summary) = yaml.split_once("summary:").unwrap();
    for plan in [
        utf16(&json, u16::to_le_bytes),
        utf16(&yaml, u16::to_be_bytes),
        format!("\u{feff}{}", json.replace('\n', "\r\n")).into(),
        format!("---\n# Reviewed\nsummary:{summary}{}", items.trim_end()).into(),
        json!({ "items": [sorted["items"][0], sorted["items"][1], sorted["items"][0]] }).to_string().into(),
    ] {
        assert_eq!(apply(&shell, plan, "--dry-run").exits(0).each("result"), ["123=WouldDelete", "no=WouldDelete"]);
    }
    let stdin = File::open(shell.write("plan", json)).unwrap();
    Process::spawn_with(&mut shell.plugin("prune -f - --yes"), |command| _ = command.stdin(stdin))
        .finish()
        .exits(0)
        .says("2 Deleted");
}

#[test]
fn a_name_that_yaml_could_take_for_something_else_survives_a_plan() {
    let names =
        ["0123", "089", "0b1", "0o17", "0x1f", "1.5", "123e4567", "1e3", "1e-3", "2001-01-01", "n", "null", "on"];
    let cluster = Cluster::with(&["a"], &names);
    let shell = cluster.shell();
    apply(&shell, shell.run("list-orphans -o yaml").stdout, "--yes").exits(0).says("13 Deleted");
}

#[test]
fn an_empty_plan_deletes_nothing_and_a_broken_one_sends_nothing() {
    let cluster = Cluster::with(&["a"], &["b", "c"]);
    let proxy = Proxy::start(&cluster);
    for empty in [r#"{"items":[]}"#, "items: []"] {
        apply(&proxy.shell, empty, "--yes").exits(0).says("The plan has 0 objects");
    }
    let [json, yaml] = ["json", "yaml"].map(|format| proxy.shell.run(&format!("list-orphans -o {format}")).stdout);
    let mut contradiction: Value = serde_json::from_str(&json).unwrap();
    contradiction["items"][1] = contradiction["items"][0].clone();
    contradiction["items"][1]["status"] = "Protected".into();
    let before = proxy.seen().len();
    for (plan, cause) in [
        ("", "it is empty"),
        ("null", "wrong type"),
        (&json[..json.len() / 2], "cut short"),
        (&yaml[..yaml.rfind("- apiVersion").unwrap()], "may be cut short"),
        (&yaml[..yaml.find("summary").unwrap() + 20], "may be cut short"),
        (&json.repeat(2), "not one JSON document"),
        (&yaml.replace("summary:", "---\nsummary:"), "one YAML document"),
        (include_str!("../fixtures/backup-v1.json"), r#"items[0] has no "name""#),
        (&proxy.shell.read("kubeconfig"), r#"it has no "items""#),
        (&json.replace("Orphaned", "orphan"), "its status"),
        (&json.replace("noderesourcetopologies.topology.node.k8s.io", "pods"), "its rule is malformed"),
        (&json.replace("noderesourcetopologies.topology.node.k8s.io", "a.b.c"), "another API group"),
        (&json.replace(r#""kind""#, r#""context": "east", "kind""#), "several contexts"),
        (&contradiction.to_string(), "repeats a uid with another status"),
        (&json.replacen("=name", "=label:x", 1), "two different rules"),
    ] {
        let output = apply(&proxy.shell, plan, "--yes").exits(1).says("nothing was deleted").says(cause);
        assert!(!output.stderr.contains(&cluster.token));
    }
    File::create(proxy.shell.path("huge")).unwrap().set_len(1 << 40).unwrap();
    proxy.shell.run("prune -f huge --yes").exits(1).says("limit of 128 MiB");
    proxy.shell.run("prune -f /dev/zero --yes").exits(1).says("limit of 128 MiB");
    assert_eq!((proxy.seen().len(), cluster.names(&NRT).len()), (before, 2));
}

#[test]
fn a_plans_rules_meet_the_guards_and_the_policies() {
    let cluster = Cluster::with(&["a"], &[]);
    cluster.create(&ATTACHMENT, [attachment("of-a", "a"), attachment("of-b", "b")]);
    cluster.add(&WIDGET, ["x"]);
    let shell = cluster.shell();
    let wrong = shell.run("list-orphans --rule widgets.example.com=name -o json").stdout;
    apply(&shell, &wrong, "--yes").exits(1).says("probably wrong");
    apply(&shell, &wrong, "--dry-run --trust-rule widgets.example.com").exits(0).says("1 WouldDelete");

    let edited = shell
        .run("list-orphans --kinds volumeattachment -o json")
        .stdout
        .replace(r#": "NeedsReview""#, r#": "Orphaned""#);
    assert_eq!(apply(&shell, edited, "--yes").exits(0).each("status"), ["of-b=NeedsReview"]);
    let ruled = shell.run("list-orphans --rule volumeattachments.storage.k8s.io=field:spec.nodeName -o json").stdout;
    assert_eq!(apply(&shell, ruled, "--yes").exits(0).each("result"), ["of-b=Deleted"]);
}

#[test]
fn a_kind_that_cannot_be_read_fails_its_items() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let proxy = Proxy::start(&cluster);
    let plan = proxy.shell.run("list-orphans -o json").stdout;
    proxy.on("list", &NRT, ALWAYS, || Action::status(500, "broken"));
    assert_eq!(apply(&proxy.shell, plan, "--yes").exits(1).each("result"), ["b=Failed"]);
}

#[test]
fn an_object_that_has_moved_to_another_node_was_not_reviewed() {
    let cluster = Cluster::with(&["a"], &[]);
    cluster.create(&FEATURE, [feature("of-a", "a"), feature("moves", "b")]);
    let shell = cluster.shell();
    let plan = shell.run("list-orphans --kinds nodefeature -o json").stdout;
    cluster.patch(&FEATURE, "moves", json!({ "metadata": { "labels": feature("", "c")["metadata"]["labels"] } }));
    assert_eq!(apply(&shell, plan, "--yes").exits(0).each("result"), ["moves=Changed"]);
}
