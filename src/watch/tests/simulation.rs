//! Runs the machine through thousands of seeded histories. A failure names its seed.

use std::{
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind},
    time::{Duration, Instant},
};

use fastrand::Rng;

use super::model::{Model, STORMY_FOR, true_node};
use crate::{
    cluster::{NodeEvent, Reading, Sweep},
    orphan::{Filter, Guards, Leases, Object, Orphan, Scan, samples},
    testing::secs,
    watch::{
        Machine, Settings,
        protocol::{Action, Input},
    },
};

/// Time for an outage, its backoff, a Lease, a grace and a second look, one after another.
const CALM_FOR: Duration = secs(400);

struct Run {
    settings: Settings,
    machine: Machine,
    model: Model,
    census: usize,
    /// When the recheck that is under way, or came last, was asked for.
    rechecked_at: Instant,
    deletes: usize,
}

impl Run {
    fn new(seed: u64) -> Self {
        let (mut rng, start) = (Rng::with_seed(seed), Instant::now());
        let [grace, gc_interval] = [[0, 5, 30, 45], [0, 0, 25, 3600]].map(|choices| secs(choices[rng.usize(..4)]));
        let (settings, model) = (Settings { grace, gc_interval, max_deletes: None, seed }, Model::new(rng, start));
        let guards = Guards::new(&model.kinds.clone().map(|kind| kind.rule.clone()), Default::default());
        Run {
            settings,
            machine: Machine::new(settings, guards, start),
            model,
            census: 0,
            rechecked_at: start,
            deletes: 0,
        }
    }

    fn pass(&mut self, time: Duration) {
        let end = self.model.now + time;
        while self.model.now < end {
            let wake = self.act().map_or(end, |wake| wake.min(end));
            if self.model.next_step().is_some_and(|time| time <= wake) {
                self.model.step().into_iter().for_each(|input| self.machine.handle(input, self.model.now));
            } else {
                self.model.now = wake;
            }
        }
    }

    /// Returns when the machine wants to be woken.
    fn act(&mut self) -> Option<Instant> {
        for _ in 0..100 {
            let action = self.machine.poll(self.model.now);
            match &action {
                Action::Sleep(until) if until.is_none_or(|until| until > self.model.now) => return *until,
                Action::Recheck(_) => self.rechecked_at = self.model.now,
                Action::Count(census) => self.census = census.len(),
                Action::Delete(orphans) => {
                    self.deletes += orphans.len();
                    orphans.iter().for_each(|orphan| self.check_delete(orphan));
                }
                _ => {}
            }
            self.model.perform(action);
        }
        panic!("the machine does not come to rest");
    }

    fn check_delete(&self, orphan: &Orphan) {
        let (Run { model, settings, .. }, node) = (self, true_node(orphan.object()));
        assert!(orphan.object().keep.is_none(), "{node} is protected");
        assert!(orphan.object().kind != model.kinds[2], "the rule of {node} matches no Node");
        let has_had_kubelet = |(until, _): &(Instant, Instant)| {
            model.now < *until
                && model.history.iter().all(|change| change.node != node || change.at < self.rechecked_at)
        };
        assert!(!model.kubelets.get(node).is_some_and(has_had_kubelet), "the kubelet of {node} still renews its Lease");

        let Some(stream) = &model.stream else {
            return assert!(settings.grace.is_zero(), "{node} goes while it is blind");
        };
        let untold = model.history.get(stream.position).map(|change| change.at - Duration::from_nanos(1));
        let seen_until = [untold, stream.silent_since].into_iter().flatten().fold(model.now, Instant::min);
        let has_arrived_since = model.history.iter().any(|change| change.at > seen_until && change.present);
        assert!(has_arrived_since || !model.present(seen_until).is_empty(), "{node} goes while no Node is visible");
        if !settings.grace.is_zero() {
            let last = model.history.iter().rfind(|change| change.node == node && change.at <= seen_until);
            let missing_since = last.map_or(stream.listed_at, |change| change.at.max(stream.listed_at));
            assert!(last.is_none_or(|change| !change.present), "{node} was last seen present");
            assert!(seen_until >= missing_since + settings.grace, "{node} was not seen missing for a whole grace");
        }
    }

