//! `AtRisk` beside the real scheduler. That needs no kubelet, but an envtest archive has no scheduler either.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::{
    prelude::*,
    support::{RUNTIME, control_plane::ControlPlane, selectors::*},
};

/// A Pod with a generated affinity, a generated volume, or both. Newer servers refuse some of them.
fn create_case(cluster: &ControlPlane, random: &mut Rng, name: &str) -> Option<Value> {
    let selector = |random: &mut Rng| {
        let terms = Vec::from_iter((0..random.u8(1..3)).map(|_| term(random, true)));
        json!({ "nodeSelectorTerms": terms })
    };
    let create =
        |resource: &Resource, object| RUNTIME.block_on(cluster.send("POST", &resource.path(None), &object)).ok();
    let has_volume = random.bool();
    if has_volume {
        let mut selector = selector(random);
        // The scheduler ignores these in a volume, so it places Pods that are then Blocked and not AtRisk.
        for term in selector["nodeSelectorTerms"].as_array_mut().unwrap() {
            term["matchFields"] = json!([]);
        }
        let (volume, claim) = bound(local_volume(name, selector), name);
        create(&VOLUME, volume)?;
        create(&CLAIM, claim)?;
    }
    let mut pod = made_by(pod(name, Some(name).filter(|_| has_volume).as_slice()), "StatefulSet", name);
    if !has_volume || random.bool() {
        pod["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"] = selector(random);
    }
    create(&POD, pod.clone()).map(|_| pod)
}

/// The names of the Pods that a fresh scheduler finds a Node for.
fn placed(cluster: &ControlPlane) -> BTreeSet<String> {
    let _scheduler = cluster.start_scheduler().unwrap();
    eventually("the scheduler has tried every Pod", || cluster.items(&POD).iter().all(|pod| verdict(pod).is_some()));
    cluster.items(&POD).iter().filter(|pod| verdict(pod) == Some(true)).map(|pod| name_of(pod).into()).collect()
}

#[test]
fn the_pods_at_risk_are_those_that_the_scheduler_cannot_place_once_the_nodes_are_gone() {
    let seeds = std::env::var("NRT_GC_SEED").map_or(vec![1, 2, 3], |seed| vec![seed.parse().unwrap()]);
    for seed in seeds {
        let random = &mut Rng::with_seed(seed);
        let cluster = ControlPlane::start();
        cluster.allow_pods();
        for name in NODES {
            let mut node = machine(name);
            node["metadata"]["labels"][VOLUME_KEY] = name.into();
            for (key, values) in LABELS {
                node["metadata"]["labels"][key] = pick(random, values).into();
            }
            cluster.create_nodes([node]);
        }
        let mut pods =
            Vec::from_iter(numbered("case", 150).iter().filter_map(|name| create_case(&cluster, random, name)));
        let before = placed(&cluster);
        let mut leaving = NODES.to_vec();
        random.shuffle(&mut leaving);
        leaving.truncate(random.usize(2..=3));

        let report = cluster.shell().run(&format!("inspect {} -o json", leaving.join(" "))).exits(0).json();
        let mut named = BTreeSet::new();
        for item in report["items"].as_array().unwrap() {
            if item["kind"] == "Pod" && item["status"] == "AtRisk" {
                named.insert(item["name"].as_str().unwrap().to_owned());
            }
        }

        cluster.delete(&NODE, &leaving);
        cluster.call("DELETE", &POD.path(None), &json!({ "gracePeriodSeconds": 0 }));
        pods.retain(|pod| before.contains(name_of(pod)));
        cluster.create(&POD, pods);
        let after = placed(&cluster);
        assert!(!named.is_empty() && !after.is_empty(), "seed {seed} shows nothing");
        if let Some(name) = named.symmetric_difference(&(&before - &after)).next() {
            let pod = cluster.get(&POD, name);
            let volume = cluster.find(&VOLUME, name).unwrap_or_default();
            panic!("seed {seed}, without {leaving:?}: {} {} {}", pod["spec"], pod["status"], volume["spec"]);
        }
    }
}
