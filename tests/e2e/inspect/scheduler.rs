//! `inspect` beside the real scheduler and volume binder. An envtest archive has neither, so there the tests do their
//! part, and go by what the scheduler is known to decide.

use fastrand::Rng;

use super::{cluster, commands, items, run_line};
use crate::{
    prelude::*,
    support::{RUNTIME, assets, control_plane::ControlPlane, workloads::*},
};

/// A cluster in which the Pod `kafka-6` has been left Pending by the deleted Node `dead`.
struct Incident {
    controllers: Option<(Process, Process)>,
    cluster: ControlPlane,
}

impl Incident {
    fn stage() -> Self {
        let cluster = cluster();
        let controllers =
            cluster.start_controllers("persistentvolume-binder,pvc-protection").zip(cluster.start_scheduler());
        cluster.create_nodes([machine("live"), machine("dead")]);
        let incident = Incident { controllers, cluster };
        incident.start_kafka("dead");
        incident.cluster.delete(&NODE, ["dead"]);
        incident.cluster.call("DELETE", &POD.path_of("kafka-6"), &json!({ "gracePeriodSeconds": 0 }));
        incident.cluster.create(&POD, [pod("kafka-6", &["data-kafka-6"])]);
        if incident.controllers.is_some() {
            // The scheduler may not have heard of the Node's deletion yet.
            eventually("the scheduler gives up", || match verdict(&incident.cluster.get(&POD, "kafka-6")) {
                Some(true) => {
                    incident.cluster.call("DELETE", &POD.path_of("kafka-6"), &json!({ "gracePeriodSeconds": 0 }));
                    incident.cluster.create(&POD, [pod("kafka-6", &["data-kafka-6"])]);
                    false
                }
                verdict => verdict.is_some(),
            });
        }
        incident
    }

    /// Does what a StatefulSet would, with one free disk on `node`.
    fn start_kafka(&self, node: &str) {
        let volume = local_volume(&format!("disk-of-{node}"), where_label(HOSTNAME, &[node]));
        if self.controllers.is_some() {
            self.cluster.create(&VOLUME, [volume]);
            self.cluster.create(&CLAIM, [claim("data-kafka-6")]);
        } else {
            self.cluster.create_bound(volume, "data-kafka-6");
            self.cluster.patch(&CLAIM, "data-kafka-6", json!({ "metadata": { "finalizers": null } }));
        }
        self.cluster.create(&POD, [pod("kafka-6", &["data-kafka-6"])]);
        self.until_scheduled_on(node);
    }

    fn until_scheduled_on(&self, node: &str) {
        if self.controllers.is_none() {
            let binding = json!({ "metadata": { "name": "kafka-6" }, "target": { "name": node } });
            self.cluster.call("POST", &(POD.path_of("kafka-6") + "/binding"), &binding);
        }
        eventually("the Pod is scheduled", || self.cluster.get(&POD, "kafka-6")["spec"]["nodeName"] == node);
    }

    fn items(&self) -> Vec<String> {
        items(&self.cluster.shell().run("inspect -o json").exits(0))
    }
}

/// Whether the scheduler has found a Node for `pod`, once it has tried.
fn verdict(pod: &Value) -> Option<bool> {
    let mut conditions = pod["status"]["conditions"].as_array()?.iter();
    conditions.find(|condition| condition["type"] == "PodScheduled").map(|condition| condition["status"] == "True")
}

#[test]
fn a_pod_that_a_deleted_node_leaves_pending_is_shown_until_the_node_returns() {
    let incident = Incident::stage();
    assert_eq!(
        incident.items(),
        [
            "PersistentVolume/disk-of-dead=Stranded",
            "PersistentVolumeClaim/data-kafka-6=Stranded",
            "Pod/kafka-6=Blocked"
        ]
    );
    incident.cluster.create_nodes([machine("dead")]);
    incident.until_scheduled_on("dead");
    assert_eq!(incident.cluster.shell().run("inspect").exits(0).says("no node in trouble").stdout, "");
}

#[test]
fn the_printed_remedy_frees_the_pod() {
    let incident = Incident::stage();
    let shell = incident.cluster.shell();
    let page = shell.run("inspect dead").exits(0).stdout;
    assert_eq!(commands(&page)[0], "kubectl delete pvc/data-kafka-6 pod/kafka-6 -n default");
    run_line(&shell, commands(&page)[0]).exits(0);

    incident.start_kafka("live");
    // The old volume still names the claim, which is now another one with data of its own.
    assert_eq!(incident.items(), ["PersistentVolume/disk-of-dead=Stranded"]);
    assert!(!shell.run("inspect dead").stdout.contains("pvc/"));
}

const CASES: usize = 400;
const SEED: u64 = 1;
/// What kube-scheduler 1.34 decides of each case of [`SEED`]: `y` if a Node matches, and `n` if none does. A case that
/// its API server refuses has `-`. `UPDATE_GENERATED=1` rewrites the file.
const VERDICTS: &str = include_str!("../../fixtures/scheduler-verdicts.txt");
const NODES: [&str; 4] = ["n0", "n1", "n2", "n3"];
/// Some schedulers, such as 1.30.3, try only the hostnames that a volume lists, whatever its other terms admit.
const VOLUME_KEY: &str = "disks.example.com/node";
const LABELS: [(&str, &[&str]); 3] =
    [("zone", &["a", "b", "c", ""]), ("disk", &["ssd", "hdd", "nvme"]), ("cores", &["2", "08", "32", "many"])];

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.u8(..choices.len() as u8) as usize]
}

