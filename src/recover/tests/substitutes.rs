//! A volume that Kubernetes would recycle is kept only if another can take its place.

use super::prelude::*;

const NO_SUBSTITUTE: &str = "so the next claim could be left waiting";

/// `dead` has a lasting claim `data`, and a volume `dead-web-1-tmp` that its claim has released.
fn with_a_released_volume() -> Incident {
    let incident = with_static_disks(&["data", "web-1-tmp"]);
    incident.lose(Loss::NotReady);
    incident.server.remove(CLAIMS, "web-1-tmp");
    incident.settle();
    incident
}

fn set_aside(incident: &Incident, volume: &str, claim: &str) {
    incident.patch(VOLUMES, volume, json!({ "spec": { "claimRef": { "namespace": "default", "name": claim } } }));
}

/// A Pod of `controller` has an ephemeral claim, which is bound on `live`.
fn add_ephemeral_claim_elsewhere(incident: &Incident, controller: (&str, &str), pod_name: &str) {
    let name = format!("{pod_name}-tmp");
    incident.server.put(PODS, pod_name, pod(Some(controller), &name));
    let owner = json!({ "kind": "Pod", "name": pod_name, "uid": incident.uid(PODS, pod_name), "controller": true });
    let new = json!({ "metadata": { "ownerReferences": [owner] }, "spec": { "storageClassName": "disks" } });
    incident.server.put(CLAIMS, &name, new);
    add_free_disk(incident, "live", &format!("for-{name}"));
    assert_eq!(volume_of(incident, &name), format!("for-{name}"));
}

