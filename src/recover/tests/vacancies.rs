//! A new claim that has to wait would take whichever disk is published next.

use super::prelude::*;

#[tokio::test(start_paused = true)]
async fn no_new_claim_is_left_waiting_for_the_disks_of_a_machine_that_returns() {
    let incident = Incident::empty();
    let class = json!({ "spec": { "storageClassName": "disks" } });
    for name in ["one", "two"] {
        incident.add_disk(name, class.clone());
        incident.patch(VOLUMES, &format!("dead-{name}"), class.clone());
    }
    incident.lose(Loss::Missing);
    let refusal = "No free volume would suit";
    assert_refused(&incident, "dead --disks-lost", refusal).await;

    incident.server.put(VOLUMES, "live-free", local_volume(&incident.get(NODES, "live"), "free"));
    incident.patch(VOLUMES, "live-free", class);
    let steps = incident.recover("dead --disks-lost").await.exits(Failed).steps();
    assert_eq!(steps.iter().filter(|step| step.starts_with("Recreate")).count(), 1, "{steps:?}");
    assert_refused(&incident, "dead --disks-lost", refusal).await;
    incident.recover("dead --disks-lost --claim default/two").await.exits(Done);
}

#[tokio::test(start_paused = true)]
async fn a_free_volume_counts_only_if_the_new_claim_can_get_it() {
    let host = "kubernetes.io/hostname";
    let by_host = json!({ "requiredDuringSchedulingIgnoredDuringExecution": [{ "topologyKey": host }] });
    let spread = |when| json!({ "topologySpreadConstraints": [{ "topologyKey": host, "whenUnsatisfiable": when }] });
    let cpu = |cores| json!({ "resources": { "requests": { "cpu": cores } } });
    let mut sidecar = cpu("1");
    sidecar["restartPolicy"] = json!("Always");
    let tainted = |effect| json!({ "taints": [{ "key": "reserved", "effect": effect }] });
    let sized = |size| json!({ "resources": { "requests": { "storage": size } } });
    for (resource, name, spec, exit) in [
        (CLAIMS, "data-0", sized("100Gi"), Done),
        (CLAIMS, "data-0", sized("1288490188800m"), Done),
        (CLAIMS, "data-0", sized("108G"), Failed),
        (CLAIMS, "data-0", json!({ "selector": { "matchLabels": { "disk": "fast" } } }), Failed),
        (VOLUMES, "free", json!({ "volumeMode": "Block" }), Failed),
        (VOLUMES, "dead-data-0", json!({ "accessModes": ["ReadWriteOncePod"] }), Failed),
        (NODES, "live", tainted("PreferNoSchedule"), Done),
        (NODES, "live", tainted("NoSchedule"), Failed),
        (PODS, "reader", json!({ "nodeSelector": { "pool": "fast" } }), Failed),
        (PODS, "reader", json!({ "affinity": { "podAntiAffinity": by_host } }), Failed),
        (PODS, "reader", json!({ "affinity": { "podAffinity": by_host } }), Failed),
        (PODS, "reader", spread("ScheduleAnyway"), Done),
        (PODS, "reader", spread("DoNotSchedule"), Failed),
        (PODS, "reader", json!({ "containers": [{ "ports": [{ "hostPort": 80 }] }] }), Failed),
        (PODS, "reader", json!({ "containers": [cpu("1500m")], "initContainers": [cpu("1")] }), Done),
        (PODS, "reader", json!({ "containers": [cpu("1"), cpu("501m")] }), Failed),
        (PODS, "reader", json!({ "containers": [cpu("1")], "initContainers": [sidecar] }), Failed),
        (
            PODS,
            "reader",
            json!({ "containers": [{ "resources": { "requests": { "example.com/gpu": "1" } } }] }),
            Failed,
        ),
    ] {
        let incident = Incident::empty();
        let class = json!({ "spec": { "storageClassName": "disks" } });
        incident.add_disk("data-0", class.clone());
        incident.server.put(PODS, "reader", running(pod(None, "data-0"), "dead"));
        for disk in ["data-1", "free"] {
            incident.server.put(VOLUMES, disk, local_volume(&incident.get(NODES, "live"), disk));
        }
        for volume in ["dead-data-0", "data-1", "free"] {
            incident.patch(VOLUMES, volume, class.clone());
        }
        incident.server.put(CLAIMS, "data-1", claim(None));
        incident.patch(CLAIMS, "data-1", json!({ "spec": { "volumeName": "data-1" } }));
        let replica = json!({ "namespace": "default", "name": "data-1", "uid": incident.uid(CLAIMS, "data-1") });
        incident.patch(VOLUMES, "data-1", json!({ "spec": { "claimRef": replica } }));
        let mut neighbour = running(pod(None, ""), "live");
        neighbour["spec"] = json!({ "nodeName": "live", "containers": [cpu("2500m")] });
        incident.server.put(PODS, "neighbour", neighbour);
        incident.patch(resource, name, json!({ "spec": spec }));
        incident.lose(Loss::NotReady);
        if exit == Done {
            incident.recover("dead --disks-lost").await.exits(Done);
        } else {
            assert_refused(&incident, "dead --disks-lost", "No free volume would suit").await;
        }
    }
}