/// A Pod that names a live Node is not blocked by a dead one, so only a volume's terms do that.
fn term(random: &mut Rng, is_for_volume: bool) -> Value {
    let (node_key, nodes): (_, &[&str]) =
        if is_for_volume { (VOLUME_KEY, &["n0", "n3", "dead"]) } else { (HOSTNAME, &["dead"]) };
    let (mut expressions, mut fields) = (Vec::new(), Vec::new());
    for _ in 0..random.u8(..4) {
        let (key, values) = pick(random, &LABELS);
        let requirement =
            |key: &str, operator: &str, values: &[&str]| json!({ "key": key, "operator": operator, "values": values });
        match random.u8(..12) {
            0..=2 => expressions.push(requirement(key, "In", &[pick(random, values), pick(random, values)])),
            3 | 4 => expressions.push(requirement(key, "NotIn", &[pick(random, values), pick(random, values)])),
            5 => expressions.push(requirement(key, pick(random, &["Exists", "DoesNotExist"]), &[])),
            6 | 7 => {
                let bound = pick(random, &["2", "8", "32", "-1", "x"]);
                expressions.push(requirement("cores", pick(random, &["Gt", "Lt"]), &[bound]));
            }
            8 => expressions.push(requirement(node_key, "In", &[pick(random, nodes)])),
            9 => expressions.push(requirement(
                HOSTNAME,
                "NotIn",
                &[pick(random, &NODES), pick(random, &["n1", "no label"])],
            )),
            10 => fields.push(requirement("metadata.name", "In", &[pick(random, nodes)])),
            _ => fields.push(requirement("metadata.name", "NotIn", &[pick(random, &NODES)])),
        }
    }
    json!({ "matchExpressions": expressions, "matchFields": fields })
}

/// Returns whether the server took the case. Newer servers refuse some values that older ones store.
fn create_case(cluster: &ControlPlane, random: &mut Rng, name: &str) -> bool {
    let is_for_volume = random.bool();
    let mut selector = where_label(if is_for_volume { VOLUME_KEY } else { HOSTNAME }, &["dead"]);
    let terms = Vec::from_iter((0..random.u8(1..3)).map(|_| term(random, is_for_volume)));
    selector["nodeSelectorTerms"].as_array_mut().unwrap().extend(terms);
    let create =
        |resource: &Resource, object| RUNTIME.block_on(cluster.send("POST", &resource.path(None), &object)).is_ok();
    if is_for_volume {
        let (volume, claim) = bound(local_volume(name, selector), name);
        return create(&VOLUME, volume) && create(&CLAIM, claim) && create(&POD, pod(name, &[name]));
    }
    let (mut pod, (key, values)) = (pod(name, &[]), pick(random, &LABELS));
    pod["spec"]["affinity"] = json!({ "nodeAffinity": { "requiredDuringSchedulingIgnoredDuringExecution": selector } });
    if random.u8(..3) == 0 {
        pod["spec"]["nodeSelector"] = json!({ key: pick(random, values) });
    }
    create(&POD, pod)
}

#[test]
fn inspect_and_the_scheduler_agree_on_whether_any_node_matches() {
    let seed = std::env::var("NRT_GC_SEED").map_or(SEED, |seed| seed.parse().unwrap());
    let (cluster, random) = (cluster(), &mut Rng::with_seed(seed));
    for name in NODES {
        let mut node = machine(name);
        node["metadata"]["labels"][VOLUME_KEY] = name.into();
        for (key, values) in LABELS.into_iter().filter(|_| random.u8(..4) > 0).collect::<Vec<_>>() {
            node["metadata"]["labels"][key] = pick(random, values).into();
        }
        cluster.create_nodes([node]);
    }
    let (names, has_scheduler) = (numbered("case", CASES), assets::program("kube-scheduler").is_file());
    let taken = Vec::from_iter((0..CASES).filter(|case| create_case(&cluster, random, &names[*case])));
    let has_verdict = |case: &usize| has_scheduler || VERDICTS.as_bytes()[*case] != b'-';
    let taken = Vec::from_iter(taken.into_iter().filter(has_verdict));
    let found = items(&cluster.shell().run("inspect dead -o json").exits(0));
    let ours = Vec::from_iter(taken.iter().map(|case| !found.contains(&format!("Pod/{}=Blocked", names[*case]))));
    let matching = ours.iter().filter(|matches| **matches).count();
    assert!(matching > CASES / 8 && ours.len() - matching > CASES / 8, "{matching} of {}", ours.len());

    let theirs = match cluster.start_scheduler() {
        Some(_scheduler) => {
            let verdicts = || cluster.items(&POD).iter().map(verdict).collect::<Option<Vec<bool>>>();
            eventually("the scheduler has tried every Pod", || verdicts().is_some());
            verdicts().unwrap()
        }
        None if seed == SEED => taken.iter().map(|case| VERDICTS.as_bytes()[*case] == b'y').collect(),
        None => panic!("another seed needs a control plane with kube-scheduler"),
    };
    for ((case, ours), theirs) in taken.iter().zip(ours).zip(&theirs) {
        let name = &names[*case];
        let volume = || cluster.items(&VOLUME).into_iter().find(|volume| volume["metadata"]["name"] == **name);
        assert_eq!(ours, *theirs, "seed {seed}: {} {:?}", cluster.get(&POD, name)["spec"], volume());
    }
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        let mut text = vec![b'-'; CASES];
        taken.iter().zip(&theirs).for_each(|(case, matches)| text[*case] = if *matches { b'y' } else { b'n' });
        std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/scheduler-verdicts.txt"), text).unwrap();
    }
}
