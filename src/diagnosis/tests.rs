//! Which selectors strand a volume or block a Pod, and that more doubt never makes a machine `Silent`. The scheduler
//! itself checks the matching, in the end-to-end tests.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json};
use strum::IntoEnumIterator;

use super::{
    objects::{HOSTNAME, KindName, LabelPool, Node, Reference, SELECTED_NODE, VendorVolume},
    *,
};
use crate::orphan::Entry;

fn parsed<T: DeserializeOwned>(name: &str, mut object: Value) -> T {
    object["metadata"]["name"] = name.into();
    object["metadata"]["namespace"] = "ns".into();
    object["metadata"]["uid"] = name.into();
    from_value(object).unwrap()
}

fn term(key: &str, values: &[&str]) -> Value {
    json!({ "matchExpressions": [{ "key": key, "operator": "In", "values": values }] })
}

fn node(name: &str, labels: Value, is_ready: bool, machine_id: &str) -> Node {
    let ready = json!({ "type": "Ready", "status": if is_ready { "True" } else { "Unknown" } });
    let status = json!({ "conditions": [ready], "nodeInfo": { "machineID": machine_id } });
    Node::new(parsed(name, json!({ "metadata": { "labels": labels }, "status": status })), &mut LabelPool::new())
}

impl Snapshot {
    /// A CSI volume with its claim, both called `name`.
    fn add_disk(&mut self, name: &str, terms: &[Value], made_on: Option<&str>) {
        let spec = json!({
            "csi": { "driver": "lvm", "volumeHandle": name },
            "claimRef": { "namespace": "ns", "name": name },
            "nodeAffinity": { "required": { "nodeSelectorTerms": terms } },
        });
        self.volumes.push(parsed(name, json!({ "spec": spec })));
        let annotations = json!({ SELECTED_NODE: made_on.unwrap_or_default() });
        self.claims
            .push(parsed(name, json!({ "metadata": { "annotations": annotations }, "spec": { "volumeName": name } })));
    }

    fn attach(&mut self, volume: &str, node: &str) {
        let spec = json!({ "attacher": "lvm", "nodeName": node, "source": { "persistentVolumeName": volume } });
        self.attachments.push(parsed(&format!("{volume}-{node}"), json!({ "spec": spec })));
    }

    fn run_pod(&mut self, claim: &str, node: &str, phase: &str) {
        let volumes = json!([{ "name": "data", "persistentVolumeClaim": { "claimName": claim } }]);
        let pod = json!({ "spec": { "nodeName": node, "volumes": volumes }, "status": { "phase": phase } });
        self.pods.push(parsed(&format!("pod-{}", self.pods.len()), pod));
    }

    /// Notes that the server has no Node of any name that looks missing.
    fn ask(&mut self) {
        let absent = wanted(self, &overview()).absent;
        self.asked = absent.into_iter().map(|name| (name, Answer::NotFound)).collect();
    }

    fn nodes_with(&self, kind: &str) -> Vec<String> {
        let question = overview();
        let has_one = |node: &&Diagnosis<'_>| node.items.iter().any(|item| item.object.kind.name == kind);
        diagnose(self, &question).nodes.iter().filter(has_one).map(|node| node.name.into()).collect()
    }

    fn gives_up_disks(&self) -> bool {
        diagnose(self, &overview()).nodes.iter().any(|node| node.choices.contains(&Choice::DisksLost))
    }

