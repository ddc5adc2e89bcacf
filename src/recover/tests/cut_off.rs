//! A run is cut off at each of its requests in turn, and run again.

use std::sync::Arc;

use tokio::sync::Notify;

use super::prelude::*;

/// The request with this number meets `fault`, and the run ends before any answer. Returns whether it got that far.
async fn recover_until(incident: &Incident, fact: &str, request: usize, fault: Fault) -> bool {
    let reached = Arc::new(Notify::new());
    let signal = reached.clone();
    let mut requests = 0..;
    incident.server.script(move |_| {
        if requests.next() != Some(request) {
            return Fault::None;
        }
        signal.notify_one();
        fault.clone()
    });
    tokio::select! { biased; () = reached.notified() => true, _ = incident.recover(fact) => false }
}

async fn ends_where_a_whole_run_would_have(fact: &str, stage: impl Fn(Loss) -> Incident) {
    for loss in LOSSES {
        let whole = stage(loss);
        whole.recover(fact).await.exits(Done);
        let expected = whole.end_state().await;
        for (cut, request) in whole.server.seen().iter().enumerate() {
            // The server never acts on a write, or has acted on it, or acts only while the next run is under way.
            let faults = [Fault::Stall, Fault::Late(secs(1)), Fault::Slow(secs(1) / 10)];
            let is_write = ["create", "patch", "delete"].contains(&request.verb);
            for fault in faults.into_iter().take(if is_write { 3 } else { 1 }) {
                let incident = stage(loss);
                assert!(recover_until(&incident, fact, cut, fault.clone()).await, "request {cut} is never sent");
                incident.server.heal();
                incident.recover(fact).await.exits(Done);
                assert_eq!(incident.end_state().await, expected, "{loss:?}, request {cut}, {fault:?}");
                incident.assert_disks_are_safe();
            }
        }
    }
}

#[tokio::test(start_paused = true)]
async fn powered_off() {
    ends_where_a_whole_run_would_have(FACTS[0], Incident::usual).await;
}

#[tokio::test(start_paused = true)]
async fn moved_to() {
    ends_where_a_whole_run_would_have(FACTS[1], |loss| staged(FACTS[1], loss)).await;
}

#[tokio::test(start_paused = true)]
async fn disks_lost() {
    ends_where_a_whole_run_would_have(FACTS[2], Incident::usual).await;
}

#[tokio::test(start_paused = true)]
async fn disks_lost_with_a_claim_that_has_no_volume_to_bear_its_memo() {
    let stage = |loss| {
        let incident = Incident::empty();
        incident.server.put(CLAIMS, "lost", claim(Some("removed-by-hand")));
        incident.settle();
        incident.lose(loss);
        incident
    };
    ends_where_a_whole_run_would_have(FACTS[2], stage).await;
}

#[tokio::test(start_paused = true)]
async fn disks_lost_with_volumes_to_promise() {
    let stage = |loss| {
        let incident = with_static_disks(&["one", "two"]);
        add_free_disk(&incident, "live", "first");
        add_free_disk(&incident, "live", "second");
        incident.settle();
        incident.lose(loss);
        incident
    };
    ends_where_a_whole_run_would_have(FACTS[2], stage).await;
}

#[tokio::test(start_paused = true)]
async fn moved_to_with_twins_to_make_and_to_leave_behind() {
    let stage = |loss| {
        let incident = with_static_disks(&["data"]);
        add_free_disk(&incident, "dead", "data");
        incident.patch(VOLUMES, "data", json!({ "spec": { "claimRef": { "namespace": "nrt-gc.invalid" } } }));
        incident.settle();
        incident.lose(loss);
        incident.server.put(NODES, "new", node("new", "unknown", true));
        incident
    };
    ends_where_a_whole_run_would_have(FACTS[1], stage).await;
}

#[tokio::test(start_paused = true)]
async fn what_was_deleted_is_made_again_even_if_the_machine_is_back_or_another_fact_is_given() {
    let incident = staged(FACTS[1], Loss::Missing);
    let is_the_volume =
        |seen: &Seen| seen.body["metadata"]["name"] == "dead-data-db-0" && !seen.query.contains_key("dryRun");
    incident.server.script(move |seen| if is_the_volume(seen) { Fault::Status(500) } else { Fault::None });
    incident.recover(FACTS[1]).await.exits(Failed);
    incident.server.heal();
    assert!(incident.end_state().await["persistentvolumeclaims/data-db-0"].contains("Lost"));
    incident.recover("dead --disks-lost --claim default/data-db-0").await.holds_back("is being moved");
    assert_eq!(incident.end_state().await["pods/db-0"], r#""new" "Running""#);
    incident.assert_disks_are_safe();

    let incident = Incident::usual(Loss::Missing);
    incident.server.on("create", CLAIMS, Fault::Status(500));
    incident.recover(FACTS[2]).await.exits(Failed);
    incident.server.heal();
    incident.boot_as("dead");
    let account = incident.recover(FACTS[2]).await.holds_back("The Node is Ready");
    assert_eq!(account.steps()[0], "Recreate PersistentVolumeClaim/uploads Done");
    assert_eq!(incident.end_state().await["pods/web"], r#""live" "Running""#);
}
