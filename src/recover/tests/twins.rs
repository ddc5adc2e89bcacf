//! Once its Node is deleted, a machine under a new name looks just like a new machine with the same paths.

use super::prelude::*;

const BOTH_CLAIMS: &str = "dead --disks-lost --claim default/data-db-0 --claim default/other";

/// The machine has two disks with data. It has joined as `new`, and has published both again.
fn renamed(loss: Loss) -> Incident {
    let incident = Incident::empty();
    incident.add_stateful_set();
    incident.add_disk("other", json!({}));
    for claim in ["data-db-0", "other"] {
        date(&incident, CLAIMS, claim, 2001);
    }
    incident.lose(loss);
    incident.boot_as("new");
    date(&incident, NODES, "new", 2002);
    incident.settle();
    incident
}

#[tokio::test(start_paused = true)]
async fn nothing_is_given_up_while_a_newer_node_has_the_same_paths() {
    let incident = renamed(Loss::Missing);
    assert_refused(&incident, "dead --disks-lost", "If it has the data, use --moved-to new").await;
    assert_refused(&incident, "dead --moved-to live", "The Node new has an unclaimed volume").await;
    incident.recover("dead --moved-to new").await.exits(Done);
    incident.assert_disks_are_safe();
}

#[tokio::test(start_paused = true)]
async fn a_twin_counts_while_its_node_reboots() {
    let incident = renamed(Loss::Missing);
    incident.patch(NODES, "new", json!({ "status": node("new", "dead", false)["status"] }));
    assert_refused(&incident, "dead --disks-lost", "The Node new has an unclaimed volume").await;
}

#[tokio::test(start_paused = true)]
async fn moving_one_claim_reserves_the_twins_of_the_others() {
    let incident = renamed(Loss::Missing);
    incident.recover("dead --moved-to new --claim default/data-db-0").await.exits(Done);
    incident.assert_disks_are_safe();
}

#[tokio::test(start_paused = true)]
async fn the_claim_that_is_named_cannot_get_the_data_of_one_that_is_not() {
    let incident = renamed(Loss::Missing);
    let steps = incident.recover("dead --disks-lost --claim default/data-db-0").await.exits(Done).steps();
    assert!(steps.contains(&"Reserve PersistentVolume/new-other Done".into()), "{steps:?}");
    assert_refused(&incident, "dead --disks-lost", "use --moved-to new").await;
    incident.recover("dead --moved-to new --claim default/other").await.exits(Done);
    assert_eq!(node_of(&incident.get(VOLUMES, "dead-other")), Some("new"));
}

#[tokio::test(start_paused = true)]
async fn a_twin_that_the_user_has_overruled_is_reserved_all_the_same() {
    let incident = renamed(Loss::Missing);
    incident.recover(BOTH_CLAIMS).await.exits(Done);
    incident.assert_disks_are_safe();
}

#[tokio::test(start_paused = true)]
async fn a_true_give_up_cannot_get_the_disk_of_another_dead_machine() {
    for loss in LOSSES {
        let incident = renamed(loss);
        add_second_dead_node(&incident, "elsewhere");
        incident.recover("second --disks-lost").await.exits(Done);
        incident.assert_disks_are_safe();
    }
}

