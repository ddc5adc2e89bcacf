//! `inspect`, mostly on one staged incident.

mod all_clear;
mod at_risk;
mod commands;
mod everywhere;
mod failures;
mod pages;
mod scale;
mod scheduler;
mod signs;

use std::{thread::sleep, time::Duration};

use crate::{prelude::*, support::workloads::*};

const DEAD: &str = "metal-07.lab.test";
const LIVE: &str = "metal-01.lab.test";

pub fn cluster() -> Cluster {
    let cluster = Cluster::empty();
    cluster.allow_pods();
    cluster
}

fn incident() -> Cluster {
    let cluster = cluster();
    cluster.create_nodes([machine(LIVE), not_ready("metal-05.lab.test", 30)]);
    cluster.add(&NRT, [LIVE, DEAD, "ip-10-0-1-5.ec2.internal"]);
    cluster.create(&CSI_NODE, [CSI_NODE.with(DEAD, json!({ "finalizers": ["example.com/drain"] }))]);
    cluster.delete(&CSI_NODE, [DEAD]);

    cluster.create_bound(local_volume("local-07", where_label(HOSTNAME, &["metal-07"])), "data-kafka-6");
    cluster.create_bound(local_volume("local-01", where_label(HOSTNAME, &["metal-01"])), "data-kafka-0");
    cluster.create_bound(local_volume("zonal", where_label("topology.kubernetes.io/zone", &["empty"])), "zonal");
    cluster.create_bound(network_volume("disk-1"), "data-db-0");
    cluster.create(&ATTACHMENT, [attachment("disk-1", DEAD)]);
    let mut waiting = claim("scratch");
    waiting["metadata"]["annotations"] = json!({ SELECTED_NODE: DEAD });
    cluster.create(&CLAIM, [waiting]);
    let mut capacity = CAPACITY.holding("room-07", "nodeTopology.matchLabels", json!({ "lvm.example.com/node": DEAD }));
    capacity["storageClassName"] = "lvm".into();
    cluster.create(&CAPACITY, [capacity]);

    let mut pinned = pod("pinned", &[]);
    pinned["spec"]["nodeSelector"] = json!({ HOSTNAME: "metal-07" });
    let moved = on_node(pod("db-0", &["data-db-0"]), LIVE);
    cluster.create(
        &POD,
        [pod("kafka-6", &["data-kafka-6"]), pod("job", &["scratch"]), pod("z", &["zonal"]), pinned, moved],
    );
    cluster.create_running([on_node(pod("kafka-0", &["data-kafka-0"]), LIVE), on_node(pod("web", &[]), DEAD)]);
    cluster
}

/// `Kind/name=Status` for each item.
pub fn items(output: &Output) -> Vec<String> {
    let text = |item: &Value, field: &str| item[field].as_str().unwrap().to_owned();
    let describe = |item: &Value| format!("{}/{}={}", text(item, "kind"), text(item, "name"), text(item, "status"));
    output.json()["items"].as_array().unwrap().iter().map(describe).collect()
}

pub fn commands(page: &str) -> Vec<&str> {
    page.lines().map(str::trim).filter(|line| line.starts_with("kubectl ")).collect()
}

pub fn words(page: &str) -> String {
    Vec::from_iter(page.split_whitespace()).join(" ")
}

/// The only entry of `summary.nodes`.
#[track_caller]
fn summary(shell: &Shell, node: &str) -> Value {
    let mut nodes = shell.run(&format!("inspect {node} -o json")).json()["summary"]["nodes"].take();
    assert_eq!(nodes.as_array().unwrap().len(), 1, "{nodes}");
    nodes[0].take()
}

/// The rows of the overview, with single spaces.
fn overview(shell: &Shell) -> Vec<String> {
    shell.run("inspect --no-headers").exits(0).stdout.lines().map(words).collect()
}

/// The page, with single spaces.
pub fn page(shell: &Shell, args: &str) -> String {
    words(&shell.run(&format!("inspect {args}")).exits(0).stdout)
}

#[track_caller]
pub fn assert_says(page: &str, texts: &[&str]) {
    for text in texts {
        assert!(page.contains(text), "no {text:?} in: {page}");
    }
}

/// The server dates objects in whole seconds.
pub fn let_the_clock_tick() {
    sleep(Duration::from_millis(1100));
}

pub fn run_line(shell: &Shell, line: &str) -> Output {
    Process::spawn(shell.command("/bin/sh").args(["-c", line])).finish()
}

