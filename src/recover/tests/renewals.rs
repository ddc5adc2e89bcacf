//! A fence keeps the volume of an ephemeral claim, so the next Pod needs another.

use super::prelude::*;

/// The Pod of a StatefulSet owns the claim of the first of `disks`.
fn with_an_ephemeral_claim(disks: &[&str]) -> Incident {
    let incident = with_a_pod_on(disks);
    let owner = json!({ "kind": "Pod", "name": "cache-0", "uid": incident.uid(PODS, "cache-0"), "controller": true });
    incident.patch(CLAIMS, disks[0], json!({ "metadata": { "ownerReferences": [owner] } }));
    incident
}

#[tokio::test(start_paused = true)]
async fn a_fence_leaves_no_claim_of_a_new_pod_waiting() {
    let incident = with_an_ephemeral_claim(&["scratch"]);
    incident.recover("dead --powered-off --dry-run").await.exits(Done);
    add_static_disk(&incident, "lasting");
    for fact in ["--powered-off", "--moved-to live", "--disks-lost"] {
        assert_only_reserves(&incident, &format!("dead {fact}"), "No free volume would suit default/scratch").await;
    }
    add_free_disk(&incident, "live", "free");
    let steps = incident.recover("dead --powered-off").await.exits(Done).steps();
    assert_eq!(steps[1..], ["Reserve PersistentVolume/free Done", "Taint Node/dead Done"]);
    assert_eq!(incident.get(VOLUMES, "free")["spec"]["claimRef"]["name"], "scratch");
    // The next Pod needs the volume again.
    assert_eq!(incident.get(VOLUMES, "free")["spec"]["persistentVolumeReclaimPolicy"], "Delete");
}

#[tokio::test(start_paused = true)]
async fn an_ephemeral_claim_does_not_wait_for_a_machine_that_is_yet_to_die() {
    let incident = with_an_ephemeral_claim(&["scratch"]);
    add_free_disk(&incident, "live", "lasting");
    incident.server.put(CLAIMS, "lasting", claim(None));
    assert_eq!(volume_of(&incident, "lasting"), "lasting");
    assert_refused(&incident, "dead --powered-off", NO_VACANCY).await;
}

#[tokio::test(start_paused = true)]
async fn a_pod_that_keeps_a_disk_on_the_machine_is_given_no_volume_elsewhere() {
    let incident = with_an_ephemeral_claim(&["scratch", "data"]);
    incident.server.put(NODES, "other", node("other", "other", true));
    add_free_disk(&incident, "other", "free");
    assert_refused(&incident, "dead --powered-off", "the next Pod has no other").await;
    add_free_disk(&incident, "dead", "spare");
    // Another claim could take the spare, or it may not have been put in the new machine.
    assert_refused(&incident, "dead --powered-off", "the next Pod has no other").await;
    assert_only_reserves(&incident, "dead --moved-to live", NO_VACANCY).await;
}

#[tokio::test(start_paused = true)]
async fn a_move_gives_a_volume_to_the_claim_that_waits_for_a_released_disk() {
    let incident = with_static_disks(&["scratch", "data"]);
    incident.lose(Loss::NotReady);
    incident.server.put(PODS, "cache-0", pod(Some(("StatefulSet", "cache")), "scratch"));
    let owner = json!({ "kind": "Pod", "name": "cache-0", "uid": incident.uid(PODS, "cache-0"), "controller": true });
    incident.server.remove(CLAIMS, "scratch");
    let next = json!({ "metadata": { "ownerReferences": [owner] }, "spec": { "storageClassName": "disks" } });
    incident.server.put(CLAIMS, "scratch", next);
    assert_only_reserves(&incident, "dead --moved-to live", "would suit default/scratch").await;
    // The stand-in for Kubernetes would bind a free volume at once.
    add_free_disk(&incident, "live", "free");
    incident.patch(VOLUMES, "free", json!({ "spec": { "claimRef": { "namespace": "nrt-gc.invalid" } } }));
    incident.recover("dead --moved-to live --new-volume free").await.exits(Done);
    assert_eq!(volume_of(&incident, "scratch"), "free");
}