#[tokio::test(start_paused = true)]
async fn a_disk_may_have_been_put_in_another_machine() {
    for (loss, joined) in [(Loss::NotReady, 2002), (Loss::NotReady, 2000), (Loss::Missing, 2000)] {
        let incident = one_disk(loss);
        date(&incident, CLAIMS, "data-db-0", 2001);
        add_spare(&incident, joined);
        date(&incident, VOLUMES, "spare-disk", 2002);
        incident.server.put(PODS, "waiting", pod(None, "data-db-0"));
        date(&incident, PODS, "waiting", 2003);
        assert_refused(&incident, "dead --disks-lost", "use --moved-to spare").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_volume_that_must_be_another_disk_is_left_alone() {
    let in_a_cloud = json!({ "spec": { "providerID": "aws:///us-east-1a/i-0abc" } });
    for (joined, published, more) in [(2000, 2000, json!({})), (2004, 2004, in_a_cloud)] {
        let incident = one_disk(Loss::Missing);
        date(&incident, CLAIMS, "data-db-0", 2001);
        add_spare(&incident, joined);
        date(&incident, VOLUMES, "spare-disk", published);
        incident.patch(NODES, "spare", more);
        incident.recover("dead --disks-lost").await.exits(Done);
        assert_eq!(incident.get(VOLUMES, "spare-disk")["spec"]["persistentVolumeReclaimPolicy"], "Delete");
    }
}

#[tokio::test(start_paused = true)]
async fn a_twin_that_is_released_under_retain_yields_to_the_claims_name() {
    let incident = renamed(Loss::NotReady);
    let released = json!({ "namespace": "default", "name": "other", "uid": "earlier" });
    let spec = json!({ "claimRef": released, "persistentVolumeReclaimPolicy": "Retain" });
    incident.patch(VOLUMES, "new-other", json!({ "spec": spec }));
    incident.recover("dead --moved-to new").await.holds_back("had a claim. See whose data is there. If you know");
    incident.recover("dead --moved-to new --claim default/other").await.exits(Done);
    assert_eq!(node_of(&incident.get(VOLUMES, "dead-other")), Some("new"));
}

#[tokio::test(start_paused = true)]
async fn a_claim_that_was_given_its_volume_back_does_not_hide_the_twin() {
    let incident = renamed(Loss::Missing);
    for disk in ["data-db-0", "other"] {
        let given_up = json!({ "metadata": { "annotations": { "nrt-gc/given-up-with": "dead" } } });
        incident.patch(VOLUMES, &format!("dead-{disk}"), given_up);
        date(&incident, CLAIMS, disk, 2003);
    }
    add_second_dead_node(&incident, "elsewhere");
    incident.recover("second --disks-lost").await.exits(Done);
    incident.assert_disks_are_safe();
}

#[tokio::test(start_paused = true)]
async fn a_move_reserves_the_twin_of_a_disk_that_was_given_up() {
    let incident = Incident::empty();
    incident.add_stateful_set();
    incident.add_disk("other", json!({}));
    incident.lose(Loss::Missing);
    incident.recover("dead --disks-lost --claim default/other").await.exits(Done);
    incident.end_state().await;
    incident.boot_as("new");
    incident.settle();
    incident.recover("dead --moved-to new --claim default/data-db-0").await.exits(Done);
    incident.assert_disks_are_safe();
}

#[tokio::test(start_paused = true)]
async fn a_disk_that_was_given_up_and_turns_up_elsewhere_goes_to_no_other_claim() {
    let incident = one_disk(Loss::Missing);
    incident.recover("dead --disks-lost").await.exits(Done);
    incident.end_state().await;
    incident.boot_as("new");
    date(&incident, NODES, "new", 2002);
    add_second_dead_node(&incident, "elsewhere");
    incident.settle();
    incident.recover("second --disks-lost").await.exits(Done);
    incident.assert_disks_are_safe();
}

#[tokio::test(start_paused = true)]
async fn a_fence_reserves_the_twins_only_if_it_leads_to_a_new_claim() {
    for has_own_claim in [false, true] {
        let incident = renamed(Loss::Missing);
        add_second_dead_node(&incident, "elsewhere");
        incident.server.put(PODS, "scratch", running(pod(None, "data-db-1"), "second"));
        if has_own_claim {
            let owner = json!([{ "kind": "Pod", "name": "scratch", "uid": incident.uid(PODS, "scratch") }]);
            incident.patch(CLAIMS, "data-db-1", json!({ "metadata": { "ownerReferences": owner } }));
        }
        let steps = incident.recover("second --powered-off").await.exits(Done).steps();
        assert_eq!(steps.contains(&"Reserve PersistentVolume/new-other Done".into()), has_own_claim, "{steps:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn data_that_was_released_under_retain_has_twins_too() {
    let incident = renamed(Loss::Missing);
    incident.patch(VOLUMES, "dead-other", json!({ "spec": { "persistentVolumeReclaimPolicy": "Retain" } }));
    incident.server.remove(CLAIMS, "other");
    add_second_dead_node(&incident, "elsewhere");
    incident.recover("second --disks-lost").await.exits(Done);
    incident.assert_disks_are_safe();
}

#[tokio::test(start_paused = true)]
async fn a_twin_that_may_not_be_changed_holds_back_whatever_would_expose_it() {
    let incident = renamed(Loss::Missing);
    incident.patch(VOLUMES, "new-other", json!({ "metadata": { "annotations": { "nrt-gc/keep": "true" } } }));
    for fact in ["--moved-to new", "--disks-lost"] {
        let args = format!("dead {fact} --claim default/data-db-0");
        assert_refused(&incident, &args, "new-other has the annotation nrt-gc/keep").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_disk_may_have_left_before_the_last_change_of_readiness() {
    for (since, is_a_twin) in [("2002-01-07T00:00:00Z", true), ("2002-01-09T00:00:00Z", false)] {
        let incident = one_disk(Loss::NotReady);
        let ready = json!({ "type": "Ready", "status": "Unknown", "lastTransitionTime": since });
        incident.patch(NODES, "dead", json!({ "status": { "conditions": [ready] } }));
        add_spare(&incident, 2000);
        date(&incident, VOLUMES, "spare-disk", 2002);
        incident.recover("dead --disks-lost").await.exits(if is_a_twin { Failed } else { Done });
    }
}

#[tokio::test(start_paused = true)]
async fn a_move_guards_every_disk_of_a_machine_whose_provisioner_has_yet_to_start() {
    let incident = with_static_disks(&["data", "other"]);
    incident.lose(Loss::NotReady);
    incident.server.put(NODES, "new", node("new", "unknown", true));
    date(&incident, NODES, "new", 2000);
    incident.recover("dead --moved-to new --claim default/data").await.exits(Done);
    // A guard rests on the user's word, and so is no evidence against another Node.
    incident.recover("dead --moved-to live --dry-run").await.exits(Done);
    incident.recover("dead --moved-to new --dry-run").await.exits(Done);
    incident.boot_as("new");
    incident.assert_disks_are_safe();
}

#[tokio::test(start_paused = true)]
async fn an_empty_disk_has_one_volume_after_a_move() {
    let incident = with_static_disks(&["data"]);
    add_free_disk(&incident, "dead", "free");
    incident.lose(Loss::NotReady);
    incident.boot_as("new");
    incident.server.put(VOLUMES, "new-free", local_volume(&incident.get(NODES, "new"), "free"));
    assert_refused(&incident, "dead --moved-to live", "The machine seems to be new now").await;
    incident.recover("dead --moved-to new").await.exits(Done);
    assert_eq!(node_of(&incident.get(VOLUMES, "free")), Some("dead"));
    assert_eq!(incident.get(VOLUMES, "free")["spec"]["claimRef"]["name"], "reserved");
    assert!(incident.get(VOLUMES, "new-free")["spec"]["claimRef"].is_null());
}

#[tokio::test(start_paused = true)]
async fn a_move_to_another_dead_machine_needs_the_claim_and_reserves_that_ones_disks() {
    let incident = with_static_disks(&["data"]);
    add_second_dead_node(&incident, "elsewhere");
    incident.lose(Loss::NotReady);
    incident.boot_as("new");
    incident.settle();
    assert_refused(&incident, "second --moved-to new", "seems to be the machine of dead").await;
    let steps = incident.recover("second --moved-to new --claim default/data-db-1").await.exits(Done).steps();
    assert!(steps.contains(&"Reserve PersistentVolume/new-data Done".into()), "{steps:?}");
}
