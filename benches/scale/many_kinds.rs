//! `--kinds known` on a cluster where every Node has an object of each of many kinds.

use std::{thread::sleep, time::Duration};

use serde_json::{Value, json};

use crate::{
    one_shot::{measure, take_turns},
    scene::{Scene, names},
    support::objects::{CUSTOM, LEASE, NODE, NRT, Resource, resource},
};

const KINDS: usize = 26;
const DEAD_NODES: usize = 50;
const LEAVING_NODES: usize = 30;
const LIST: &str = "kubectl-nrt-gc list-orphans --kinds known -A -o name";

/// A custom kind of the catalogue, with the label that names its node unless its own name does.
struct Kind {
    resource: Resource,
    label: Option<String>,
}

pub fn list_and_watch() {
    let scene = Scene::with_orphans(5_000, DEAD_NODES, false);
    let kinds = kinds();
    populate(&scene, &kinds, |_| json!({}));
    list(&scene, &kinds, "");
    watch(&scene);
}

/// Without `managedFields` the server has less to encode, so the plugin's own share of the time is larger.
pub fn list_owned() {
    let scene = Scene::with_orphans(5_000, DEAD_NODES, false);
    let kinds = kinds();
    scene.cluster.delete(&LEASE, names("live", scene.nodes));
    populate(&scene, &kinds, |node| {
        let owner =
            json!({ "apiVersion": "v1", "kind": "Node", "name": node, "uid": format!("{:036x}", fastrand::u128(..)) });
        json!({ "ownerReferences": [owner] })
    });
    for kind in &kinds {
        let paths = all_nodes(&scene).into_iter().map(|node| kind.resource.path_of(&node));
        // One empty entry is how a client asks the server to drop them all.
        scene.cluster.send_all("PATCH", paths.map(|path| (path, json!({ "metadata": { "managedFields": [{}] } }))));
        assert!(scene.cluster.get(&kind.resource, &scene.orphans[0])["metadata"]["managedFields"].is_null());
    }
    list(&scene, &kinds, " with owners");
}

fn all_nodes(scene: &Scene) -> Vec<String> {
    [names("live", scene.nodes), scene.orphans.clone()].concat()
}

fn populate(scene: &Scene, kinds: &[Kind], metadata_for: fn(&str) -> Value) {
    let is_new = |resource: &&Resource| CUSTOM.iter().all(|custom| custom.plural != resource.plural);
    scene.cluster.install(kinds.iter().map(|kind| &kind.resource).filter(is_new));
    for Kind { resource, label } in kinds.iter().filter(|kind| kind.resource.plural != NRT.plural) {
        let object = |node: String| {
            let mut metadata = metadata_for(&node);
            if let Some(key) = label {
                metadata["labels"][key] = json!(node);
            }
            resource.with(&node, metadata)
        };
        scene.cluster.create(resource, all_nodes(scene).into_iter().map(object));
    }
}

fn kinds() -> Vec<Kind> {
    let catalogue: Vec<Value> = serde_saphyr::from_str(include_str!("../../src/orphan/catalog.yaml")).unwrap();
    let kind = |entry: &Value| {
        let text = |key: &str| &*entry[key].as_str().unwrap().to_owned().leak();
        let ((plural, group), label) = (text("resource").split_once('.')?, text("node").strip_prefix("label:"));
        let is_plain = entry["notPerNode"].is_null() && (label.is_some() || text("node") == "name");
        let installed = CUSTOM.into_iter().find(|custom| custom.plural == plural);
        let resource = installed.unwrap_or_else(|| resource(format!("{group}/v1").leak(), text("kind"), plural, None));
        (text("policy") == "collect" && is_plain && group != "storage.k8s.io")
            .then(|| Kind { resource, label: label.map(Into::into) })
    };
    let kinds = Vec::from_iter(catalogue.iter().filter_map(kind).take(KINDS));
    assert_eq!(kinds.len(), KINDS);
    kinds
}

fn list(scene: &Scene, kinds: &[Kind], shape: &str) {
    let urls = [&NODE].into_iter().chain(kinds.iter().map(|kind| &kind.resource));
    let urls = String::from_iter(urls.map(|resource| format!(r#" -o /dev/null "$SERVER{}""#, resource.path(None))));
    let curl = format!(
        r#"curl -sSf --fail-early --parallel --parallel-max 8 --compressed --cacert ca.crt \
            -H "Authorization: Bearer $TOKEN" -H 'Accept: application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1'{urls}"#
    );
    let shell = scene.shell_at(scene.cluster.port);
    let contenders = [("kubectl-nrt-gc list-orphans --kinds known", LIST), ("curl", &curl)];
    take_turns(&contenders, 15, &format!(", {KINDS} kinds{shape}"), |(_, script)| {
        let (stdout, took, kib) = measure(&shell, script);
        assert_eq!(stdout.lines().count(), if script == LIST { KINDS * DEAD_NODES } else { 0 }, "{script}");
        (took, kib)
    });
}

/// One full scan follows another, so that each Node leaves during one.
fn watch(scene: &Scene) {
    let shell = scene.cluster.shell();
    let watch = shell.spawn("watch --kinds known --yes -o name --grace=1s --gc-interval=1s");
    let until_gone =
        |nodes: usize| watch.until("their objects are gone", || watch.stdout().lines().count() >= KINDS * nodes);
    until_gone(DEAD_NODES);
    for node in names("live", LEAVING_NODES) {
        scene.cluster.delete(&NODE, [&node]);
        scene.cluster.delete(&LEASE, [&node]);
        sleep(Duration::from_millis(500));
    }
    until_gone(DEAD_NODES + LEAVING_NODES);
    let peak = watch.memory_kib("VmHWM") as f64 / 1024.0;
    assert_eq!(watch.stop().exits(0).stdout.lines().count(), KINDS * (DEAD_NODES + LEAVING_NODES));
    println!("watch --kinds known, while {LEAVING_NODES} Nodes leave during full scans: peak {peak:.1} MiB");
}
