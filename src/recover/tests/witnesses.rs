//! What has to show that a machine has become the Node that a volume moves to.

use super::prelude::*;

#[tokio::test(start_paused = true)]
async fn a_move_is_not_made_to_either_of_two_nodes_that_could_be_the_machine() {
    let incident = one_disk(Loss::Missing);
    date(&incident, CLAIMS, "data-db-0", 2001);
    incident.boot_as("new");
    date(&incident, NODES, "new", 2002);
    incident.settle();
    add_spare(&incident, 2002);
    assert_refused(&incident, "dead --moved-to spare", "The Node new has an unclaimed volume").await;
    assert_refused(&incident, "dead --moved-to new", "The Node spare has an unclaimed volume").await;
    incident.recover("dead --moved-to new --claim default/data-db-0").await.exits(Done);
}

#[tokio::test(start_paused = true)]
async fn a_move_is_not_made_to_a_node_that_could_be_another_dead_machine() {
    let incident = one_disk(Loss::Missing);
    add_second_dead_node(&incident, "data-db-0");
    assert_refused(&incident, "second --moved-to live", "dead-data-db-0 had the same path on dead").await;
    incident.boot_as("new");
    incident.settle();
    assert_refused(&incident, "second --moved-to new", "dead-data-db-0 had the same path on dead").await;
}

#[tokio::test(start_paused = true)]
async fn an_old_node_whose_own_disk_was_lately_published_again_needs_a_witness() {
    let incident = one_disk(Loss::Missing);
    date(&incident, CLAIMS, "data-db-0", 2001);
    add_spare(&incident, 2000);
    date(&incident, VOLUMES, "spare-disk", 2002);
    assert_refused(&incident, "dead --moved-to spare", "could start empty there").await;
}

#[tokio::test(start_paused = true)]
async fn nothing_moves_a_claim_to_a_node_that_is_known_to_be_another_dead_machine() {
    let incident = one_disk(Loss::NotReady);
    incident.recover("dead --disks-lost").await.exits(Done);
    add_second_dead_node(&incident, "data-db-0");
    incident.boot_as("new");
    incident.settle();
    for args in ["second --moved-to new", "second --moved-to new --claim default/data-db-1"] {
        assert_refused(&incident, args, "seems to be the machine of dead").await;
    }
}

fn give_address(incident: &Incident, name: &str) {
    incident.patch(
        NODES,
        name,
        json!({ "status": { "addresses": [{ "type": "InternalIP", "address": "10.0.0.7" }] } }),
    );
}

#[tokio::test(start_paused = true)]
async fn a_lesser_lead_does_not_move_a_claim_onto_another_machine() {
    for (name, machine, refusal) in [
        ("new", "second", "seems to be the machine of dead"),
        ("second.example.com", "second", "seems to be the machine of dead"),
        ("new", "dead", "dead-data-db-0 had the same path on dead"),
    ] {
        let incident = one_disk(Loss::NotReady);
        add_second_dead_node(&incident, "data-db-0");
        incident.server.put(NODES, "second", node("second", machine, false));
        incident.boot_as(name);
        give_address(&incident, "second");
        give_address(&incident, name);
        assert_refused(&incident, &format!("second --moved-to {name}"), refusal).await;
    }
}

#[tokio::test(start_paused = true)]
async fn neither_an_address_nor_a_name_confirms_a_move() {
    for name in ["wrong", "dead.example.com"] {
        let incident = one_disk(Loss::NotReady);
        incident.server.put(NODES, name, node(name, "wrong", true));
        give_address(&incident, "dead");
        give_address(&incident, name);
        incident.recover(&format!("dead --moved-to {name}")).await.exits(Done);
        let volume = incident.get(VOLUMES, "dead-data-db-0");
        assert!(volume["metadata"]["annotations"]["nrt-gc/unconfirmed-since"].is_string(), "{volume}");
    }
}
