//! The names of missing nodes whose objects are to be rechecked, and when.

use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

use super::backoff::Backoff;

/// A deleted Node's Pods run for a minute more, and an agent among them can write its object again.
pub const SECOND_LOOK: Duration = Duration::from_secs(120);
/// Rechecks that can wait a little are rounded up to a multiple of this, so that many nodes share a few lists.
const TICK: Duration = Duration::from_secs(15);
const TOO_FEW_TO_SHARE: usize = 4;

pub struct Queue {
    first_tick: Instant,
    waits: BTreeMap<Box<str>, Wait>,
    /// The names that await only a second look, in the order of their times.
    second_looks: VecDeque<(Instant, Box<str>)>,
}

struct Wait {
    due: Instant,
    backoff: Backoff,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// The name waits for its first recheck, a grace, a Lease or a retry.
    Waiting,
    /// The name waits for `--max-deletes` to allow more.
    OverLimit,
    /// The round under way has the name.
    Rechecking,
    /// The round under way has the name for its second look.
    LookingAgain,
}

/// What a round leaves to do for a name. Where its objects differ, the variant that comes last here applies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Next {
    #[default]
    Nothing,
    /// Something was deleted, and may be written again.
    SecondLook,
    OverLimitUntil(Instant),
    LeaseEnds(Instant),
    GraceEnds(Instant),
    /// The turn of some of its objects did not come, so it keeps its place in line.
    Unfinished,
    Retry,
}

impl Queue {
    pub fn new(now: Instant) -> Self {
        Queue { first_tick: now, waits: BTreeMap::new(), second_looks: VecDeque::new() }
    }

    /// How many names wait for more than a second look.
    pub fn waiting(&self) -> usize {
        self.waits.values().filter(|wait| wait.state != State::LookingAgain).count()
    }

    pub fn is_any_over_limit(&self) -> bool {
        self.waits.values().any(|wait| wait.state == State::OverLimit)
    }

    pub fn contains(&self, node: &str) -> bool {
        self.waits.contains_key(node)
    }

    /// Makes `node` due at once. If a round has it, what that round plans for it no longer counts.
    pub fn push(&mut self, node: &str, now: Instant) {
        self.waits.insert(node.into(), Wait { due: now, backoff: Backoff::default(), state: State::Waiting });
    }

    /// Returns whether this cancelled a wait that the user knows of.
    pub fn cancel(&mut self, node: &str) -> bool {
        self.waits.remove(node).is_some_and(|wait| wait.state != State::LookingAgain)
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.waits.values().map(|wait| wait.due).chain(self.second_looks.front().map(|(due, _)| *due)).min()
    }

    /// Whether a name waits for the round under way to end. A second look can wait longer.
    pub fn is_any_due(&self, now: Instant) -> bool {
        self.waits.values().any(|wait| wait.due <= now && matches!(wait.state, State::Waiting | State::OverLimit))
    }

    /// Hands the names that are due to a round, which must [`finish`](Self::finish) each.
    pub fn take_due(&mut self, now: Instant) -> Vec<Box<str>> {
        self.waits.values_mut().filter(|wait| wait.due <= now).for_each(|wait| wait.state = State::Rechecking);
        while let Some((due, node)) = self.second_looks.pop_front_if(|(due, _)| *due <= now) {
            self.waits.entry(node).or_insert(Wait { due, backoff: Backoff::default(), state: State::LookingAgain });
        }
        self.waits.keys().filter(|node| self.is_taken(node)).cloned().collect()
    }

    pub fn is_taken(&self, node: &str) -> bool {
        self.waits.get(node).is_some_and(|wait| matches!(wait.state, State::Rechecking | State::LookingAgain))
    }

    /// Sorts the names that have failed least to the front, and among those the most overdue.
    pub fn place_in_line(&self, node: &str) -> Option<(Backoff, Instant)> {
        self.waits.get(node).map(|wait| (wait.backoff, wait.due))
    }

    pub fn finish(&mut self, node: Box<str>, next: Next, jitter: f64, now: Instant) {
        let (is_taken, is_crowded) = (self.is_taken(&node), self.waits.len() > TOO_FEW_TO_SHARE);
        let Some(wait) = self.waits.get_mut(&node).filter(|_| is_taken) else { return };
        let shared = |time| if is_crowded { next_tick(self.first_tick, time) } else { time };
        (wait.due, wait.state) = match next {
            Next::Retry => (now + wait.backoff.next(jitter), State::Waiting),
            Next::Unfinished => (wait.due, State::Waiting),
            Next::GraceEnds(time) => (time, State::Waiting),
            Next::LeaseEnds(time) => (shared(time), State::Waiting),
            Next::OverLimitUntil(time) => (shared(time), State::OverLimit),
            Next::Nothing | Next::SecondLook => {
                let looks_again = next == Next::SecondLook || wait.state != State::LookingAgain;
                self.waits.remove(&node);
                return self
                    .second_looks
                    .extend(looks_again.then(|| (next_tick(self.first_tick, now + SECOND_LOOK), node)));
            }
        };
    }
}

fn next_tick(first: Instant, time: Instant) -> Instant {
    first + TICK * u32::try_from((time - first).as_nanos().div_ceil(TICK.as_nanos())).unwrap_or(u32::MAX)
}
