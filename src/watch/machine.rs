//! Every decision of `watch`. It is told what happened and when, and says what to do next.
//!
//! The caller must [`handle`](StateMachine::handle) every input that is at hand, in the order in which they came, and
//! then [`poll`](StateMachine::poll) and do as it says, until that is to sleep.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    time::{Duration, Instant},
};

use super::{
    departed::Departed,
    kinds::Kinds,
    known_orphans::KnownOrphans,
    limit::Limit,
    next_wake::NextWake,
    protocol::{Input, Notice, Order},
    queue::{Next, Queue, SECOND_LOOK},
    round::{Round, Stage},
    sync::SyncState,
};
use crate::{
    api::NodeEvent,
    orphan::{Fits, Guard, Node, Object, Origin, Orphan, Outcome, Rule},
    scan::{Recheck, Scan},
    transport::ApiError,
};

/// A Lease is read again this long after it would expire.
const LEASE_MARGIN: Duration = Duration::from_secs(1);
/// A round is followed by a rest as long as its recheck took, up to this. Nodes that go meanwhile share the next one.
const LONGEST_REST: Duration = Duration::from_secs(10);
/// Kubernetes gets this long to collect what a Node owned, before such an object is shown or deleted.
const COLLECTED_WITHIN: Duration = Duration::from_secs(5);
/// After this long, a batch of deletes ends as soon as one fails or another node is due.
const LONGEST_BATCH: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub grace: Duration,
    /// The time between full scans, or zero for no periodic ones.
    pub gc_interval: Duration,
    /// The most deletes in any hour.
    pub max_deletes: Option<usize>,
    /// All jitter follows from this.
    pub seed: u64,
}

pub struct StateMachine {
    settings: Settings,
    jitter: fastrand::Rng,
    next_scan: Option<Instant>,
    is_scanning: bool,
    round: Option<Round>,
    rest_until: Instant,
    sync: SyncState,
    kinds: Kinds,
    fits: Fits,
    /// The guards that held on the latest evidence.
    holding: Vec<Guard>,
    limit: Limit,
    queue: Queue,
    known: KnownOrphans,
    departed: Departed,
    outbox: VecDeque<Order>,
}

impl StateMachine {
    pub fn new(settings: Settings, now: Instant) -> Self {
        StateMachine {
            settings,
            jitter: fastrand::Rng::with_seed(settings.seed),
            next_scan: Some(now),
            is_scanning: false,
            round: None,
            rest_until: now,
            sync: SyncState::default(),
            kinds: Kinds::default(),
            fits: Fits::new(),
            holding: Vec::new(),
            limit: Limit::new(settings.max_deletes),
            queue: Queue::new(now),
            known: KnownOrphans::default(),
            departed: Departed::default(),
            outbox: VecDeque::new(),
        }
    }

    pub fn is_ready(&self) -> bool {
        self.sync.is_ready()
    }

    pub fn is_held(&self) -> bool {
        !self.holding.is_empty() || self.queue.is_any_over_limit()
    }

    pub fn waiting(&self) -> usize {
        self.queue.waiting()
    }

    pub fn handle(&mut self, input: Input, now: Instant) {
        match input {
            Input::Scanned(scan) => self.scanned(scan, now),
            Input::Rechecked(scan) => self.rechecked(scan, now),
            Input::Rediscovered(answers) => self.rediscovered(answers, now),
            Input::Node(NodeEvent::Opened) => _ = self.sync.following_since.get_or_insert(now),
            Input::Node(NodeEvent::Changed { before, after }) => self.node_changed(before, after, now),
            Input::Node(NodeEvent::Behind) => {
                self.sync.is_behind = true;
                self.tell(Notice::Behind);
            }
            Input::Node(NodeEvent::Lost(error)) => {
                self.sync.following_since = None;
                self.stop_round();
                self.trouble(error, now);
            }
            Input::Deleted(orphan, outcome) => self.deleted(&orphan, &outcome, now),
            Input::DeletesEnded => self.deletes_ended(now),
        }
        if self.sync.review(self.kinds.all_read()) {
            self.tell(Notice::InSync);
        }
    }

