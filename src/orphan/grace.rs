//! Which missing nodes `watch` has yet to settle, and when to look at each.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use super::{Finding, Nodes, Status};

/// Doubles from 1 s and stays within 30 s. `jitter`, from 0 to 1, adds up to a quarter.
pub fn backoff(failures: u32, jitter: f64) -> Duration {
    Duration::from_secs(2_u64.saturating_pow(failures).min(24)).mul_f64(1.0 + jitter / 4.0)
}

/// A node is either present or waiting or unknown to the queue, so memory does not grow with churn.
#[derive(Debug)]
pub struct GraceQueue {
    grace: Duration,
    present: Nodes,
    waiting: HashMap<Box<str>, Wait>,
}

#[derive(Debug)]
struct Wait {
    grace_ends: Instant,
    next_look: Instant,
    failures: u32,
    /// By uid, the status that each of its objects was last shown with.
    shown: HashMap<Box<str>, Status>,
}

/// A missing node whose objects are to be looked at now.
#[derive(Debug, PartialEq, Eq)]
pub struct Due {
    pub node: Box<str>,
    /// Until then a look only reports.
    pub grace_over: bool,
}

/// What a look found is left to do for a node.
#[derive(Clone, Copy, Debug)]
pub enum Next {
    Nothing,
    /// Its turn did not come. It keeps its place in line.
    Everything,
    LookAt(Instant),
    Retry {
        jitter: f64,
    },
}

impl GraceQueue {
    pub fn new(grace: Duration, present: Nodes) -> Self {
        GraceQueue { grace, present, waiting: HashMap::new() }
    }

    pub fn present(&self) -> &Nodes {
        &self.present
    }

    pub fn waiting(&self) -> usize {
        self.waiting.len()
    }

    pub fn relisted(&mut self, present: Nodes) {
        self.waiting.retain(|node, _| !present.contains(node));
        self.present = present;
    }

    /// Returns whether this cancelled a wait.
    pub fn node_arrived(&mut self, node: &str) -> bool {
        self.present.0.insert(node.into());
        self.waiting.remove(node).is_some()
    }

    /// Starts the node's grace, unless that is running already.
    pub fn node_missing(&mut self, node: &str, now: Instant) {
        self.present.0.remove(node);
        self.waiting.entry(node.into()).or_insert_with(|| Wait {
            grace_ends: now + self.grace,
            next_look: now,
            failures: 0,
            shown: HashMap::new(),
        });
    }

    pub fn next_look(&self) -> Option<Instant> {
        self.waiting.values().map(|wait| wait.next_look).min()
    }

    /// Those that have failed least come first, then the longest overdue.
    /// A node stays due until it is [`looked`](Self::looked) at.
    pub fn due(&self, now: Instant) -> Vec<Due> {
        let mut due: Vec<_> = self.waiting.iter().filter(|(_, wait)| wait.next_look <= now).collect();
        due.sort_unstable_by_key(|(node, wait)| (wait.failures, wait.next_look, *node));
        due.into_iter().map(|(node, wait)| Due { node: node.clone(), grace_over: wait.grace_ends <= now }).collect()
    }

    pub fn looked(&mut self, due: &Due, next: Next, now: Instant) {
        let Some(wait) = self.waiting.get_mut(&due.node) else { return };
        match next {
            _ if !due.grace_over => wait.next_look = wait.grace_ends,
            Next::Everything => {}
            Next::LookAt(time) => wait.next_look = time,
            Next::Retry { jitter } => {
                wait.next_look = now + backoff(wait.failures, jitter);
                wait.failures = wait.failures.saturating_add(1);
            }
            Next::Nothing => drop(self.waiting.remove(&due.node)),
        }
    }

    /// Whether `finding` differs from what an earlier look in this wait showed.
    pub fn is_news(&mut self, finding: &Finding) -> bool {
        let wait = finding.object.node().and_then(|node| self.waiting.get_mut(node));
        wait.is_none_or(|wait| wait.shown.insert(finding.object.uid.clone(), finding.status) != Some(finding.status))
    }
}
