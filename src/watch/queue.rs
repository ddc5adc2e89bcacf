//! The missing nodes that are not settled yet, and when each is to be rechecked.

use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

use super::backoff::Backoff;

/// A deleted Node's Pods run for a minute more, and an agent among them can write its object again.
pub const SECOND_LOOK: Duration = Duration::from_secs(120);
/// Rechecks that can wait a little are rounded up to this, so that many nodes share a few lists.
const TICK: Duration = Duration::from_secs(15);
const TOO_FEW_TO_SHARE: usize = 4;

pub struct Queue {
    grace: Duration,
    /// Where the ticks start.
    epoch: Instant,
    waits: BTreeMap<Box<str>, Wait>,
    /// In order of time.
    second_looks: VecDeque<(Instant, Box<str>)>,
}

struct Wait {
    grace_ends: Instant,
    due: Instant,
    backoff: Backoff,
    /// Whether a recheck has taken it. Starting its grace again takes it back, and voids what that finds.
    taken: bool,
    is_second_look: bool,
    /// Whether it is only another name that a Node may go by.
    is_alias: bool,
    is_over_limit: bool,
}

/// What a recheck and its deletes leave to do for a node. Of several, the last here applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Next {
    #[default]
    Nothing,
    /// Something was deleted, and may be written again.
    SecondLook,
    /// `--max-deletes` lets no more go before this.
    OverLimitUntil(Instant),
    RecheckAt(Instant),
    /// The turn of some of its objects did not come. It keeps its place in line.
    Unfinished,
    Retry,
}

impl Queue {
    pub fn new(grace: Duration, now: Instant) -> Self {
        Queue { grace, epoch: now, waits: BTreeMap::new(), second_looks: VecDeque::new() }
    }

    /// Not counting those that only await a second look.
    pub fn waiting(&self) -> usize {
        self.waits.values().filter(|wait| !wait.is_second_look && !wait.is_alias).count()
    }

    pub fn is_any_over_limit(&self) -> bool {
        self.waits.values().any(|wait| wait.is_over_limit)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.waits.keys().map(|name| &**name)
    }

    pub fn contains(&self, node: &str) -> bool {
        self.waits.contains_key(node)
    }

    /// Starts the node's grace, from the beginning if it was running.
    pub fn start(&mut self, node: &str, now: Instant) {
        self.waits.insert(node.into(), Wait::new(now + self.grace, now));
    }

    pub fn start_alias(&mut self, name: &str, now: Instant) {
        let is_alias = self.waits.get(name).is_none_or(|wait| wait.is_alias);
        self.waits.insert(name.into(), Wait { is_alias, ..Wait::new(now + self.grace, now) });
    }

    /// The nodes whose grace had not ended when the deletes now in question fell due, and when it does.
    pub fn running_graces(&self) -> Vec<(&str, Instant)> {
        let deleting = self.waits.values().filter(|wait| wait.taken && wait.is_grace_over() && !self.grace.is_zero());
        let Some(due) = deleting.map(|wait| wait.due).min() else { return Vec::new() };
        let running =
            self.waits.iter().filter(|(_, wait)| wait.grace_ends > due && !(wait.taken && wait.is_grace_over()));
        running.map(|(node, wait)| (&**node, wait.grace_ends)).collect()
    }

    pub fn restart_all(&mut self, now: Instant) {
        for wait in self.waits.values_mut() {
            (wait.grace_ends, wait.due, wait.taken) = (now + self.grace, now, false);
        }
    }

    /// Returns whether this cancelled a wait that the user knows of.
    pub fn cancel(&mut self, node: &str) -> bool {
        self.waits.remove(node).is_some_and(|wait| !wait.is_second_look)
    }

    pub fn next_second_look(&self) -> Option<Instant> {
        self.second_looks.front().map(|(due, _)| *due)
    }