    pub fn poll(&mut self, now: Instant) -> Order {
        if let Some(orphans) = self.begin_deletes(now) {
            return Order::Delete(orphans);
        }
        if let Some(action) = self.outbox.pop_front() {
            return action;
        }
        // Endings wait for the round, because the result of a delete under way replaces that object's ending.
        if self.round.is_none()
            && let Some(endings) = self.known.take_endings()
        {
            return Order::End(endings);
        }
        // Publishing a census sets every gauge, so that is not done after each delete of a batch.
        if self.round.is_none()
            && let Some(census) = self.known.new_census()
        {
            return Order::Count(census);
        }

        let mut wake = NextWake { now, time: None };
        if !self.is_scanning && wake.is_due(self.next_scan) {
            self.is_scanning = true;
            self.next_scan = None;
            return Order::FullScan { departed: self.departed.with_hostnames() };
        }
        if wake.is_due(self.kinds.next_rediscovery) {
            return Order::Rediscover(self.kinds.begin_rediscovery());
        }
        let may_recheck = self.round.is_none() && self.sync.following_since.is_some() && self.kinds.are_known;
        if may_recheck && wake.is_due(self.queue.next_due().map(|due| due.max(self.rest_until))) {
            let due = self.queue.take_due(now);
            self.round = Some(Round::new(&due, now));
            return Order::Recheck(Recheck {
                missing: due.iter().map(|node| Box::from(&**node)).collect(),
                kinds: self.kinds.readable.clone(),
                fits: self.fits.clone(),
                departed: self.departed.with_hostnames(),
            });
        }
        Order::Sleep(wake.time)
    }

    /// A full scan only finds the names to recheck. Nothing is deleted on its evidence.
    fn scanned(&mut self, scan: Result<Scan, ApiError>, now: Instant) {
        self.is_scanning = false;
        let scan = match scan {
            Ok(scan) => scan,
            Err(error) => return self.trouble(error, now),
        };
        self.sync.scanned(now);
        if !self.settings.gc_interval.is_zero() {
            self.scan_by(now + self.settings.gc_interval);
        }
        for rule in self.kinds.scanned(&scan, now).into_iter().filter(|rule| rule.origin != Origin::Known) {
            self.tell(Notice::NotInstalled(rule));
        }

        let findings = scan.evidence.findings();
        let found: HashSet<&str> = findings.iter().map(|finding| &*finding.object().uid).collect();
        // A recheck may have found an object after this scan read its kind, so only a recheck says that it is gone.
        let is_left_to_recheck = |object: &Object| {
            object.node().is_some() && !found.contains(&*object.uid) && scan.evidence.kinds.contains(&object.kind)
        };
        let was_read = |object: &Object| scan.failures.iter().all(|(rule, _)| *rule != object.kind.rule);
        self.known.update(self.known.all(), &scan.evidence, |object| was_read(object) && !is_left_to_recheck(object));
        self.known.show_again(|node| !self.queue.contains(node));
        for node in self.known.nodes() {
            match &mut self.round {
                // The round may not have read this object, or its kind.
                Some(round) if self.queue.is_taken(node) => round.plan(node, Next::Unfinished),
                _ if self.queue.contains(node) => {}
                _ => self.queue.push(node, now),
            }
        }
        // A recheck shows the others, but these have no node to be rechecked by.
        let unattributed = findings.iter().filter(|finding| finding.object().node().is_none());
        self.outbox.push_back(Order::Show(unattributed.cloned().collect()));
        self.learn(scan, now);
    }

    fn rechecked(&mut self, scan: Result<Scan, ApiError>, now: Instant) {
        self.sync.is_behind = false;
        let Some(round) = &mut self.round else { return };
        self.rest_until = now + (now - round.started).min(LONGEST_REST);
        match (std::mem::replace(&mut round.stage, Stage::Judged), scan, self.sync.following_since) {
            (Stage::Rechecking, Ok(scan), Some(following_since)) => {
                self.judge(&scan, following_since, now);
                self.learn(scan, now);
            }
            (Stage::Rechecking, Err(error), _) => {
                round.plan_all(Next::Retry);
                self.trouble(error, now);
            }
            // The watch of Nodes was lost meanwhile, and that has been reported.
            _ => round.plan_all(Next::Unfinished),
        }
    }

