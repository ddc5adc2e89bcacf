//! A move to the wrong Node must not hide the real disk from later runs.

use super::prelude::*;

#[tokio::test(start_paused = true)]
async fn a_move_to_the_wrong_node_hides_neither_the_twins_nor_the_machine() {
    let incident = Incident::empty();
    incident.add_disk("data", json!({}));
    incident.add_disk("other", json!({}));
    incident.lose(Loss::NotReady);
    incident.recover("dead --moved-to live").await.exits(Done);
    incident.boot_as("new");
    add_second_dead_node(&incident, "data");
    incident.settle();
    assert_refused(&incident, "second --moved-to new", "seems to be the machine of dead").await;
    for args in ["second --disks-lost --claim default/data-db-1", "live --moved-to new --claim default/data"] {
        let steps = incident.recover(&format!("{args} --dry-run")).await.exits(Done).steps();
        for twin in ["new-data", "new-other"] {
            assert!(steps.contains(&format!("Reserve PersistentVolume/{twin} WouldDo")), "{args}: {steps:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_volume_remembers_its_machine_whatever_follows_a_wrong_move() {
    for sequel in ["another move", "a mount", "another outage"] {
        let incident = Incident::empty();
        incident.add_disk("data", json!({}));
        incident.lose(Loss::NotReady);
        incident.server.put(NODES, "wrong", node("wrong", "wrong", true));
        incident.recover("dead --moved-to wrong").await.exits(Done);
        match sequel {
            "another move" => _ = incident.recover("wrong --moved-to live --claim default/data").await.exits(Done),
            "a mount" => incident.server.put(PODS, "reader", running(pod(None, "data"), "wrong")),
            _ => incident.patch(NODES, "wrong", json!({ "status": node("wrong", "wrong", false)["status"] })),
        }
        incident.boot_as("new");
        add_second_dead_node(&incident, "data");
        incident.settle();
        assert_refused(&incident, "second --moved-to new", "seems to be the machine of dead").await;
        let steps = incident.recover("second --disks-lost --claim default/data-db-1").await.exits(Done).steps();
        assert!(steps.contains(&"Reserve PersistentVolume/new-data Done".into()), "{sequel}: {steps:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_machine_that_is_back_may_have_the_disk_that_was_moved_from_it() {
    let incident = Incident::empty();
    incident.add_disk("data", json!({}));
    incident.lose(Loss::Missing);
    incident.recover("dead --moved-to live").await.exits(Done);
    incident.boot_as("dead");
    add_second_dead_node(&incident, "data");
    assert_refused(&incident, "second --moved-to dead", "dead-data had the same path on dead").await;
}

/// With no witness, the disk of the deleted Node `dead` has been moved to `wrong`, and a Pod has started there.
async fn running_on_the_wrong_disk() -> Incident {
    let incident = Incident::empty();
    incident.add_disk("data", json!({}));
    date(&incident, CLAIMS, "data", 2001);
    incident.lose(Loss::Missing);
    incident.server.put(NODES, "wrong", node("wrong", "wrong", true));
    incident.recover("dead --moved-to wrong").await.exits(Done);
    date(&incident, VOLUMES, "dead-data", 2003);
    incident.server.put(PODS, "reader", running(pod(None, "data"), "wrong"));
    incident
}

#[tokio::test(start_paused = true)]
async fn a_pod_on_the_wrong_disk_does_not_hide_the_right_one() {
    for joined in [2002, 2004] {
        let incident = running_on_the_wrong_disk().await;
        incident.boot_as("new");
        date(&incident, NODES, "new", joined);
        add_second_dead_node(&incident, "elsewhere");
        incident.settle();
        let account = incident.recover("second --disks-lost").await.exits(Done);
        assert!(json!(account.items).to_string().contains("It may be the disk of pv/dead-data"), "{joined}");
        incident.assert_disks_are_safe();
    }
}

#[tokio::test(start_paused = true)]
async fn a_pod_on_the_wrong_disk_does_not_make_room_for_a_second_wrong_move() {
    let incident = running_on_the_wrong_disk().await;
    incident.boot_as("dead");
    add_second_dead_node(&incident, "data");
    assert_refused(&incident, "second --moved-to dead", "dead-data had the same path on dead").await;
}

#[tokio::test(start_paused = true)]
async fn a_move_that_the_user_has_confirmed_makes_no_twins() {
    let incident = running_on_the_wrong_disk().await;
    let confirmed = json!({ "metadata": { "annotations": { "nrt-gc/unconfirmed-since": null } } });
    incident.patch(VOLUMES, "dead-data", confirmed);
    incident.boot_as("new");
    date(&incident, NODES, "new", 2004);
    add_second_dead_node(&incident, "elsewhere");
    incident.settle();
    let steps = incident.recover("second --disks-lost").await.exits(Done).steps();
    assert!(steps.iter().all(|step| !step.starts_with("Reserve")), "{steps:?}");
}

/// The disks of `dead`, whose Node still has the machine's id, have been moved to `wrong` one at a time.
async fn moved_to_the_wrong_node() -> Incident {
    let incident = Incident::empty();
    incident.add_disk("data", json!({}));
    incident.add_disk("other", json!({}));
    incident.lose(Loss::NotReady);
    incident.server.put(NODES, "wrong", node("wrong", "wrong", true));
    incident.recover("dead --moved-to wrong --claim default/data").await.exits(Done);
    incident.recover("dead --moved-to wrong").await.exits(Done);
    incident
}

fn is_unconfirmed(incident: &Incident, volume: &str) -> bool {
    incident.get(VOLUMES, volume)["metadata"]["annotations"]["nrt-gc/unconfirmed-since"].is_string()
}

#[tokio::test(start_paused = true)]
async fn one_unconfirmed_move_does_not_confirm_the_next() {
    let incident = moved_to_the_wrong_node().await;
    assert!(is_unconfirmed(&incident, "dead-other"));
}

#[tokio::test(start_paused = true)]
async fn a_correction_is_checked_against_the_machine_that_had_the_disks() {
    let incident = moved_to_the_wrong_node().await;
    incident.boot_as("new");
    incident.settle();
    assert_refused(&incident, "wrong --moved-to live", "The machine seems to be new now").await;
    incident.recover("wrong --moved-to new").await.exits(Done);
    incident.assert_disks_are_safe();
    for volume in ["dead-data", "dead-other"] {
        assert_eq!(node_of(&incident.get(VOLUMES, volume)), Some("new"));
        assert!(is_unconfirmed(&incident, volume));
    }
    assert_refused(&incident, "new --moved-to wrong", "The machine seems to be new now").await;
}

#[tokio::test(start_paused = true)]
async fn a_machines_id_does_not_show_which_of_its_disks_is_at_which_path() {
    for other_disk in ["none", "claimed", "free"] {
        let incident = with_static_disks(&["data"]);
        match other_disk {
            "claimed" => add_static_disk(&incident, "other"),
            "free" => add_free_disk(&incident, "dead", "other"),
            _ => {}
        }
        incident.lose(Loss::NotReady);
        incident.boot_as("new");
        incident.settle();
        incident.recover("dead --moved-to new").await.exits(Done);
        assert_eq!(is_unconfirmed(&incident, "dead-data"), other_disk != "none", "{other_disk}");
        let refusal = if other_disk == "none" { "The Node is Ready" } else { "seems to be new now" };
        assert_refused(&incident, "new --moved-to live", refusal).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_correction_does_not_take_the_disks_of_another_machine_along() {
    let incident = moved_to_the_wrong_node().await;
    add_second_dead_node(&incident, "elsewhere");
    incident.recover("second --moved-to wrong").await.exits(Done);
    assert_refused(&incident, "wrong --moved-to live", "The Node is Ready").await;
}

#[tokio::test(start_paused = true)]
async fn a_disk_that_a_second_move_leaves_behind_is_not_published_again() {
    for has_twin in [false, true] {
        let incident = with_static_disks(&["data"]);
        incident.lose(Loss::Missing);
        if has_twin {
            incident.boot_as("new");
            incident.settle();
        } else {
            incident.server.put(NODES, "new", node("new", "unknown", true));
        }
        incident.recover("dead --moved-to new").await.exits(Done);
        incident.patch(NODES, "new", node("new", "dead", false));
        incident.recover("new --moved-to live --claim default/data").await.exits(Done);
        assert!(incident.recover("new --moved-to live").await.exits(Done).items.is_empty());

        let guard = incident.get(VOLUMES, if has_twin { "new-data" } else { "local-pv-87e76b21" });
        assert_eq!(node_of(&guard), Some("new"));
        incident.boot_as("new");
        incident.assert_disks_are_safe();
    }
}

/// The new Node `host` has a free volume at the path of the only disk of `dead`.
fn with_a_twin_on_another_node() -> Incident {
    let incident = with_static_disks(&["data"]);
    incident.lose(Loss::NotReady);
    incident.server.put(NODES, "host", node("host", "host", true));
    date(&incident, NODES, "host", 2030);
    add_free_disk(&incident, "host", "data");
    incident
}

#[tokio::test(start_paused = true)]
async fn a_move_reserves_the_twins_on_other_nodes_whatever_its_witness() {
    for (to, machine, flags) in
        [("dead.lab", "other", ""), ("wrong", "other", " --claim default/data"), ("new", "dead", "")]
    {
        let incident = with_a_twin_on_another_node();
        incident.server.put(NODES, to, node(to, machine, true));
        incident.recover(&format!("dead --moved-to {to}{flags}")).await.exits(Done);
        assert_eq!(incident.get(VOLUMES, "data")["spec"]["claimRef"]["namespace"], "nrt-gc.invalid", "{to}");
        assert!(incident.get(VOLUMES, "dead-data")["metadata"]["annotations"]["nrt-gc/unconfirmed-since"].is_string());
    }
}

#[tokio::test(start_paused = true)]
async fn a_move_reserves_no_twin_elsewhere_that_a_replica_to_come_needs() {
    let incident = with_a_twin_on_another_node();
    incident.server.put(NODES, "dead.lab", node("dead.lab", "other", true));
    let template = json!({ "metadata": { "name": "logs" }, "spec": { "storageClassName": "disks" } });
    incident.server.put(STATEFUL_SETS, "web", json!({ "spec": { "replicas": 1, "volumeClaimTemplates": [template] } }));
    assert_only_reserves(&incident, "dead --moved-to dead.lab", "has yet to make the claim logs-web-0").await;
    assert!(incident.get(VOLUMES, "data")["spec"]["claimRef"].is_null());

    let aside = json!({ "spec": { "claimRef": { "namespace": "default", "name": "logs-web-0" } } });
    incident.patch(VOLUMES, "data", aside);
    incident.recover("dead --moved-to dead.lab").await.exits(Done);
}

#[tokio::test(start_paused = true)]
async fn a_move_with_no_witness_asks_about_another_new_node_that_has_published_nothing() {
    for loss in LOSSES {
        let incident = with_static_disks(&["data"]);
        incident.lose(loss);
        for name in ["eight", "nine"] {
            incident.server.put(NODES, name, node(name, name, true));
            date(&incident, NODES, name, 2030);
        }
        assert_refused(&incident, "dead --moved-to eight", "The Node nine is new too").await;
        incident.recover("dead --moved-to eight --claim default/data --dry-run").await.exits(Done);
        date(&incident, NODES, "nine", 2000);
        incident.recover("dead --moved-to eight").await.exits(Done);
    }
}

#[tokio::test(start_paused = true)]
async fn a_move_from_a_node_without_data_does_not_pass_for_the_move_of_another() {
    let incident = one_disk(Loss::NotReady);
    incident.server.put(NODES, "idle", node("idle", "idle", false));
    add_free_disk(&incident, "idle", "free");
    for old_name in ["idle", "rack4-host17"] {
        assert_refused(&incident, &format!("{old_name} --moved-to live"), "no data to move, but dead has").await;
    }
    incident.recover("dead --moved-to live").await.exits(Done);
    incident.recover("idle --moved-to live").await.exits(Done);
}

#[tokio::test(start_paused = true)]
async fn a_move_without_a_witness_guards_the_disks_of_the_other_dead_nodes() {
    let incident = with_static_disks(&["data"]);
    incident.lose(Loss::Missing);
    add_second_dead_node(&incident, "other");
    incident.patch(VOLUMES, "second-disk", json!({ "spec": { "storageClassName": "disks" } }));
    let account = incident.recover("second --moved-to live").await.exits(Done);
    assert!(json!(account.items).to_string().contains("pv/dead-data"), "{:?}", account.steps());
}

#[tokio::test(start_paused = true)]
async fn a_move_reserves_the_witnessed_twins_of_every_dead_node() {
    let incident = one_disk(Loss::NotReady);
    incident.boot_as("new");
    add_second_dead_node(&incident, "other");
    incident.settle();
    let steps = incident.recover("second --moved-to live").await.exits(Done).steps();
    assert!(steps.contains(&"Reserve PersistentVolume/new-data-db-0 Done".into()), "{steps:?}");
}

#[tokio::test(start_paused = true)]
async fn a_move_leaves_a_spare_that_only_its_age_makes_another_nodes_twin() {
    let incident = one_disk(Loss::NotReady);
    date(&incident, CLAIMS, "data-db-0", 2001);
    add_spare(&incident, 2030);
    add_second_dead_node(&incident, "other");
    incident.recover("second --moved-to live --claim default/data-db-1").await.exits(Done);
    assert!(incident.get(VOLUMES, "spare-disk")["spec"]["claimRef"].is_null());
}
