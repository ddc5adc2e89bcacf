//! `inspect` beside the real scheduler and volume binder. An envtest archive has neither, so there the tests do their
//! part, and go by what the scheduler is known to decide.

use fastrand::Rng;

use super::{cluster, items};
use crate::{
    prelude::*,
    support::{RUNTIME, assets, control_plane::ControlPlane, selectors::*, workloads::*},
};

/// A cluster in which the Pod `kafka-6` has been left Pending by the deleted Node `dead`.
struct Incident {
    controllers: Option<(Process, Process)>,
    cluster: ControlPlane,
}

impl Incident {
    fn stage() -> Self {
        let cluster = cluster().keep();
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

const CASES: usize = 400;
const SEED: u64 = 1;
/// What kube-scheduler 1.34 decides of each case of [`SEED`]: `y` if a Node matches, and `n` if none does. A case that
/// its API server refuses has `-`. `UPDATE_GENERATED=1` rewrites the file.
const VERDICTS: &str = include_str!("../../fixtures/scheduler-verdicts.txt");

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
    let (cluster, random) = (cluster().keep(), &mut Rng::with_seed(seed));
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
