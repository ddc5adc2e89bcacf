//! The names of missing nodes whose objects are to be rechecked, and when.

use std::{
    collections::{BTreeSet, HashMap, VecDeque},
    sync::Arc,
    time::{Duration, Instant},
};

use strum::EnumCount;

use super::backoff::Backoff;

/// A deleted Node's Pods run for a minute more, and an agent among them can write its object again.
pub const SECOND_LOOK: Duration = Duration::from_secs(120);
/// Rechecks that can wait a little are rounded up to a multiple of this, so that many nodes share a few lists.
const TICK: Duration = Duration::from_secs(15);
const TOO_FEW_TO_SHARE: usize = 4;
/// A round holds a second copy of its nodes' objects, so a backlog is worked off in parts.
pub const MOST_IN_A_ROUND: usize = 2_500;

pub struct Queue {
    first_tick: Instant,
    waits: HashMap<Arc<str>, Wait>,
    /// The names in each state, in the order in which they are due.
    lines: [BTreeSet<(Instant, Arc<str>)>; NameState::COUNT],
    /// The names that await only a second look, in the order of their times.
    second_looks: VecDeque<(Instant, Arc<str>)>,
}

struct Wait {
    due: Instant,
    backoff: Backoff,
    state: NameState,
}

#[derive(Clone, Copy, PartialEq, Eq, EnumCount)]
enum NameState {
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
        Queue { first_tick: now, waits: HashMap::new(), lines: Default::default(), second_looks: VecDeque::new() }
    }

    /// How many names wait for more than a second look.
    pub fn waiting(&self) -> usize {
        self.waits.len() - self.line(NameState::LookingAgain).len()
    }

    pub fn is_any_over_limit(&self) -> bool {
        !self.line(NameState::OverLimit).is_empty()
    }

    pub fn contains(&self, node: &str) -> bool {
        self.waits.contains_key(node)
    }

    /// Makes `node` due at once. If a round has it, what that round plans for it no longer counts.
    pub fn push(&mut self, node: &str, now: Instant) {
        self.insert(node.into(), Wait { due: now, backoff: Backoff::default(), state: NameState::Waiting });
    }

    /// Returns whether this cancelled a wait that the user knows of.
    pub fn cancel(&mut self, node: &str) -> bool {
        self.remove(node).is_some_and(|wait| wait.state != NameState::LookingAgain)
    }

    pub fn next_due(&self) -> Option<Instant> {
        let second_look = self.second_looks.front().map(|(due, _)| *due);
        self.first_in_line().map(|(due, _)| due).into_iter().chain(second_look).min()
    }

    /// Whether a name has fallen due during the round that `began` then. A second look and a backlog can wait longer.
    pub fn is_any_newly_due(&self, began: Instant, now: Instant) -> bool {
        let first_since = |state| self.line(state).range((began, Arc::default())..).next();
        [NameState::Waiting, NameState::OverLimit].into_iter().filter_map(first_since).any(|(due, _)| *due <= now)
    }

    /// Hands the names that are most overdue to a round, which must [`finish`](Self::finish) each.
    pub fn take_due(&mut self, now: Instant) -> Vec<Arc<str>> {
        while self.round_has_room()
            && let Some((_, node)) = self.first_in_line().filter(|(due, _)| *due <= now)
            && let Some(wait) = self.remove(&node)
        {
            self.insert(node, Wait { state: NameState::Rechecking, ..wait });
        }
        while self.round_has_room()
            && let Some((due, node)) = self.second_looks.pop_front_if(|(due, _)| *due <= now)
        {
            if !self.contains(&node) {
                self.insert(node, Wait { due, backoff: Backoff::default(), state: NameState::LookingAgain });
            }
        }
        self.taken().cloned().collect()
    }

    /// The names that the round under way has.
    pub fn taken(&self) -> impl Iterator<Item = &Arc<str>> {
        self.line(NameState::Rechecking).iter().chain(self.line(NameState::LookingAgain)).map(|(_, node)| node)
    }

    pub fn is_taken(&self, node: &str) -> bool {
        self.waits.get(node).is_some_and(|wait| matches!(wait.state, NameState::Rechecking | NameState::LookingAgain))
    }

    /// Sorts the names that have failed least to the front, and among those the most overdue.
    pub fn place_in_line(&self, node: &str) -> Option<(Backoff, Instant)> {
        self.waits.get(node).map(|wait| (wait.backoff, wait.due))
    }

    pub fn finish(&mut self, node: Arc<str>, next: Next, jitter: f64, now: Instant) {
        if !self.is_taken(&node) {
            return;
        }
        let is_crowded = self.waits.len() > TOO_FEW_TO_SHARE;
        let Some(mut wait) = self.remove(&node) else { return };
        let shared = |time| if is_crowded { next_tick(self.first_tick, time) } else { time };
        let (due, state) = match next {
            Next::Retry => (now + wait.backoff.next(jitter), NameState::Waiting),
            Next::Unfinished => (wait.due, NameState::Waiting),
            Next::GraceEnds(time) => (time, NameState::Waiting),
            Next::LeaseEnds(time) => (shared(time), NameState::Waiting),
            Next::OverLimitUntil(time) => (shared(time), NameState::OverLimit),
            Next::Nothing if wait.state == NameState::LookingAgain => return,
            Next::Nothing | Next::SecondLook => {
                return self.second_looks.push_back((next_tick(self.first_tick, now + SECOND_LOOK), node));
            }
        };
        self.insert(node, Wait { due, state, ..wait });
    }

    fn round_has_room(&self) -> bool {
        self.line(NameState::Rechecking).len() + self.line(NameState::LookingAgain).len() < MOST_IN_A_ROUND
    }

    fn line(&self, state: NameState) -> &BTreeSet<(Instant, Arc<str>)> {
        &self.lines[state as usize]
    }

    /// The name that is due first, of those that no round has.
    fn first_in_line(&self) -> Option<(Instant, Arc<str>)> {
        [NameState::Waiting, NameState::OverLimit]
            .into_iter()
            .filter_map(|state| self.line(state).first())
            .min()
            .cloned()
    }

    fn insert(&mut self, node: Arc<str>, wait: Wait) {
        self.remove(&node);
        self.lines[wait.state as usize].insert((wait.due, node.clone()));
        self.waits.insert(node, wait);
    }

    fn remove(&mut self, node: &str) -> Option<Wait> {
        let (node, wait) = self.waits.remove_entry(node)?;
        self.lines[wait.state as usize].remove(&(wait.due, node));
        Some(wait)
    }
}

fn next_tick(first: Instant, time: Instant) -> Instant {
    first + TICK * u32::try_from((time - first).as_nanos().div_ceil(TICK.as_nanos())).unwrap_or(u32::MAX)
}