    fn check_ending(&mut self) {
        let model = &self.model;
        let is_left = |object: &&Object| {
            !model.is_present(&object.name, model.now) && Some(&object.kind) != model.broken_for_ever.as_ref()
        };
        let left: Vec<&Object> = model.objects.values().filter(is_left).collect();
        for object in &left {
            let is_claimed = model.is_present(true_node(object), model.now);
            assert!(is_claimed || object.keep.is_some() || object.kind == model.kinds[2], "{} stays", object.name);
        }
        // What a live Node has under its hostname is counted only once a sweep has seen it.
        let unclaimed = left.iter().filter(|object| !model.is_present(true_node(object), model.now)).count();
        assert!((unclaimed..=left.len()).contains(&self.census), "the count of what remains is off");

        let busiest = |span: Duration| {
            let within =
                |first: usize| model.requests[first..].partition_point(|time| *time < model.requests[first] + span);
            (0..model.requests.len()).map(within).max().unwrap()
        };
        assert!(busiest(secs(1)) <= 25 && busiest(secs(60)) <= 120, "{} requests in a minute", busiest(secs(60)));

        // Each periodic sweep would queue the nodes of what is kept.
        self.model.objects.retain(|(kind, node), object| object.keep.is_none() && *kind != 2 && **node == *object.name);
        self.pass(secs(200));
        assert!(self.machine.is_at_rest(), "a node is still remembered");
        let before = self.model.requests.len();
        self.pass(secs(100));
        assert!(self.model.requests.len() - before <= 10, "it keeps asking with nothing to do");
    }
}

fn simulate(seeds: Range<u64>) {
    let mut deletes = 0;
    for seed in seeds.clone() {
        let mut run = Run::new(seed);
        let history = AssertUnwindSafe(|| {
            run.pass(STORMY_FOR + CALM_FOR);
            run.check_ending();
        });
        assert!(catch_unwind(history).is_ok(), "seed {seed} fails, with {:?}", run.settings);
        deletes += run.deletes;
    }
    assert!(deletes > 3 * seeds.count(), "the histories are too dull: {deletes} deletes");
}

#[test]
fn first_half_of_the_histories() {
    simulate(0..1500);
}

#[test]
fn second_half_of_the_histories() {
    simulate(1500..3000);
}

#[test]
fn nothing_is_left_after_100_000_arrivals_and_departures() {
    let (mut now, nodes) = (Instant::now(), samples::nodes(["a"]));
    let reading = || Reading {
        scan: Scan::new(Vec::new(), &nodes, &Leases::new(), &Filter::default(), jiff::Timestamp::UNIX_EPOCH),
        failures: Vec::new(),
        is_costly: false,
    };
    let settings = Settings { grace: Duration::ZERO, gc_interval: Duration::ZERO, max_deletes: None, seed: 0 };
    let (mut machine, mut rechecked) = (Machine::new(settings, Guards::new(&[], Default::default()), now), 0);
    for wave in 0..=10_000 {
        for node in (0..10).map(|i| samples::node(&format!("n{wave}-{i}"))) {
            machine.handle(Input::Node(NodeEvent::Added(node.clone())), now);
            machine.handle(Input::Node(NodeEvent::Deleted(node)), now);
        }
        loop {
            let input = match machine.poll(now) {
                Action::Sweep => Input::Swept(Ok(Sweep {
                    reading: reading(),
                    nodes: nodes.clone(),
                    nodes_version: "1".into(),
                    absent: Vec::new(),
                })),
                Action::Recheck(asked) => {
                    rechecked += asked.missing.len();
                    Input::Rechecked(Ok(reading()))
                }
                Action::Sleep(None) => break,
                Action::Sleep(Some(until)) => {
                    now = until;
                    continue;
                }
                _ => continue,
            };
            machine.handle(input, now);
        }
    }
    assert!(machine.is_at_rest());
    assert_eq!(rechecked, 2 * 100_000, "each gets one recheck and one second look");
}