    /// Decides, for each finding of a recheck, whether it is deleted now or what it waits for.
    fn judge(&mut self, scan: &Scan, following_since: Instant, now: Instant) {
        let Some(round) = &mut self.round else { return };
        let evidence = &scan.evidence;
        let is_taken = |object: &Object| object.node().is_some_and(|node| self.queue.is_taken(node));
        let earlier = self.known.of_nodes(self.queue.taken().map(|node| &**node));
        self.known.update(earlier, evidence, |object| is_taken(object) && evidence.kinds.contains(&object.kind));

        let permitted = scan.guards().permit().into_iter().map(|orphan| (orphan.object().uid.clone(), orphan));
        let mut permitted = permitted.collect::<HashMap<_, _>>();
        let mut news = Vec::new();
        let as_of = evidence.as_of().instant;
        let limited_until = self.limit.reached_until(now);
        for finding in evidence.findings().iter().filter(|finding| is_taken(finding.object())) {
            let object = finding.object();
            let node = finding.object().node().unwrap_or_default();
            if round.is_disturbed(object) {
                round.plan(node, Next::Unfinished);
                continue;
            }
            let grace_ends = self.known.grace_began(object, as_of).max(following_since) + self.settings.grace;
            let collected_by = self.departed.left_at(node).map(|left| left + COLLECTED_WITHIN);
            if let Some(time) = collected_by.filter(|time| as_of < *time && object.is_owned_by_its_node()) {
                round.plan(node, Next::GraceEnds(time));
                continue;
            }
            let heartbeat = finding.lease().and_then(|lease| self.sync.heartbeat_left(lease, evidence.time(), as_of));
            let orphan = permitted.remove(&object.uid).filter(|_| !self.known.has_had_dry_run(object));
            match (heartbeat, orphan, limited_until) {
                // A Lease can be removed long before it would expire.
                (Some(left), ..) => round.plan(node, Next::LeaseEnds(as_of + left.min(SECOND_LOOK) + LEASE_MARGIN)),
                (None, None, _) => {}
                (None, Some(_), _) if as_of < grace_ends => round.plan(node, Next::GraceEnds(grace_ends)),
                (None, Some(_), Some(time)) => round.plan(node, Next::OverLimitUntil(time)),
                (None, Some(orphan), None) => {
                    round.add(orphan);
                    continue; // Its row comes with the result.
                }
            }
            if self.known.is_news(object) {
                news.push(finding.clone());
            }
        }
        self.outbox.push_back(Order::Show(news));
    }

    /// Takes from any scan what it shows of the guards, of departed Nodes, and of the kinds that fail.
    fn learn(&mut self, scan: Scan, now: Instant) {
        self.fits.clone_from(scan.evidence.fits());
        self.departed.forget_silent(scan.evidence.leases(), scan.evidence.as_of().instant);
        let earlier = std::mem::replace(&mut self.holding, scan.guards().holding());
        let news = self.holding.iter().filter(|guard| !earlier.contains(guard));
        self.outbox.extend(news.map(|guard| Order::Tell(Notice::Holding(guard.clone()))));
        // What a guard held is judged again when it lifts.
        if earlier.iter().any(|guard| !self.holding.contains(guard)) {
            self.scan_by(now);
        }
        self.kinds_failed(scan.failures, now);
    }

    fn rediscovered(&mut self, answers: Vec<(Rule, Result<bool, ApiError>)>, now: Instant) {
        let mut failures = Vec::new();
        for (rule, answer) in answers {
            match answer {
                Ok(served) if self.kinds.has_changed(&rule, served) => self.scan_by(now),
                Ok(_) => {}
                Err(error) => failures.push((rule, error)),
            }
        }
        self.kinds_failed(failures, now);
        self.kinds.ask_again_about_absent(now);
    }

    /// Whether a Node came or went, each object that it could own is judged again and starts a new grace.
    fn node_changed(&mut self, before: Option<Node>, after: Option<Node>, now: Instant) {
        let was_waiting = after.as_ref().is_some_and(|node| self.queue.cancel(&node.name));
        for node in before.iter().chain(&after) {
            for name in self.known.disturb(node).iter() {
                self.queue.push(name, now);
            }
            if self.round.as_mut().is_some_and(|round| round.disturb(node)) {
                self.stop_round();
            }
        }
        for name in before.iter().flat_map(Node::aliases) {
            self.queue.push(name, now);
        }
        let Some(node) = after else {
            if let Some(node) = before {
                self.outbox.push_back(Order::Tell(Notice::NodeGone(node.name.clone())));
                self.departed.insert(node, now);
            }
            return;
        };
        self.queue.cancel(&node.name);
        if self.known.forget_node(&node.name) || was_waiting {
            self.tell(Notice::NodeBack(node.name));
        } else if before.is_none() {
            self.tell(Notice::NodeJoined(node.name));
        }
        if self.holding.contains(&Guard::NoNodes) {
            self.scan_by(now);
        }
    }

