//! Which of the selected kinds can be read, and when to ask again about the others.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::backoff::Backoff;
use crate::{
    orphan::{Kind, Outcome, Rule},
    scan::Scan,
};

const ASK_ABOUT_ABSENT_EVERY: Duration = Duration::from_secs(10);
/// A kind can pass a full scan and fail each recheck, so one success does not end its backoff.
const RECOVERED_AFTER: Duration = Duration::from_secs(90);

/// A kind that fails is set aside here, so that it delays no other.
#[derive(Default)]
pub struct Kinds {
    /// Whether a full scan has found out which kinds there are.
    pub are_known: bool,
    pub readable: Vec<Arc<Kind>>,
    absent: Vec<Rule>,
    failing: Vec<Rule>,
    /// The kinds whose last delete failed. Their objects go to the back of the line.
    refusing: Vec<Rule>,
    backoff: Backoff,
    last_failure: Option<Instant>,
    pub next_rediscovery: Option<Instant>,
}

impl Kinds {
    pub fn all_read(&self) -> bool {
        self.failing.is_empty()
    }

    /// Returns the rules that are absent and were not known to be.
    pub fn scanned(&mut self, scan: &Scan, now: Instant) -> Vec<Rule> {
        let news = scan.absent.iter().filter(|rule| !self.absent.contains(rule)).cloned().collect();
        self.readable = scan.evidence.kinds.clone();
        self.absent = scan.absent.clone();
        self.failing = Vec::new();
        self.are_known = true;
        self.next_rediscovery = None;
        self.ask_again_about_absent(now);
        news
    }

    /// Returns how long to back off.
    pub fn failed<'a>(&mut self, rules: impl Iterator<Item = &'a Rule>, jitter: f64, now: Instant) -> Duration {
        for rule in rules {
            self.readable.retain(|kind| kind.rule != *rule);
            if !self.failing.contains(rule) {
                self.failing.push(rule.clone());
            }
        }
        if self.last_failure.replace(now).is_some_and(|last| now - last > RECOVERED_AFTER) {
            self.backoff = Backoff::default();
        }
        self.backoff.next(jitter)
    }

    pub fn note_delete(&mut self, rule: &Rule, outcome: &Outcome) {
        self.refusing.retain(|refusing| refusing != rule);
        if outcome.is_failure() {
            self.refusing.push(rule.clone());
        }
    }

    pub fn is_refusing(&self, rule: &Rule) -> bool {
        self.refusing.contains(rule)
    }

    pub fn begin_rediscovery(&mut self) -> Vec<Rule> {
        self.next_rediscovery = None;
        [&self.absent[..], &self.failing[..]].concat()
    }

    /// Whether only a full scan can tell more about `rule`, now that it is or is not `served`.
    pub fn has_changed(&self, rule: &Rule, served: bool) -> bool {
        self.failing.contains(rule) || (served && self.absent.contains(rule))
    }

    pub fn ask_again_about_absent(&mut self, now: Instant) {
        if !self.absent.is_empty() {
            self.next_rediscovery.get_or_insert(now + ASK_ABOUT_ABSENT_EVERY);
        }
    }
}