#[tokio::test(start_paused = true)]
async fn a_claim_that_has_found_a_volume_elsewhere_needs_no_substitute() {
    for (controller, pod_name, made, is_its_replacement) in [
        (("StatefulSet", "web"), "web-1", 2021, true),
        (("StatefulSet", "web"), "web-0", 2021, false),
        (("ReplicaSet", "web"), "web-2", 2021, true),
        (("ReplicaSet", "web"), "web-2", 2019, false),
        (("ReplicaSet", "other"), "other-1", 2021, false),
    ] {
        let incident = with_a_released_volume();
        add_ephemeral_claim_elsewhere(&incident, controller, pod_name);
        date(&incident, CLAIMS, &format!("{pod_name}-tmp"), made);
        let down = json!({ "type": "Ready", "status": "Unknown", "lastTransitionTime": "2020-01-01T00:00:00Z" });
        incident.patch(NODES, "dead", json!({ "status": { "conditions": [down] } }));
        if is_its_replacement {
            incident.recover("dead --moved-to live").await.exits(Done);
        } else {
            assert_only_reserves(&incident, "dead --moved-to live", NO_SUBSTITUTE).await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn every_fact_counts_the_volume_of_a_claim_that_goes_with_a_pod() {
    for is_ephemeral in [true, false] {
        for fact in ["--powered-off", "--moved-to live", "--disks-lost"] {
            let incident = with_static_disks(&["going"]);
            incident.server.put(NODES, "other", node("other", "other", true));
            add_free_disk(&incident, "other", "lasting");
            incident.server.put(CLAIMS, "lasting", claim(None));
            assert_eq!(volume_of(&incident, "lasting"), "lasting");
            incident.server.put(PODS, "bare", running(pod(None, "going"), "dead"));
            let owner = json!({ "kind": "Pod", "name": "bare", "uid": incident.uid(PODS, "bare"), "controller": true });
            let metadata = if is_ephemeral {
                json!({ "ownerReferences": [owner] })
            } else {
                json!({ "deletionTimestamp": "2026-01-01T00:00:00Z" })
            };
            incident.patch(CLAIMS, "going", json!({ "metadata": metadata }));
            incident.lose(Loss::NotReady);
            let refusal = if is_ephemeral && fact == "--powered-off" { "would be kept" } else { NO_SUBSTITUTE };
            assert_only_reserves(&incident, &format!("dead {fact}"), refusal).await;
            add_free_disk(&incident, "other", "free");
            assert_refused(&incident, &format!("dead {fact} --new-volume free"), refusal).await;
            set_aside(&incident, "free", "going");
            incident.recover(&format!("dead {fact}")).await.exits(Done);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_move_leaves_no_lasting_claim_waiting_for_the_volume_that_it_keeps() {
    let incident = with_a_released_volume();
    incident.server.put(CLAIMS, "web-1-tmp", json!({ "spec": { "storageClassName": "disks" } }));
    incident.server.put(PODS, "web-1", pod(Some(("StatefulSet", "web")), "web-1-tmp"));
    assert_only_reserves(&incident, "dead --moved-to live", NO_VACANCY).await;
    incident.patch(VOLUMES, "dead-web-1-tmp", json!({ "spec": { "persistentVolumeReclaimPolicy": "Retain" } }));
    assert_refused(&incident, "dead --moved-to live", NO_VACANCY).await;
}

#[tokio::test(start_paused = true)]
async fn a_move_that_waits_for_a_disk_keeps_claims_from_every_disk_with_data() {
    let incident = with_a_released_volume();
    let steps = incident.recover("dead --moved-to live").await.holds_back("its claim default/web-1-tmp").steps();
    for (step, original) in steps.iter().zip(["dead-data", "dead-web-1-tmp"]) {
        let guard = step.strip_prefix("Reserve PersistentVolume/").unwrap().strip_suffix(" Done").unwrap();
        assert_eq!(incident.get(VOLUMES, guard)["spec"]["local"], incident.get(VOLUMES, original)["spec"]["local"]);
    }
    assert_refused(&incident, "dead --moved-to live", "keep the provisioner off live until").await;

    incident.patch(VOLUMES, "dead-web-1-tmp", json!({ "spec": { "persistentVolumeReclaimPolicy": "Retain" } }));
    incident.recover("dead --moved-to live").await.exits(Done);
}

#[tokio::test(start_paused = true)]
async fn a_move_to_the_wrong_node_reserves_nothing_while_it_waits() {
    let incident = with_a_released_volume();
    incident.boot_as("new");
    incident.settle();
    assert_refused(&incident, "dead --moved-to live", "new").await;
    let steps = incident.recover("dead --moved-to new").await.holds_back(NO_SUBSTITUTE).steps();
    assert_eq!(steps[0], "Reserve PersistentVolume/new-data Done");
}

#[tokio::test(start_paused = true)]
async fn a_replica_to_come_of_another_class_holds_nothing_back() {
    let incident = with_static_disks(&["data"]);
    incident.add_stateful_set();
    incident.lose(Loss::NotReady);
    incident.patch(STATEFUL_SETS, "db", json!({ "spec": { "replicas": 2 } }));
    add_free_disk(&incident, "live", "free");
    add_free_disk(&incident, "dead", "spare");
    incident.recover("dead --disks-lost --claim default/data").await.exits(Done);
}

#[tokio::test(start_paused = true)]
async fn a_twin_that_a_stopped_run_has_promised_does_not_block_the_move() {
    let incident = with_static_disks(&["data"]);
    incident.lose(Loss::NotReady);
    incident.boot_as("new");
    incident.settle();
    let promised = json!({ "namespace": "default", "name": "data" });
    let spec = json!({ "claimRef": promised, "persistentVolumeReclaimPolicy": "Retain" });
    incident.patch(VOLUMES, "new-data", json!({ "spec": spec }));
    incident.recover("dead --moved-to new").await.exits(Done);
    assert_eq!(volume_of(&incident, "data"), "dead-data");
    assert_eq!(incident.get(VOLUMES, "new-data")["spec"]["claimRef"]["namespace"], "nrt-gc.invalid");
}

/// The Pod `next` waits for its claim of the same name.
fn add_waiting_claim(incident: &Incident) {
    incident.server.put(PODS, "next", pod(Some(("ReplicaSet", "web")), "next"));
    incident.server.put(CLAIMS, "next", json!({ "spec": { "storageClassName": "disks" } }));
}

/// The NotReady Node `dead` has a disk with data, and another claim of its class waits.
fn with_a_waiting_claim() -> Incident {
    let incident = with_static_disks(&["data"]);
    incident.lose(Loss::NotReady);
    add_waiting_claim(&incident);
    incident.settle();
    incident
}

#[tokio::test(start_paused = true)]
async fn no_spare_is_reserved_that_a_claim_is_waiting_for() {
    let incident = with_a_waiting_claim();
    add_free_disk(&incident, "dead", "spare");
    assert_refused(&incident, "dead --disks-lost", "would suit default/next").await;
}

/// A claim waits, and could have the only volume of the deleted Node `dead`. The user has seen `empty` to be so.
fn with_only_a_spare_that_a_claim_waits_for() -> Incident {
    let incident = Incident::empty();
    add_free_disk(&incident, "dead", "spare");
    incident.patch(VOLUMES, "spare", json!({ "metadata": { "ownerReferences": null } }));
    add_free_disk(&incident, "live", "empty");
    incident.patch(VOLUMES, "empty", json!({ "spec": { "claimRef": { "namespace": "nrt-gc.invalid" } } }));
    incident.lose(Loss::Missing);
    add_waiting_claim(&incident);
    incident
}

#[tokio::test(start_paused = true)]
async fn a_waiting_claim_gets_its_volume_from_a_run_that_only_reserves() {
    let incident = with_only_a_spare_that_a_claim_waits_for();
    incident.recover("dead --disks-lost --new-volume empty").await.exits(Done);
    assert_eq!(volume_of(&incident, "next"), "empty");
}

#[tokio::test(start_paused = true)]
async fn no_spare_is_reserved_until_the_waiting_claim_has_its_volume() {
    let incident = with_only_a_spare_that_a_claim_waits_for();
    let is_the_promise = |seen: &Seen| seen.body["spec"]["claimRef"]["name"] == "next";
    incident.server.script(move |seen| if is_the_promise(seen) { Fault::Status(403) } else { Fault::None });
    incident.recover("dead --disks-lost --new-volume empty").await.exits(Failed);
    assert!(incident.get(VOLUMES, "spare")["spec"]["claimRef"].is_null());
    incident.server.heal();
    incident.recover("dead --disks-lost --new-volume empty").await.exits(Done);
    assert_eq!(volume_of(&incident, "next"), "empty");
}

#[tokio::test(start_paused = true)]
async fn a_replacement_elsewhere_does_not_count_while_another_claim_waits() {
    let incident = with_static_disks(&["data", "web-1-tmp"]);
    incident.server.put(PODS, "web-1", running(pod(Some(("ReplicaSet", "web")), "web-1-tmp"), "dead"));
    let evicted = json!({ "deletionTimestamp": "2026-01-01T00:00:00Z", "deletionGracePeriodSeconds": 30 });
    incident.patch(PODS, "web-1", json!({ "metadata": evicted }));
    let owner = json!({ "kind": "Pod", "name": "web-1", "uid": incident.uid(PODS, "web-1"), "controller": true });
    incident.patch(CLAIMS, "web-1-tmp", json!({ "metadata": { "ownerReferences": [owner] } }));
    incident.lose(Loss::NotReady);
    add_ephemeral_claim_elsewhere(&incident, ("ReplicaSet", "web"), "web-2");
    date(&incident, CLAIMS, "web-1-tmp", 2020);
    date(&incident, CLAIMS, "web-2-tmp", 2021);
    incident.recover("dead --powered-off --dry-run").await.exits(Done);
    add_waiting_claim(&incident);
    assert_refused(&incident, "dead --powered-off", "would be kept").await;
}

#[tokio::test(start_paused = true)]
async fn the_hint_for_a_volume_with_no_claim_names_none() {
    let incident = with_a_released_volume();
    incident.patch(VOLUMES, "dead-web-1-tmp", json!({ "spec": { "persistentVolumeReclaimPolicy": "Retain" } }));
    incident.boot_as("new");
    incident.settle();
    incident.patch(NODES, "new", json!({ "status": node("new", "another", true)["status"] }));
    date(&incident, NODES, "new", 2030);
    assert_refused(&incident, "dead --disks-lost", "If it is empty, add --new-volume new-web-1-tmp").await;
}

#[tokio::test(start_paused = true)]
async fn a_move_that_names_only_another_nodes_claim_does_not_pass_for_done() {
    let incident = with_static_disks(&["data", "logs"]);
    incident.lose(Loss::NotReady);
    assert!(incident.recover("deadd --moved-to live").await.exit != Some(Done));
    incident.server.put(CLAIMS, "elsewhere", claim(None));
    assert_refused(&incident, "dead --moved-to live --claim default/elsewhere", "Keep the provisioner off").await;
    add_second_dead_node(&incident, "far");
    incident.recover("second --moved-to live --claim default/data-db-1").await.exits(Done);
    assert_refused(&incident, "dead --moved-to live --claim default/data-db-1", "Keep the provisioner off").await;
    for _ in 0..2 {
        incident.recover("dead --moved-to live --claim default/data").await.exits(Done);
    }
    incident.recover("dead --moved-to live").await.exits(Done);
    incident.server.put(NODES, "other", node("other", "other", true));
    assert!(incident.recover("dead --moved-to other").await.exit != Some(Done));
}

#[tokio::test(start_paused = true)]
async fn a_claim_that_a_stateful_set_has_scaled_away_is_not_taken_for_scratch() {
    let incident = with_static_disks(&["data"]);
    incident.add_stateful_set();
    incident.patch(VOLUMES, "dead-data-db-0", json!({ "spec": { "storageClassName": "disks" } }));
    incident.patch(STATEFUL_SETS, "db", json!({ "spec": { "replicas": 0 } }));
    let owner = json!({ "kind": "Pod", "name": "db-0", "uid": incident.uid(PODS, "db-0"), "controller": true });
    incident.patch(CLAIMS, "data-db-0", json!({ "metadata": { "ownerReferences": [owner] } }));
    incident.lose(Loss::NotReady);
    assert_refused(&incident, "dead --powered-off", NO_SUBSTITUTE).await;
}

#[tokio::test(start_paused = true)]
async fn no_volume_is_reserved_that_a_replica_to_come_needs() {
    let incident = with_static_disks(&["data"]);
    incident.add_stateful_set();
    incident.lose(Loss::NotReady);
    let template = json!({ "metadata": { "name": "data" }, "spec": { "storageClassName": "disks" } });
    incident.patch(STATEFUL_SETS, "db", json!({ "spec": { "replicas": 2, "volumeClaimTemplates": [template] } }));
    for (node, disk) in [("live", "first"), ("live", "second"), ("dead", "spare")] {
        add_free_disk(&incident, node, disk);
    }
    let args = "dead --disks-lost --claim default/data";
    assert_refused(&incident, args, "has yet to make the claim data-db-1").await;
    set_aside(&incident, "second", "data-db-1");
    incident.recover(args).await.exits(Done);
}

#[tokio::test(start_paused = true)]
async fn a_replica_to_come_needs_a_substitute_whatever_the_old_volumes_policy() {
    for name in ["db-1-tmp", "data-db-1"] {
        let incident = with_static_disks(&["data", name]);
        incident.add_stateful_set();
        incident.lose(Loss::NotReady);
        incident.patch(STATEFUL_SETS, "db", json!({ "spec": { "replicas": 2 } }));
        let kept = json!({ "spec": { "persistentVolumeReclaimPolicy": "Retain" } });
        incident.patch(VOLUMES, &format!("dead-{name}"), kept);
        incident.server.remove(CLAIMS, name);
        assert_only_reserves(&incident, "dead --moved-to live", &format!("has yet to make the claim {name}")).await;
        add_free_disk(&incident, "live", "added");
        set_aside(&incident, "added", name);
        incident.recover("dead --moved-to live").await.exits(Done);
    }
}

#[tokio::test(start_paused = true)]
async fn no_twin_is_reserved_that_a_claim_is_waiting_for() {
    let incident = with_static_disks(&["data", "logs"]);
    incident.lose(Loss::NotReady);
    add_waiting_claim(&incident);
    incident.patch(CLAIMS, "next", json!({ "spec": { "selector": { "matchLabels": { "fast": "yes" } } } }));
    incident.server.put(NODES, "new", node("new", "another", false));
    add_free_disk(&incident, "new", "logs");
    date(&incident, NODES, "new", 2030);
    assert_refused(&incident, "dead --disks-lost --claim default/data", "would suit default/next").await;
}

#[tokio::test(start_paused = true)]
async fn a_volume_that_is_too_small_for_its_claim_is_no_substitute() {
    let incident = with_static_disks(&["data", "logs-web-0"]);
    incident.lose(Loss::NotReady);
    incident.server.remove(CLAIMS, "logs-web-0");
    incident.settle();
    let demand = json!({ "storageClassName": "disks", "resources": { "requests": { "storage": "5Gi" } } });
    let template = json!({ "metadata": { "name": "logs" }, "spec": demand });
    incident.server.put(STATEFUL_SETS, "web", json!({ "spec": { "replicas": 1, "volumeClaimTemplates": [template] } }));
    add_free_disk(&incident, "live", "added");
    set_aside(&incident, "added", "logs-web-0");
    incident.patch(VOLUMES, "added", json!({ "spec": { "capacity": { "storage": "1Gi" } } }));
    assert_only_reserves(&incident, "dead --moved-to live", "has yet to make the claim logs-web-0").await;
    incident.patch(VOLUMES, "added", json!({ "spec": { "capacity": { "storage": "5Gi" } } }));
    incident.recover("dead --moved-to live").await.exits(Done);
}

#[tokio::test(start_paused = true)]
async fn no_replica_is_let_start_that_could_take_a_dead_machines_disk_at_another_path() {
    for args in ["dead --moved-to live", "dead --disks-lost --claim default/data --new-volume first"] {
        let incident = with_static_disks(&["data"]);
        incident.add_stateful_set();
        incident.lose(Loss::NotReady);
        let template = json!({ "metadata": { "name": "data" }, "spec": { "storageClassName": "disks" } });
        incident.patch(STATEFUL_SETS, "db", json!({ "spec": { "replicas": 2, "volumeClaimTemplates": [template] } }));
        add_free_disk(&incident, "live", "first");
        incident.server.put(NODES, "new", node("new", "another", true));
        add_free_disk(&incident, "new", "next-slot");
        date(&incident, VOLUMES, "next-slot", 2030);
        assert_only_reserves(&incident, args, "has yet to make the claim data-db-1").await;
    }
}

#[tokio::test(start_paused = true)]
async fn no_move_leaves_a_waiting_claim_to_take_a_suspect_volume() {
    let incident = with_a_waiting_claim();
    add_free_disk(&incident, "live", "spare");
    date(&incident, VOLUMES, "spare", 2030);
    assert_only_reserves(&incident, "dead --moved-to live", "would suit default/next").await;
}

#[tokio::test(start_paused = true)]
async fn a_fence_lets_no_replica_start_whose_ephemeral_claim_could_take_a_suspect_volume() {
    let incident = with_static_disks(&["data", "web-0-tmp"]);
    incident.server.put(PODS, "web-0", running(pod(Some(("StatefulSet", "web")), "web-0-tmp"), "dead"));
    let owner = json!({ "kind": "Pod", "name": "web-0", "uid": incident.uid(PODS, "web-0"), "controller": true });
    incident.patch(CLAIMS, "web-0-tmp", json!({ "metadata": { "ownerReferences": [owner] } }));
    let demand = json!({ "storageClassName": "disks", "resources": { "requests": { "storage": "5Gi" } } });
    let ephemeral = json!({ "volumeClaimTemplate": { "spec": demand } });
    let volumes = json!([{ "name": "config", "emptyDir": {} }, { "name": "tmp", "ephemeral": ephemeral }]);
    let set = json!({ "spec": { "replicas": 2, "template": { "spec": { "volumes": volumes } } } });
    incident.server.put(STATEFUL_SETS, "web", set);
    incident.lose(Loss::NotReady);
    add_free_disk(&incident, "live", "first");
    let resize = |volume, size| incident.patch(VOLUMES, volume, json!({ "spec": { "capacity": { "storage": size } } }));
    resize("first", "5Gi");
    incident.recover("dead --powered-off --dry-run").await.exits(Done);

    incident.server.put(NODES, "new", node("new", "another", true));
    add_free_disk(&incident, "new", "next-slot");
    date(&incident, VOLUMES, "next-slot", 2030);
    resize("next-slot", "5Gi");
    assert_refused(&incident, "dead --powered-off", "has yet to make the claim web-1-tmp").await;
    add_free_disk(&incident, "live", "second");
    set_aside(&incident, "second", "web-1-tmp");
    resize("second", "1Gi");
    assert_refused(&incident, "dead --powered-off", "has yet to make the claim web-1-tmp").await;
    resize("second", "5Gi");
    incident.recover("dead --powered-off").await.exits(Done);
}
