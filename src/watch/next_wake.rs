//! Finds the first of several timers.

use std::time::Instant;

pub struct NextWake {
    pub now: Instant,
    pub time: Option<Instant>,
}

impl NextWake {
    /// Returns whether `time` has come, and remembers it in case it is the first that has not.
    pub fn is_due(&mut self, time: Option<Instant>) -> bool {
        self.time = self.time.into_iter().chain(time).min();
        time.is_some_and(|time| time <= self.now)
    }
}