#[test]
fn an_incident_is_shown_whole_and_only_by_reading() {
    let cluster = incident();
    let proxy = Proxy::start(&cluster);

    let overview = proxy.shell.run("inspect").exits(0).says(&format!("kubectl nrt-gc inspect {DEAD} --kubeconfig="));
    assert_eq!(
        overview.says("Not searched: other kinds").stdout,
        "NODE                       STATE      BLOCKED   STRANDED   TERMINATING   REVIEW   ORPHANED\n\
         metal-07.lab.test          Missing    4         5          1             1        1\n\
         ip-10-0-1-5.ec2.internal   Missing    0         0          0             0        1\n\
         metal-05.lab.test          NotReady   0         0          0             0        0\n"
    );
    let of_overview = proxy.seen();
    let output = proxy.shell.run("inspect metal-07 -o json").exits(0);
    assert_eq!(
        items(&output),
        [
            "CSINode/metal-07.lab.test=Terminating",
            "CSIStorageCapacity/room-07=Stranded",
            "NodeResourceTopology/metal-07.lab.test=Orphaned",
            "PersistentVolume/local-07=Stranded",
            "PersistentVolumeClaim/data-kafka-6=Stranded",
            "PersistentVolumeClaim/scratch=Stranded",
            "Pod/db-0=Blocked",
            "Pod/job=Blocked",
            "Pod/kafka-6=Blocked",
            "Pod/pinned=Blocked",
            "Pod/web=Stranded",
            "VolumeAttachment/disk-1=NeedsReview",
        ]
    );
    let summary = &output.json()["summary"];
    assert_eq!(summary["complete"], true);
    for (field, value) in [("node", json!(DEAD)), ("state", json!("Missing")), ("blocked", json!(4))] {
        assert_eq!(summary["nodes"][0][field], value);
    }
    let yaml: Value = serde_saphyr::from_str(&proxy.shell.run("inspect metal-07 -o yaml").stdout).unwrap();
    assert_eq!(yaml["summary"]["nodes"], summary["nodes"]);
    assert!(proxy.shell.run(&format!("inspect {LIVE}")).exits(0).stdout.starts_with("metal-01.lab.test is Ready"));

    assert!(proxy.seen().iter().all(|seen| seen.method == "GET" && !seen.uri.contains("secrets")));
    let allowed = ["phase%3DPending", "nodeName%3Dmetal-07", "nodeName%3Dmetal-05", "nodeName%3Dip-10-0-1-5"];
    assert!(of_overview.iter().any(|seen| seen.is("list", &POD)));
    for seen in of_overview.iter().filter(|seen| seen.is("list", &POD)) {
        assert!(allowed.iter().any(|selector| seen.uri.contains(selector)), "{}", seen.uri);
    }
}

#[test]
fn scripts_can_fail_on_a_status_and_cannot_use_the_output_as_a_plan() {
    let cluster = incident();
    let shell = cluster.shell();
    shell.run("inspect --fail-on blocked").exits(3);
    shell.run("inspect ip-10-0-1-5 --fail-on Blocked,Stranded").exits(0);
    shell.run("inspect ip-10-0-1-5 --fail-on Orphaned").exits(3);
    shell.run("inspect --everywhere").exits(2).says("NODE");
    shell.run("inspect -o name").exits(2).says("-o json");
    assert!(words(&shell.run("inspect --help").stdout).contains("[possible values: table, wide, json, yaml]"));
    for args in ["-o json", "ip-10-0-1-5 -o yaml", "metal-01 -o json"] {
        shell.write("plan", shell.run(&format!("inspect {args}")).exits(0).stdout);
        shell.run("prune -f plan --yes").exits(1).says("output of inspect");
    }
}

#[test]
fn names_are_found_completed_and_corrected() {
    let cluster = incident();
    cluster.add(&NRT, ["twin.a.test", "twin.b.test"]);
    cluster.create_running([on_node(pod("last", &[]), "known-to-one-pod")]);
    let shell = cluster.shell();

    assert_eq!(items(&shell.run("inspect node/known-to-one-pod -o json")), ["Pod/last=Stranded"]);
    shell.run("inspect twin").exits(1).says("name one of twin.a.test, twin.b.test");
    let unknown = shell
        .run("inspect metl-07")
        .exits(0)
        .says("refers to metl-07")
        .says("has this name. Similar names: metal-07.lab.test");
    assert_eq!(unknown.stdout, "");

    let complete = |line: &str| Process::spawn(shell.command("kubectl_complete-nrt_gc").args(line.split(' '))).finish();
    assert_eq!(complete("inspect --everywhere met").stdout, format!("{LIVE}\nmetal-05.lab.test\n:4\n"));
    assert_eq!(complete("inspect --fail-on Bl").stdout, "Blocked\n:4\n");
}

#[test]
fn several_contexts_share_a_table_and_each_command_names_its_own() {
    let cluster = incident();
    let shell = cluster.shell();
    let mut config: Value = serde_json::from_str(&shell.read("kubeconfig")).unwrap();
    let context = |name: &str, cluster: &str| json!({ "name": name, "context": { "cluster": cluster, "user": "me" } });
    config["contexts"] = json!([context("east", "loopback"), context("it's west", "loopback"), context("off", "none")]);
    shell.write("kubeconfig", config.to_string());

    let overview = shell.run("inspect --all-contexts").exits(1).says("1 of 3 contexts could not be read");
    assert_eq!(overview.stdout.lines().filter(|line| line.contains(DEAD)).count(), 2);
    assert!(overview.stdout.starts_with("CONTEXT"));
    let json = shell.run("inspect --contexts east -o json").exits(0).json();
    assert!(json["items"][0]["context"] == "east" && json["summary"]["nodes"][0]["context"] == "east");

    let page = shell.run("inspect metal-07 --all-contexts").stdout;
    let annotate = Vec::from_iter(commands(&page).into_iter().filter(|line| line.contains("annotate")));
    assert!(annotate[0].ends_with(" --context=east"), "{page}");
    run_line(&shell, annotate[1]).exits(0);
    assert_eq!(cluster.get(&CLAIM, "scratch")["metadata"]["annotations"], Value::Null);
}