    /// Such a node has had its grace, unless the sight of the Nodes has been broken since.
    pub fn begin_second_looks(&mut self, is_present: impl Fn(&str) -> bool, in_sight_since: Instant, now: Instant) {
        while let Some((_, node)) = self.second_looks.pop_front_if(|(due, _)| *due <= now) {
            if !is_present(&node) {
                let wait = Wait { is_second_look: true, ..Wait::new(in_sight_since + self.grace, now) };
                self.waits.entry(node).or_insert(wait);
            }
        }
    }

    /// The earliest recheck that cannot start until the Node watch has caught up further than `heard`.
    pub fn next_unconfirmed(&self, heard: Instant) -> Option<Instant> {
        self.waits.values().filter(|wait| !wait.taken && !self.is_confirmed(wait, heard)).map(|wait| wait.due).min()
    }

    pub fn next_due(&self, heard: Instant) -> Option<Instant> {
        self.waits.values().filter(|wait| !wait.taken && self.is_confirmed(wait, heard)).map(|wait| wait.due).min()
    }

    /// A recheck that may delete needs proof that no return of the Node went unheard. One that only reports does not.
    fn is_confirmed(&self, wait: &Wait, heard: Instant) -> bool {
        self.grace.is_zero() || !wait.is_grace_over() || wait.due <= heard
    }

    /// Each node that is taken must be [`finished`](Self::finish).
    pub fn take_due(&mut self, heard: Instant, now: Instant) -> Vec<Box<str>> {
        let is_due = |wait: &Wait| !wait.taken && wait.due <= now && self.is_confirmed(wait, heard);
        let due: Vec<_> = self.waits.iter().filter(|(_, wait)| is_due(wait)).map(|(node, _)| node.clone()).collect();
        for node in &due {
            self.waits.entry(node.clone()).and_modify(|wait| wait.taken = true);
        }
        due
    }

    pub fn is_taken(&self, node: &str) -> bool {
        self.waits.get(node).is_some_and(|wait| wait.taken)
    }

    /// `None` unless the node's objects may be deleted now. Those that have failed least come first, then the overdue.
    pub fn place_in_line(&self, node: &str) -> Option<(Backoff, Instant)> {
        self.waits.get(node).filter(|wait| wait.taken && wait.is_grace_over()).map(|wait| (wait.backoff, wait.due))
    }

    pub fn finish(&mut self, node: Box<str>, next: Next, jitter: f64, now: Instant) {
        let is_crowded = self.waits.len() > TOO_FEW_TO_SHARE;
        let Some(wait) = self.waits.get_mut(&node).filter(|wait| wait.taken) else { return };
        (wait.taken, wait.is_over_limit) = (false, matches!(next, Next::OverLimitUntil(_)));
        match next {
            Next::Retry => wait.due = now + wait.backoff.next(jitter),
            _ if !wait.is_grace_over() => wait.due = wait.grace_ends,
            Next::Unfinished => {}
            Next::RecheckAt(time) | Next::OverLimitUntil(time) => {
                wait.due = if is_crowded { next_tick(self.epoch, time) } else { time }
            }
            Next::Nothing | Next::SecondLook => {
                let look_again = next == Next::SecondLook || !wait.is_second_look;
                self.waits.remove(&node);
                if look_again {
                    self.second_looks.push_back((next_tick(self.epoch, now + SECOND_LOOK), node));
                }
                return;
            }
        }
        wait.is_second_look = false;
    }

    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        self.waits.is_empty() && self.second_looks.is_empty()
    }
}

impl Wait {
    fn new(grace_ends: Instant, due: Instant) -> Self {
        Wait {
            grace_ends,
            due,
            backoff: Backoff::default(),
            taken: false,
            is_second_look: false,
            is_alias: false,
            is_over_limit: false,
        }
    }

    fn is_grace_over(&self) -> bool {
        self.due >= self.grace_ends
    }
}

fn next_tick(epoch: Instant, time: Instant) -> Instant {
    epoch + TICK * u32::try_from((time - epoch).as_nanos().div_ceil(TICK.as_nanos())).unwrap_or(u32::MAX)
}