#[tokio::test(start_paused = true)]
async fn a_pod_whose_disk_is_moved_gets_its_ephemeral_volume_on_the_new_node() {
    let incident = with_an_ephemeral_claim(&["scratch", "data"]);
    incident.server.put(NODES, "other", node("other", "other", true));
    add_free_disk(&incident, "other", "far");
    add_free_disk(&incident, "live", "near");
    assert_only_reserves(&incident, "dead --moved-to live --new-volume far", NO_VACANCY).await;
    incident.recover("dead --moved-to live --new-volume near").await.exits(Done);
    assert_eq!(incident.get(VOLUMES, "near")["spec"]["claimRef"]["name"], "scratch");
}

#[tokio::test(start_paused = true)]
async fn the_next_pod_of_a_deployment_is_not_left_waiting() {
    let incident = with_an_ephemeral_claim(&["cache-0-scratch"]);
    add_static_disk(&incident, "lasting");
    let owner = json!({ "kind": "ReplicaSet", "name": "cache", "controller": true });
    incident.patch(PODS, "cache-0", json!({ "metadata": { "ownerReferences": [owner] } }));
    // The scheduler could give a free volume to another claim, or be unable to use its Node.
    add_free_disk(&incident, "live", "unsure");
    assert_refused(&incident, "dead --powered-off --new-volume unsure", "Delete that Pod, without --force").await;
    incident.server.remove(VOLUMES, "unsure");

    let evicted = json!({ "deletionTimestamp": "2026-01-01T00:00:00Z", "deletionGracePeriodSeconds": 30 });
    incident.patch(PODS, "cache-0", json!({ "metadata": evicted }));
    incident.server.put(PODS, "next", pod(Some(("ReplicaSet", "cache")), "cache-next"));
    let owner = json!({ "kind": "Pod", "name": "next", "uid": incident.uid(PODS, "next"), "controller": true });
    let next = json!({ "metadata": { "ownerReferences": [owner] }, "spec": { "storageClassName": "disks" } });
    incident.server.put(CLAIMS, "cache-next", next);
    date(&incident, CLAIMS, "cache-0-scratch", 2020);
    date(&incident, CLAIMS, "cache-next", 2021);
    assert_refused(&incident, "dead --powered-off", "the next Pod has no other").await;
    add_free_disk(&incident, "live", "free");
    assert_eq!(volume_of(&incident, "cache-next"), "free");
    incident.recover("dead --powered-off").await.exits(Done);
}

#[tokio::test(start_paused = true)]
async fn a_renamed_machines_disk_at_another_path_is_not_taken_for_empty() {
    let incident = with_an_ephemeral_claim(&["scratch"]);
    add_static_disk(&incident, "lasting");
    incident.boot_as("new");
    add_free_disk(&incident, "new", "elsewhere");
    for fact in ["--powered-off", "--moved-to new"] {
        assert_only_reserves(&incident, &format!("dead {fact}"), NO_VACANCY).await;
    }
    incident.recover("dead --moved-to new --new-volume elsewhere").await.exits(Done);
}

#[tokio::test(start_paused = true)]
async fn no_forced_delete_is_suggested_that_would_erase_a_lasting_claim() {
    let incident = with_an_ephemeral_claim(&["scratch", "data", "withdrawn"]);
    let deleted = json!({ "deletionTimestamp": "2026-01-01T00:00:00Z", "finalizers": ["example.com/hold"] });
    incident.patch(CLAIMS, "withdrawn", json!({ "metadata": deleted }));
    assert_refused(&incident, "dead --powered-off", "Set Retain on PersistentVolume dead-withdrawn first").await;
}

#[tokio::test(start_paused = true)]
async fn no_node_is_picked_for_a_deployment_that_keeps_its_replicas_apart() {
    let incident = with_a_pod_on(&["data"]);
    add_free_disk(&incident, "live", "free");
    let owner = json!({ "kind": "ReplicaSet", "name": "cache", "controller": true });
    incident.patch(PODS, "cache-0", json!({ "metadata": { "ownerReferences": [owner] } }));
    incident.recover("dead --disks-lost --dry-run").await.exits(Done);
    let terms = json!([{ "topologyKey": "kubernetes.io/hostname" }]);
    let apart = json!({ "podAntiAffinity": { "requiredDuringSchedulingIgnoredDuringExecution": terms } });
    incident.patch(PODS, "cache-0", json!({ "spec": { "affinity": apart } }));
    assert_refused(&incident, "dead --disks-lost", NO_VACANCY).await;
}
