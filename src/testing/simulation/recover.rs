//! Runs the real `recover` through seeded histories, and judges each write by the server's own records.
//!
//! The machine returns and dies again, Pods start, claims are made again, a policy is set back, requests fail, and the
//! process is paused. `NRT_GC_SEED=N cargo test --lib simulation::recover` runs one history.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::Duration,
};

use fastrand::Rng;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{
    runtime::Builder,
    sync::mpsc,
    time::{Instant, advance, sleep},
};

use super::{
    judge::print_story,
    weather::{Access, Weather, pick, up_to},
};
use crate::testing::{
    CLAIMS, NODES, Network, PODS, Seen, Server, VOLUMES,
    incident::{Incident, Loss, objects::*},
    key, logs, secs,
};

const SEEDS: u64 = 2_000;
const STORM: Duration = secs(120);
/// These repeat the documented allowances on purpose, so that a change to the plugin's own cannot move them.
const CHECK_LASTS: [Duration; 3] = [secs(1), secs(3), secs(10)];
const NODES_LAST: Duration = secs(30);
const PODS_LAST: Duration = secs(120);

/// Changes the cluster in one of the ways that could make a plan wrong. Returns whether it has set a policy back.
fn upset(incident: &Incident, rng: &mut Rng, may_revert: bool) -> bool {
    let name = pick(rng, &["data-db-0", "uploads"]);
    match rng.u8(..8) {
        0 | 1 => incident.boot_as("dead"),
        2 | 3 if incident.find(NODES, "dead").is_some() => incident.lose(pick(rng, &[Loss::NotReady, Loss::Missing])),
        4 if incident.find(CLAIMS, name).is_some() => {
            incident.server.put(PODS, "reader", running(pod(None, name), "live"))
        }
        5 if incident.find(CLAIMS, name).is_some() => {
            // Whoever makes a claim again by hand takes care of its old volume.
            let volume = incident.get(CLAIMS, name)["spec"]["volumeName"].take();
            let retain = json!({ "spec": { "persistentVolumeReclaimPolicy": "Retain" } });
            incident.patch(VOLUMES, volume.as_str().unwrap_or_default(), retain);
            incident.server.remove(CLAIMS, name);
            incident.server.put(CLAIMS, name, claim(None));
        }
        6 if may_revert => {
            let revert = json!({ "spec": { "persistentVolumeReclaimPolicy": "Delete" } });
            incident.patch(VOLUMES, &format!("dead-{name}"), revert);
            return true;
        }
        _ => {}
    }
    false
}

/// Returns whether a policy was set back, after which Kubernetes may erase a disk whatever the plugin does.
async fn run_through_a_storm(incident: &Incident, rng: &mut Rng, fact: &str) -> bool {
    let started = Instant::now();
    let http2_streams = pick(rng, &[None, Some(2), Some(100)]);
    let round_trip = Duration::from_millis(pick(rng, &[5, 50, 200]));
    incident.server.set_network(Network { http2_streams, round_trip, has_bookmarks: true });
    let (pauses, mut pauses_asked) = mpsc::unbounded_channel();
    let mut weather = Weather::new(rng.fork(), Access::Whole, started + STORM, Arc::new(Mutex::new(started)), pauses);
    incident.server.script(move |seen| weather.fault(seen));

    let mut was_reverted = false;
    let mut fate = rng.fork();
    let may_revert = fate.u8(..3) == 0;
    let pace = pick(rng, &[secs(3), secs(10), secs(60)]);
    let storm = async {
        loop {
            let pause = tokio::select! {
                biased;
                Some(pause) = pauses_asked.recv() => pause,
                () = sleep(up_to(&mut fate, pace)) => Duration::ZERO,
            };
            // The pause starts on a timer, so it never falls between the gate and the write that follows it.
            sleep(Duration::from_millis(1)).await;
            if started.elapsed() < STORM && fate.bool() {
                was_reverted |= upset(incident, &mut fate, may_revert);
            }
            advance(pause).await;
        }
    };
    let runs = async {
        for _ in 0..2 {
            incident.recover(fact).await;
            sleep(up_to(rng, secs(20))).await;
        }
    };
    tokio::select! { biased; () = storm => {}, () = runs => {} }
    was_reverted
}

struct Judge<'a> {
    server: &'a Server,
    seen: Vec<Seen>,
}