/// `dead` has these disks of one class, and a Pod of a StatefulSet that uses them all.
fn with_a_pod_on(disks: &[&str]) -> Incident {
    let incident = Incident::empty();
    let mut volumes = Vec::new();
    for disk in disks {
        incident.add_disk(disk, json!({}));
        incident.patch(VOLUMES, &format!("dead-{disk}"), json!({ "spec": { "storageClassName": "disks" } }));
        volumes.push(json!({ "name": disk, "persistentVolumeClaim": { "claimName": disk } }));
    }
    let mut user = running(pod(Some(("StatefulSet", "cache")), ""), "dead");
    user["spec"]["volumes"] = json!(volumes);
    incident.server.put(PODS, "cache-0", user);
    incident.lose(Loss::NotReady);
    incident
}

fn add_free_disk(incident: &Incident, node_name: &str, disk: &str) {
    let mut volume = local_volume(&incident.get(NODES, node_name), disk);
    volume["spec"]["storageClassName"] = json!("disks");
    incident.server.put(VOLUMES, disk, volume);
}

#[tokio::test(start_paused = true)]
async fn a_pod_needs_all_of_its_new_disks_on_one_node() {
    let incident = with_a_pod_on(&["data", "log"]);
    incident.server.put(NODES, "other", node("other", "other", true));
    add_free_disk(&incident, "live", "first");
    add_free_disk(&incident, "other", "second");
    assert_refused(&incident, "dead --disks-lost", "No free volume would suit").await;
    add_free_disk(&incident, "other", "third");
    incident.recover("dead --disks-lost").await.exits(Done);
}

#[tokio::test(start_paused = true)]
async fn a_fence_leaves_no_claim_of_a_new_pod_waiting() {
    for (has_free_disk, args) in [(true, "dead --powered-off"), (false, "dead --powered-off --claim default/scratch")] {
        let incident = with_a_pod_on(&["scratch"]);
        let owner = json!([{ "kind": "Pod", "name": "cache-0", "uid": incident.uid(PODS, "cache-0") }]);
        incident.patch(CLAIMS, "scratch", json!({ "metadata": { "ownerReferences": owner } }));
        for fact in ["--powered-off", "--moved-to live", "--disks-lost"] {
            assert_refused(&incident, &format!("dead {fact}"), "No free volume would suit default/scratch").await;
        }
        assert_refused(&incident, "live --powered-off --claim default/scratch", "The Node is Ready").await;
        if has_free_disk {
            add_free_disk(&incident, "live", "free");
        }
        let steps = incident.recover(args).await.exits(Done).steps();
        assert!(steps.contains(&"Taint Node/dead Done".into()), "{steps:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_claim_that_its_stateful_set_has_yet_to_make_keeps_its_vacancy() {
    let incident = with_a_pod_on(&["data"]);
    add_free_disk(&incident, "live", "free");
    add_free_disk(&incident, "dead", "earlier");
    let released = json!({ "namespace": "default", "name": "data-db-1", "uid": "gone" });
    let given_up = json!({
        "metadata": { "annotations": { "nrt-gc/given-up-with": "dead" } },
        "spec": { "claimRef": released, "persistentVolumeReclaimPolicy": "Retain" },
    });
    incident.patch(VOLUMES, "earlier", given_up);
    let set = json!({ "spec": { "replicas": 2, "volumeClaimTemplates": [{ "metadata": { "name": "data" } }] } });
    incident.server.put(STATEFUL_SETS, "db", set);
    assert_refused(&incident, "dead --disks-lost --dry-run", "No free volume would suit").await;
    incident.patch(STATEFUL_SETS, "db", json!({ "spec": { "replicas": 1 } }));
    incident.recover("dead --disks-lost --dry-run").await.exits(Done);
}
