//! Every decision of `watch`. It is told what happened and when, and says what to do next.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    alarm::Alarm,
    kinds::Kinds,
    ledger::Ledger,
    limit::Limit,
    phase::{Phase, Sight, Sweeps, apply},
    protocol::{Action, Input, Notice},
    queue::{Next, Queue, SECOND_LOOK},
    round::{Round, Stage},
    sync::SyncState,
};
use crate::{
    cluster::{CATCH_UP, NodeEvent, Reading, Recheck, Sweep},
    orphan::{Guard, Guards, Node, Nodes, Object, Origin, Orphan, Outcome, Rule},
    transport::ApiError,
};

/// A Lease is read again this long after it would expire.
const LEASE_MARGIN: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub grace: Duration,
    /// Zero for no periodic sweeps.
    pub gc_interval: Duration,
    /// In any hour.
    pub max_deletes: Option<usize>,
    /// All jitter follows from this.
    pub seed: u64,
}

pub struct Machine {
    settings: Settings,
    jitter: fastrand::Rng,
    phase: Phase,
    sweeps: Sweeps,
    round: Option<Round>,
    rest_until: Instant,
    sync: SyncState,
    kinds: Kinds,
    guards: Guards,
    /// The guards that the user has been told of.
    holding: Vec<Guard>,
    limit: Limit,
    queue: Queue,
    ledger: Ledger,
    outbox: VecDeque<Action>,
}