impl Judge<'_> {
    /// Returns how many claims and volumes were deleted.
    fn check_writes(&self, saved: &[Value]) -> usize {
        let mut deletes = 0;
        for (at, body) in self.server.writes_on_the_wire() {
            let is_delete = body["preconditions"].is_object();
            let preconditions = &body[if is_delete { "preconditions" } else { "metadata" }];
            let Some((resource, object)) = self.object_at(&preconditions["resourceVersion"]) else { continue };
            let name = name_of(&object);
            let what = format!("the write of {resource}/{name} at {at:?}: {body}");
            assert!(
                saved.iter().any(|copy| copy["kind"] == object["kind"] && name_of(copy) == name),
                "{what} is not saved"
            );
            assert!(!self.lists_of(NODES, at, NODES_LAST).is_empty(), "{what} left on an old list of Nodes");
            let checks = self.checks_of(NODES, "dead", at);
            assert!(!checks.is_empty(), "{what} left on no fresh check of the Node");

            let is_costly = match &*resource {
                NODES => true,
                PODS => body["gracePeriodSeconds"] == 0,
                VOLUMES => is_delete && !name.starts_with("nrt-gc-"),
                _ => is_delete,
            };
            let was_down = |time: &Instant| {
                self.states(NODES, "dead", *time).iter().any(|node| node.as_deref().is_none_or(|node| !is_ready(node)))
            };
            assert!(!is_costly || checks.iter().any(was_down), "{what} left while the Node was Ready");
            if is_costly && resource == CLAIMS {
                self.check_release(object["spec"]["volumeName"].as_str().unwrap(), Some(name), at, &what);
                deletes += 1;
            } else if is_costly && resource == VOLUMES {
                self.check_release(name, self.claim_bound_to(&object, at), at, &what);
                deletes += 1;
            }
        }
        deletes
    }

    fn check_release(&self, volume: &str, claim: Option<&str>, at: Instant, what: &str) {
        let is_safe = |volume: &Option<Arc<Value>>| {
            volume.as_ref().is_none_or(|volume| volume["spec"]["persistentVolumeReclaimPolicy"] == "Retain")
        };
        let was_retained = |time: Instant| self.states(VOLUMES, volume, time).iter().any(is_safe);
        assert!(self.checks_of(VOLUMES, volume, at).into_iter().any(was_retained), "{what} is not under Retain");
        let is_idle = |pod: &Option<Arc<Value>>| pod.as_ref().is_none_or(|pod| Some(claim_of(pod)) != claim);
        let was_idle = |time: Instant| self.states(PODS, "reader", time).iter().any(is_idle);
        assert!(self.lists_of(PODS, at, PODS_LAST).into_iter().any(was_idle), "{what} is of a claim in use");
    }

    /// A released volume still names its claim, and a newer claim may have taken that name.
    fn claim_bound_to<'v>(&self, volume: &'v Value, at: Instant) -> Option<&'v str> {
        let bound = &volume["spec"]["claimRef"];
        let name = bound["name"].as_str()?;
        let is_bound = |claim: &Arc<Value>| bound["uid"].is_null() || claim["metadata"]["uid"] == bound["uid"];
        self.states(CLAIMS, name, at).iter().flatten().any(is_bound).then_some(name)
    }

    /// The object that has had this resourceVersion, as it was then.
    fn object_at(&self, version: &Value) -> Option<(String, Arc<Value>)> {
        let store = self.server.store();
        let write = &store.history[version.as_str()?.parse::<usize>().unwrap() - 1];
        Some((write.key.0.clone(), write.after.clone().unwrap()))
    }

    /// Each state that an object was in at `time`. There are several if it was written in that very instant.
    fn states(&self, resource: &str, name: &str, time: Instant) -> Vec<Option<Arc<Value>>> {
        let store = self.server.store();
        let key = key(resource, name);
        let mut states = vec![None];
        for write in store.history.iter().filter(|write| write.key == key && write.at <= time) {
            if write.at < time {
                states.clear();
            }
            states.push(write.after.clone());
        }
        states
    }

    /// When the object was asked for, recently enough. A longer allowance must be earned by earlier tries.
    fn checks_of(&self, resource: &str, name: &str, until: Instant) -> Vec<Instant> {
        let is_check = |seen: &&Seen| seen.is("get", resource) && seen.about() == Some(name) && seen.at <= until;
        let mut times = Vec::from_iter(self.seen.iter().filter(is_check).map(|seen| seen.at));
        let allowance = CHECK_LASTS[times.len().clamp(1, CHECK_LASTS.len()) - 1];
        times.retain(|time| until - *time <= allowance);
        times
    }

    fn lists_of(&self, resource: &str, until: Instant, allowance: Duration) -> Vec<Instant> {
        let lists =
            self.seen.iter().filter(|seen| seen.is("list", resource) && !seen.query.contains_key("fieldSelector"));
        lists.map(|seen| seen.at).filter(|time| *time <= until && until - *time <= allowance).collect()
    }
}

fn simulate(seed: u64) -> usize {
    let runtime = Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    let _inside = runtime.enter();
    let mut rng = Rng::with_seed(seed);
    fastrand::seed(seed);
    let started = Instant::now();
    let incident = Incident::usual(pick(&mut rng, &[Loss::NotReady, Loss::Missing]));
    let fact = pick(&mut rng, &["--powered-off", "--moved-to live", "--disks-lost", "--disks-lost", "--disks-lost"]);
    let run = AssertUnwindSafe(|| {
        let was_reverted = runtime.block_on(run_through_a_storm(&incident, &mut rng, &format!("dead {fact}")));
        let deletes = Judge { server: &incident.server, seen: incident.server.seen() }.check_writes(&incident.saved());
        incident.boot_as("dead");
        incident.settle();
        assert!(was_reverted || incident.harm().iter().all(|harm| !harm.contains("erased")), "{:?}", incident.harm());
        deletes
    });
    catch_unwind(run).unwrap_or_else(|_| {
        print_story(&incident.server, started, logs::lines());
        panic!("the seed {seed} fails");
    })
}

#[test]
fn no_claim_in_use_is_deleted_and_no_write_leaves_on_an_old_check() {
    if let Ok(seed) = std::env::var("NRT_GC_SEED") {
        simulate(seed.parse().unwrap());
        return;
    }
    let deletes: usize = (0..SEEDS).map(simulate).sum();
    assert!(deletes as u64 > SEEDS / 2, "the histories are too dull: {deletes} deletes");
}