    fn begin_deletes(&mut self, now: Instant) -> Option<Vec<Orphan>> {
        let round = self.round.as_mut().filter(|round| round.stage == Stage::Judged)?;
        let mut orphans: Vec<Orphan> = round.pending().cloned().collect();
        if orphans.is_empty() {
            self.finish_round(now);
            return None;
        }
        round.stage = Stage::Deleting { until: now + LONGEST_BATCH };
        orphans.sort_by_cached_key(|orphan| {
            let object = orphan.object();
            let place = self.queue.place_in_line(orphan.node());
            (self.kinds.is_refusing(&object.kind.rule), place, orphan.node().to_owned(), object.uid.clone())
        });
        orphans.truncate(self.limit.left(now));
        Some(orphans)
    }

    fn deleted(&mut self, orphan: &Orphan, outcome: &Outcome, now: Instant) {
        if outcome.is_or_may_be_a_delete() {
            self.limit.spend(now);
        }
        self.sync.note_delete(outcome, self.known.has_failed_before(orphan.object()));
        self.known.record(orphan.object(), outcome);
        self.kinds.note_delete(&orphan.object().kind.rule, outcome);
        let Some(round) = &mut self.round else { return };
        round.record(orphan, outcome);
        let is_overdue = matches!(round.stage, Stage::Deleting { until } if now >= until);
        if is_overdue && (outcome.is_failure() || self.queue.is_any_newly_due(round.started, now)) {
            self.stop_round();
        }
    }

    fn deletes_ended(&mut self, now: Instant) {
        if let Some(got_nowhere) = self.round.as_ref().and_then(Round::got_nowhere) {
            self.sync.note_batch(got_nowhere);
        }
        self.finish_round(now);
    }

    fn stop_round(&mut self) {
        let Some(round) = &mut self.round else { return };
        match round.stage {
            Stage::Judged => round.give_up(),
            Stage::Rechecking | Stage::Deleting { .. } | Stage::Stopping => round.stage = Stage::Stopping,
        }
        self.outbox.push_front(Order::StopDeletes);
    }

    fn finish_round(&mut self, now: Instant) {
        let was_limited = self.queue.is_any_over_limit();
        for (node, next) in self.round.take().map(Round::finish).unwrap_or_default() {
            self.queue.finish(node, next, self.jitter.f64(), now);
        }
        if self.queue.waiting() == 0 {
            self.sync.note_nothing_waits();
        }
        if let Some(until) = self.limit.reached_until(now).filter(|_| !was_limited && self.queue.is_any_over_limit()) {
            self.tell(Notice::OverLimit { most: self.settings.max_deletes.unwrap_or_default(), wait: until - now });
        }
    }

    /// For a failure that is no single kind's, the remedy is to back off and make a full scan.
    fn trouble(&mut self, error: ApiError, now: Instant) {
        let delay = self.sync.failed(self.jitter.f64(), now);
        let time = self.report(vec![error], delay, now);
        self.scan_by(time);
    }

    fn kinds_failed(&mut self, failures: Vec<(Rule, ApiError)>, now: Instant) {
        if !failures.is_empty() {
            let delay = self.kinds.failed(failures.iter().map(|(rule, _)| rule), self.jitter.f64(), now);
            let errors = failures.into_iter().map(|(_, error)| error).collect();
            self.kinds.next_rediscovery = Some(self.report(errors, delay, now));
        }
    }

    /// Tells the user of `errors`, and returns when to try again.
    fn report(&mut self, mut errors: Vec<ApiError>, backoff: Duration, now: Instant) -> Instant {
        // One failure of the index fails every kind with the same error.
        errors.dedup_by_key(|error| error.to_string());
        let tolerance = self.sync.tolerance(&errors, now);
        let delay = errors.iter().filter_map(ApiError::retry_after).fold(backoff, Duration::max).min(tolerance);
        self.outbox.extend(errors.into_iter().map(|error| {
            if tolerance.is_zero() && error.is_denial() {
                Order::Exit(error)
            } else {
                Order::Tell(Notice::Retrying(error, delay))
            }
        }));
        now + delay
    }

    fn scan_by(&mut self, time: Instant) {
        self.next_scan = Some(self.next_scan.map_or(time, |planned| planned.min(time)));
    }

    fn tell(&mut self, notice: Notice) {
        self.outbox.push_back(Order::Tell(notice));
    }
}