impl Machine {
    pub fn new(settings: Settings, guards: Guards, now: Instant) -> Self {
        Machine {
            settings,
            jitter: fastrand::Rng::with_seed(settings.seed),
            phase: Phase::Starting,
            sweeps: Sweeps { next: Some(now), under_way: None },
            round: None,
            rest_until: now,
            sync: SyncState::default(),
            kinds: Kinds::default(),
            guards,
            holding: Vec::new(),
            limit: Limit::new(settings.max_deletes),
            queue: Queue::new(settings.grace, now),
            ledger: Ledger::default(),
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

    #[cfg(test)]
    pub fn is_at_rest(&self) -> bool {
        self.queue.is_empty() && self.round.is_none()
    }

    pub fn handle(&mut self, input: Input, now: Instant) {
        match input {
            Input::Swept(swept) => self.swept(swept, now),
            Input::Rechecked(reading) => self.rechecked(reading, now),
            Input::Rediscovered(answers) => self.rediscovered(answers, now),
            Input::Node(event) => self.node_event(event, now),
            Input::Deleted(orphan, outcome) => return self.deleted(&orphan, &outcome, now),
            Input::DeletesEnded => self.finish_round(now),
        }
        self.review(now);
    }

    /// Every input that is at hand must be handled first.
    pub fn poll(&mut self, now: Instant) -> Action {
        // Before any output, which can block while the world moves on.
        if let Some(orphans) = self.begin_deletes(now) {
            return Action::Delete(orphans);
        }
        if let Some(action) = self.outbox.pop_front() {
            return action;
        }

        // Not after each delete of a batch, since it takes a pass over all of them.
        if self.round.is_none()
            && let Some(census) = self.ledger.new_census()
        {
            return Action::Count(census);
        }

        let mut alarm = Alarm { now, next: None };
        if self.sweeps.under_way.is_none() && alarm.rings(self.sweeps.next) {
            self.sweeps = Sweeps { next: None, under_way: Some(Vec::new()) };
            return Action::Sweep;
        }
        if alarm.rings(self.kinds.next_rediscovery) {
            return Action::Rediscover(self.kinds.begin_rediscovery());
        }
        let Phase::Following(sight) = &mut self.phase else { return Action::Sleep(alarm.next) };

        self.queue.begin_second_looks(|node| sight.nodes.contains(node), sight.since, now);
        alarm.rings(self.queue.next_second_look());
        // Asked for early, so that it is over when the recheck is due.
        let catch_up = self.queue.next_unconfirmed(sight.heard).map(|due| due.checked_sub(CATCH_UP).unwrap_or(due));
        if !sight.is_catching_up && alarm.rings(catch_up) {
            sight.is_catching_up = true;
            return Action::CatchUp;
        }
        if self.round.is_none() && alarm.rings(self.queue.next_due(sight.heard).map(|due| due.max(self.rest_until))) {
            let due = self.queue.take_due(sight.heard, now);
            self.round = Some(Round::new(&due, now));
            return Action::Recheck(Recheck {
                missing: due.into_iter().collect(),
                kinds: self.kinds.readable.clone(),
                nodes: sight.nodes.clone(),
                unproven: self.guards.unproven(),
            });
        }
        Action::Sleep(alarm.next)
    }

    fn swept(&mut self, swept: Result<Sweep, ApiError>, now: Instant) {
        let changes = self.sweeps.under_way.take().unwrap_or_default();
        let Sweep { reading, mut nodes, nodes_version, absent } = match swept {
            Ok(sweep) => sweep,
            Err(error) => return self.trouble(error, now),
        };
        changes.iter().for_each(|change| apply(change, &mut nodes));
        let nodes = Arc::new(nodes);

        if !matches!(self.phase, Phase::Following(_)) {
            self.queue.restart_all(now);
            self.outbox.push_back(Action::Follow(nodes_version));
        }
        for node in self.phase.relisted(nodes.clone(), now) {
            self.node_changed(&node, &nodes, now);
        }
        self.sync.swept(now);
        if !self.settings.gc_interval.is_zero() {
            self.sweeps.no_later_than(now + self.settings.gc_interval);
        }
        for rule in self.kinds.swept(&reading, absent, now).into_iter().filter(|rule| rule.origin != Origin::Known) {
            self.tell(Notice::NotInstalled(rule));
        }

        let Reading { scan, failures, .. } = reading;
        self.guards.swept(&scan, &nodes);
        self.ledger.update(&scan, |object| failures.iter().all(|(rule, _)| *rule != object.kind.rule));
        self.ledger.forget(|object| object.has_node_in(&nodes));
        self.ledger.show_again(|node| !self.queue.contains(node));
        for node in scan.findings().iter().filter_map(|finding| finding.object.node()) {
            match &mut self.round {
                // The round may not have read this object, or its kind.
                Some(round) if self.queue.is_taken(node) => round.plan(node, Next::Unfinished),
                _ if nodes.contains(node) || self.queue.contains(node) => {}
                _ => self.queue.start(node, now),
            }
        }
        // A recheck shows the others, but these have no node to be rechecked by.
        let unattributed = scan.findings().iter().filter(|finding| finding.object.node().is_none());
        self.outbox.push_back(Action::Show(unattributed.cloned().collect()));
        self.kinds_failed(failures, now);
    }

    fn rediscovered(&mut self, answers: Vec<(Rule, Result<bool, ApiError>)>, now: Instant) {
        let mut failures = Vec::new();
        for (rule, answer) in answers {
            match answer {
                Ok(served) if self.kinds.has_changed(&rule, served) => self.sweeps.no_later_than(now),
                Ok(_) => {}
                Err(error) => failures.push((rule, error)),
            }
        }
        self.kinds_failed(failures, now);
        self.kinds.ask_again_about_absent(now);
    }

    fn node_event(&mut self, event: NodeEvent, now: Instant) {
        let Phase::Following(sight) = &mut self.phase else { return };
        let node = match &event {
            NodeEvent::Opened => return sight.is_open = true,
            NodeEvent::CaughtUp(time) => return (sight.heard, sight.is_catching_up) = (*time, false),
            NodeEvent::Lost(error) => {
                self.phase = Phase::Blind { last_seen: sight.nodes.clone() };
                return self.lost_sight(error.clone(), now);
            }
            NodeEvent::Added(node) | NodeEvent::Modified(node) | NodeEvent::Deleted(node) => node,
        };
        let before = sight.nodes.get(&node.name);
        if matches!(event, NodeEvent::Modified(_)) && before.as_ref() == Some(node) {
            return;
        }
        apply(&event, Arc::make_mut(&mut sight.nodes));
        self.sweeps.under_way.iter_mut().for_each(|changes| changes.push(event.clone()));
        let nodes = sight.nodes.clone();
        for node in before.iter().filter(|before| *before != node).chain([node]) {
            self.node_changed(node, &nodes, now);
        }
    }

    /// Whether it came or went, every name that it may go by starts its grace again.
    fn node_changed(&mut self, node: &Node, nodes: &Nodes, now: Instant) {
        self.guards.count(nodes);
        let mut names: Vec<&str> = self.ledger.claimable_by(node).collect();
        names.extend(self.queue.names().filter(|name| node.resembles(name)));
        let is_present = nodes.contains(&node.name);
        names.extend(node.hostname().filter(|_| !is_present));
        let names: Vec<Box<str>> = names.into_iter().filter(|name| !nodes.contains(name)).map(Into::into).collect();
        names.iter().for_each(|name| self.queue.start_alias(name, now));

        if !is_present {
            self.queue.start(&node.name, now);
        } else if self.queue.cancel(&node.name) {
            self.tell(Notice::NodeBack(node.name.clone()));
        }
        self.ledger.forget(|object| object.node() == Some(&node.name) && object.has_node_in(nodes));
    }

    fn lost_sight(&mut self, error: ApiError, now: Instant) {
        // The next watch starts from the sweep's list, and tells what came after that.
        self.sweeps.under_way.iter_mut().for_each(Vec::clear);
        // With no grace there is nothing to have missed, and the round under way may finish.
        if !self.settings.grace.is_zero() {
            self.queue.restart_all(now);
        }
        self.trouble(error, now);
    }

    fn rechecked(&mut self, reading: Result<Reading, ApiError>, now: Instant) {
        let Some(round) = &mut self.round else { return };
        round.stage = Stage::Judged;
        let Reading { scan, failures, is_costly } = match reading {
            Ok(reading) => reading,
            Err(error) => {
                round.retry_all();
                return self.trouble(error, now);
            }
        };
        if is_costly {
            round.rest_after_full_list(now);
        }
        self.guards.rechecked(&scan);
        let is_taken = |object: &Object| object.node().is_some_and(|node| self.queue.is_taken(node));
        self.ledger.update(&scan, |object| is_taken(object) && scan.kinds().any(|kind| *kind == object.kind));

        let (mut news, graces) = (Vec::new(), self.queue.running_graces());
        let limited_until = self.limit.reached_until(now);
        for finding in scan.findings().iter().filter(|finding| is_taken(&finding.object)) {
            let heartbeat = finding.lease.and_then(|lease| self.sync.heartbeat_left(lease, scan.time, now));
            // A Lease can be removed long before it would expire.
            let heartbeat_ends = heartbeat.map(|left| now + left.min(SECOND_LOOK) + LEASE_MARGIN);
            // Its own node may have been gone for long, and the one that it really belongs to only for a moment.
            let claims = graces.iter().filter(|(node, _)| finding.object.may_belong_to(node));
            let not_before = heartbeat_ends.or_else(|| claims.map(|(_, ends)| *ends).max());
            match (finding.object.node(), not_before, self.guards.permit(finding)) {
                (Some(node), Some(time), _) => round.plan(node, Next::RecheckAt(time)),
                (Some(node), None, Some(orphan))
                    if self.queue.place_in_line(node).is_some() && !self.ledger.has_had_dry_run(finding) =>
                {
                    let Some(time) = limited_until else {
                        round.add(orphan);
                        continue; // Its row comes with the result.
                    };
                    round.plan(node, Next::OverLimitUntil(time));
                }
                _ => {}
            }
            news.extend(self.ledger.is_news(finding).then(|| finding.clone()));
        }
        self.outbox.push_back(Action::Show(news));
        self.kinds_failed(failures, now);
    }

    fn begin_deletes(&mut self, now: Instant) -> Option<Vec<Orphan>> {
        let round = self.round.as_ref().filter(|round| round.stage == Stage::Judged)?;
        let mut orphans: Vec<Orphan> = round.pending().filter(|orphan| self.may_delete(orphan)).cloned().collect();
        if orphans.is_empty() {
            self.finish_round(now);
            return None;
        }
        orphans.sort_by_cached_key(|orphan| {
            let object = orphan.object();
            let place = self.queue.place_in_line(orphan.node());
            (self.kinds.is_refusing(&object.kind.rule), place, orphan.node().to_owned(), object.uid.clone())
        });
        orphans.truncate(self.limit.left(now));
        self.round.as_mut()?.stage = Stage::Deleting;
        Some(orphans)
    }

    fn may_delete(&self, orphan: &Orphan) -> bool {
        self.queue.place_in_line(orphan.node()).is_some() && self.guards.permit(orphan.finding()).is_some()
    }

    fn deleted(&mut self, orphan: &Orphan, outcome: &Outcome, now: Instant) {
        if outcome.is_or_may_be_a_delete() {
            self.limit.spend(now);
        }
        self.ledger.record(orphan.object(), outcome);
        self.kinds.note_delete(&orphan.object().kind.rule, outcome);
        if let Some(round) = &mut self.round {
            round.record(orphan, outcome);
        }
    }

    fn finish_round(&mut self, now: Instant) {
        let Some(round) = self.round.take() else { return };
        let was_limited = self.queue.is_any_over_limit();
        let (rest_until, plans) = round.finish(now);
        self.rest_until = rest_until;
        for (node, next) in plans {
            self.queue.finish(node, next, self.jitter.f64(), now);
        }
        if let Some(until) = self.limit.reached_until(now).filter(|_| !was_limited && self.queue.is_any_over_limit()) {
            self.tell(Notice::OverLimit { most: self.settings.max_deletes.unwrap_or_default(), wait: until - now });
        }
    }

    /// Draws the consequences of whatever has just changed.
    fn review(&mut self, now: Instant) {
        let is_overtaken =
            |round: &Round| round.stage == Stage::Deleting && round.pending().any(|orphan| !self.may_delete(orphan));
        if self.round.as_ref().is_some_and(is_overtaken) {
            self.round.iter_mut().for_each(|round| round.stage = Stage::Stopping);
            self.outbox.push_front(Action::StopDeletes);
        }

        let earlier = std::mem::replace(&mut self.holding, self.guards.holding());
        let news = self.holding.iter().filter(|guard| !earlier.contains(guard));
        self.outbox.extend(news.map(|guard| Action::Tell(Notice::Holding(guard.clone()))));
        // What a guard held is judged again when it lifts.
        if earlier.iter().any(|guard| !self.holding.contains(guard)) {
            self.sweeps.no_later_than(now);
        }

        let is_open = matches!(self.phase, Phase::Following(Sight { is_open: true, .. }));
        if self.sync.review(is_open && self.kinds.all_read()) {
            self.tell(Notice::InSync);
        }
    }

    /// For a failure that is no single kind's, the remedy is to back off and sweep.
    fn trouble(&mut self, error: ApiError, now: Instant) {
        let delay = self.sync.failed(self.jitter.f64(), now);
        let time = self.report(vec![error], delay, now);
        self.sweeps.no_later_than(time);
    }

    fn kinds_failed(&mut self, failures: Vec<(Rule, ApiError)>, now: Instant) {
        if !failures.is_empty() {
            let delay = self.kinds.failed(failures.iter().map(|(rule, _)| rule), self.jitter.f64(), now);
            let errors = failures.into_iter().map(|(_, error)| error).collect();
            self.kinds.next_rediscovery = Some(self.report(errors, delay, now));
        }
    }

    /// Returns when to try again.
    fn report(&mut self, mut errors: Vec<ApiError>, backoff: Duration, now: Instant) -> Instant {
        // One failure of the index fails every kind.
        errors.dedup_by_key(|error| error.to_string());
        let tolerance = self.sync.tolerance(&errors, now);
        let delay = errors.iter().filter_map(ApiError::retry_after).fold(backoff, Duration::max).min(tolerance);
        self.outbox.extend(errors.into_iter().map(|error| match tolerance.is_zero() && error.is_denial() {
            true => Action::Exit(error),
            false => Action::Tell(Notice::Retrying(error, delay)),
        }));
        now + delay
    }

    fn tell(&mut self, notice: Notice) {
        self.outbox.push_back(Action::Tell(notice));
    }
}
