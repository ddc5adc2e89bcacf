//! How many deletes are in flight. The number grows while the server keeps up, and shrinks when it does not.

use std::time::Duration;

const FIRST_SIZE: usize = 48;
/// kube-apiserver allows this many streams on a connection.
const LARGEST_SIZE: usize = 100;
/// A server that is merely slow still gets this many, which is about what it takes to keep a nearby one busy.
const SMALLEST_WHEN_SLOW: usize = 16;
const STEP: usize = 2;
/// A delete has queued at the server if it took this much longer than twice the quickest.
const JITTER: Duration = Duration::from_millis(25);

pub struct Window {
    pub size: usize,
    /// The user's `--concurrency`, which replaces the limits above.
    chosen: Option<usize>,
    quickest: Duration,
}

impl Window {
    pub fn new(chosen: Option<usize>) -> Self {
        Window { size: chosen.unwrap_or(FIRST_SIZE), chosen, quickest: Duration::MAX }
    }

    pub fn finished(&mut self, took: Duration) {
        self.quickest = self.quickest.min(took);
        if took <= 2 * self.quickest + JITTER {
            self.size = (self.size + STEP).min(self.chosen.unwrap_or(LARGEST_SIZE));
        } else if self.chosen.is_none() && self.size > SMALLEST_WHEN_SLOW {
            self.size -= STEP;
        }
    }

    pub fn answered_too_slowly(&mut self) {
        self.size -= usize::from(self.size > SMALLEST_WHEN_SLOW);
    }

    /// A DELETE that could not leave in time shows that more are in flight than the connection carries.
    pub fn held_back(&mut self, others_in_flight: usize) {
        self.size = (self.size - 1).min(others_in_flight).max(1);
    }
}
