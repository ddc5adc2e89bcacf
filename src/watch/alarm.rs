//! Finds the first of several timers.

use std::time::Instant;

pub struct Alarm {
    pub now: Instant,
    pub next: Option<Instant>,
}

impl Alarm {
    pub fn rings(&mut self, time: Option<Instant>) -> bool {
        self.next = self.next.into_iter().chain(time).min();
        time.is_some_and(|time| time <= self.now)
    }
}