    /// Which of `names` have a `Silent` machine.
    fn silent(&self, names: &[&'static str]) -> BTreeSet<&'static str> {
        let model = model::Model::new(self);
        let machines = machines::Machines::new(&model);
        let is_silent = |name: &&str| !model.nodes.is_ready(name) && matches!(machines.of(name), Machine::Silent);
        names.iter().copied().filter(is_silent).collect()
    }
}

fn overview() -> Question {
    Question { is_overview: true, ..Question::default() }
}

/// Two Nodes, a dead one that an attachment names, and a claim with a volume of these terms.
fn cluster(terms: &[Value]) -> Snapshot {
    let labels = |name: &str| json!({ HOSTNAME: name[..1], "own.example.com/id": name, "pool.example.com/node": "cpu", "leader": "a" });
    let nodes = Vec::from(["a.lab", "b.lab"].map(|name| node(name, labels(name), true, name)));
    let mut snapshot = Snapshot { nodes, ..Snapshot::default() };
    snapshot.add_disk("data", terms, None);
    snapshot.attach("other", "dead.lab");
    snapshot.ask();
    snapshot
}

#[test]
fn only_a_key_that_names_nodes_strands_a_volume() {
    let by_field = json!({ "matchFields": [{ "key": "metadata.name", "operator": "In", "values": ["dead.lab"] }] });
    for (term, expected) in [
        (term(HOSTNAME, &["dead"]), &["dead.lab"][..]),
        (term(HOSTNAME, &["unheard-of"]), &["unheard-of"]),
        (term(HOSTNAME, &["dead", "a"]), &[]),
        (term("own.example.com/id", &["gone"]), &["gone"]),
        (term("topology.topolvm.io/node", &["dead"]), &["dead.lab"]),
        (term("openebs.io/nodeid", &["8f3a"]), &[]),
        (term("node-role.kubernetes.io/node", &["yes"]), &[]),
        (term("storage.example.com/node", &["true"]), &[]),
        (term("topology.topolvm.io/node", &["a"]), &[]),
        (term("example.com/machine", &["dead.lab"]), &["dead.lab"]),
        (term("example.com/disk", &["ssd"]), &[]),
        (term("pool.example.com/node", &["gpu"]), &[]),
        (term("leader", &["gone"]), &[]),
        (term("topology.kubernetes.io/zone", &["dead.lab"]), &[]),
        (by_field, &["dead.lab"]),
    ] {
        let snapshot = cluster(std::slice::from_ref(&term));
        assert_eq!(snapshot.nodes_with("PersistentVolume"), expected, "{term}");
        assert_eq!(snapshot.nodes_with("PersistentVolumeClaim"), expected, "{term}");
        assert_eq!(snapshot.gives_up_disks(), !expected.is_empty(), "{term}");
    }
}

#[test]
fn data_that_may_be_elsewhere_is_never_offered_up() {
    let changes: [fn(&mut Snapshot); 9] = [
        |snapshot| _ = snapshot.unread.insert(Source::Pods),
        |snapshot| snapshot.asked.clear(),
        |snapshot| *snapshot = cluster(&[term("topology.topolvm.io/node", &["unconfirmed"])]),
        |snapshot| snapshot.run_pod("data", "a.lab", "Running"),
        |snapshot| snapshot.volumes[0].disk = objects::Disk::Other,
        |snapshot| snapshot.claims[0].selected_node = Some("a.lab".into()),
        |snapshot| snapshot.attach("data", "b.lab"),
        |snapshot| *snapshot = cluster(&[term(HOSTNAME, &["dead", "gone"])]),
        |snapshot| *snapshot = cluster(&[term(HOSTNAME, &["dead"]), term("example.com/disk", &["ssd"])]),
    ];
    for (place, change) in changes.iter().enumerate() {
        let mut snapshot = cluster(&[term(HOSTNAME, &["dead"])]);
        change(&mut snapshot);
        assert!(!snapshot.nodes_with("PersistentVolumeClaim").is_empty(), "{place}");
        assert!(!snapshot.gives_up_disks(), "{place}");
    }
}

#[test]
fn a_claim_is_stranded_only_by_its_own_volume() {
    let changes: [fn(&mut Snapshot); 3] = [
        |snapshot| snapshot.volumes[0].claim.as_mut().unwrap().namespace = "elsewhere".into(),
        |snapshot| snapshot.volumes[0].claim.as_mut().unwrap().uid = Some("an earlier claim".into()),
        |snapshot| {
            snapshot.claims[0].volume = Some("moved".into());
            snapshot.claims[0].selected_node = Some("dead.lab".into());
        },
    ];
    for change in changes {
        let mut snapshot = cluster(&[term(HOSTNAME, &["dead"])]);
        change(&mut snapshot);
        assert_eq!(snapshot.nodes_with("PersistentVolumeClaim"), [""; 0]);
    }
}

#[test]
fn a_pod_is_blocked_only_by_what_keeps_it_from_starting() {
    let uses = json!([{ "name": "v", "persistentVolumeClaim": { "claimName": "data" } }]);
    for (pod, expected) in [
        (json!({ "spec": { "volumes": uses } }), &["dead.lab"][..]),
        (json!({ "spec": { "volumes": uses }, "metadata": { "deletionTimestamp": "2026-01-01T00:00:00Z" } }), &[]),
        (json!({ "spec": { "volumes": uses, "schedulingGates": [{ "name": "quota" }] } }), &[]),
        (json!({ "spec": { "volumes": [{ "name": "scratch", "ephemeral": {} }] } }), &["dead.lab"]),
        (json!({ "spec": { "nodeSelector": { HOSTNAME: "dead" } } }), &["dead.lab"]),
        (json!({ "spec": { "nodeSelector": { HOSTNAME: "dead" }, "nodeName": "a.lab" } }), &[]),
        (json!({ "spec": { "nodeSelector": { HOSTNAME: "a", "example.com/disk": "ssd" } } }), &["a.lab"]),
        (json!({ "spec": { "nodeSelector": { "example.com/node": "gpu" } } }), &[]),
    ] {
        let mut snapshot = cluster(&[term(HOSTNAME, &["dead"])]);
        snapshot
            .claims
            .push(parsed("pod-scratch", json!({ "metadata": { "annotations": { SELECTED_NODE: "dead.lab" } } })));
        snapshot.pods.push(parsed("pod", pod.clone()));
        assert_eq!(snapshot.nodes_with("Pod"), expected, "{pod}");
    }
}

const NAMES: [&str; 10] = ["a", "a.lab", "b", "b.lab", "b.lan", "c", "d", "e", "10.0.0.1", "10.0.0.2"];
const DISKS: [&str; 5] = ["v0", "v1", "v2", "v3", "v4"];
const KEYS: [&str; 4] = [HOSTNAME, "topology.topolvm.io/node", "openebs.io/nodeid", "topology.kubernetes.io/zone"];

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn generated_cluster(random: &mut Rng) -> Snapshot {
    let mut snapshot = Snapshot::default();
    snapshot.nodes.push(node("live", json!({ HOSTNAME: "live" }), true, "live"));
    for name in NAMES {
        if random.u8(..4) == 0 {
            let labels = json!({ HOSTNAME: pick(random, &[name, name, "c"]), pick(random, &KEYS[1..]): name });
            snapshot.nodes.push(node(name, labels, random.u8(..3) == 0, pick(random, &[name, name, "clone"])));
        }
        snapshot.asked.insert(name.into(), Answer::NotFound);
    }
    for disk in DISKS {
        let values = Vec::from_iter((0..pick(random, &[1, 1, 2])).map(|_| pick(random, &NAMES)));
        let made_on = Some(pick(random, &NAMES)).filter(|_| random.u8(..3) == 0);
        snapshot.add_disk(disk, &[term(pick(random, &KEYS), &values)], made_on);
        if random.u8(..3) == 0 {
            snapshot.run_pod(disk, pick(random, &NAMES), pick(random, &["Running", "Pending", "Succeeded"]));
        }
    }
    snapshot
}

/// Adds a sign of life somewhere, or fails a read. A read that fails also loses what it would have shown.
fn add_doubt(snapshot: &mut Snapshot, random: &mut Rng) {
    let name = pick(random, &NAMES);
    let disk = pick(random, &DISKS);
    let unique = format!("new-{}", random.u32(..));
    match random.u8(..9) {
        0 => _ = snapshot.heartbeats.insert(name.into()),
        1 => snapshot.run_pod(disk, "live", pick(random, &["Running", "Pending"])),
        2 => snapshot.attach(disk, "live"),
        3 => snapshot.nodes.push(node(&format!("{name}.{unique}"), json!({}), true, &unique)),
        // A second Ready Node with the same id shows that they are clones, which takes a sign away.
        4 if !snapshot.nodes.iter().any(|node| node.is_ready() && node.identifiers == [id(name)]) => {
            snapshot.nodes.push(node(&unique, json!({}), true, name));
        }
        5 => {
            let event = |time: &str| json!({ "lastTimestamp": time, "source": { "host": name }, "involvedObject": { "name": name } });
            snapshot.node_removals.push(from_value(event("2026-01-01T00:00:00Z")).unwrap());
            snapshot.kubelet_events.push(from_value(event("2026-01-01T00:00:09Z")).unwrap());
        }
        6 => snapshot.vendor_volumes.push(VendorVolume {
            object: Reference::new(&KindName::new("Replica", "longhorn.io/v1beta2", ""), Default::default()),
            entry: Entry::of("replicas.longhorn.io").unwrap(),
            node: "live".into(),
            handle: Some(disk.into()),
        }),
        7 => _ = snapshot.asked.insert(name.into(), pick(random, &[Answer::Failed, Answer::Withheld])),
        8 if random.u8(..3) == 0 => {
            let source = pick(random, &Vec::from_iter(Source::iter()));
            match source {
                Source::Nodes => snapshot.nodes.clear(),
                Source::Leases => snapshot.heartbeats.clear(),
                Source::Volumes => snapshot.volumes.clear(),
                Source::Claims => snapshot.claims.clear(),
                Source::Attachments => snapshot.attachments.clear(),
                Source::Pods => snapshot.pods.clear(),
                Source::Events => snapshot.kubelet_events.clear(),
                Source::VendorVolumes => snapshot.vendor_volumes.clear(),
                Source::StatefulSets => snapshot.workloads.clear(),
            }
            snapshot.unread.insert(source);
        }
        _ => {}
    }
}

fn id(name: &str) -> objects::Identifier {
    objects::Identifier::MachineId(name.into())
}

#[test]
fn a_sign_of_life_or_a_failed_read_never_makes_a_machine_silent() {
    let seeds = std::env::var("NRT_GC_SEED").map_or(0..5_000, |seed| seed.parse().map(|seed| seed..seed + 1).unwrap());
    let mut woken = 0;
    for seed in seeds.clone() {
        let random = &mut Rng::with_seed(seed);
        let mut snapshot = generated_cluster(random);
        let mut silent = snapshot.silent(&NAMES);
        for step in 0..6 {
            add_doubt(&mut snapshot, random);
            let now = snapshot.silent(&NAMES);
            assert!(now.is_subset(&silent), "seed {seed}, step {step}: {silent:?} became {now:?}");
            woken += u64::from(now.len() < silent.len());
            silent = now;
        }
    }
    assert!(woken > (seeds.end - seeds.start) / 2, "only {woken} steps made a difference");
}
