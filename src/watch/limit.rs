//! `--max-deletes`: at most so many in any hour.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

const WINDOW: Duration = Duration::from_secs(3600);

pub struct Limit {
    most: Option<usize>,
    /// When each delete stops counting, in order.
    counted: VecDeque<Instant>,
}

impl Limit {
    pub fn new(most: Option<usize>) -> Self {
        Limit { most, counted: VecDeque::new() }
    }

    pub fn spend(&mut self, now: Instant) {
        if self.most.is_some() {
            self.counted.push_back(now + WINDOW);
        }
    }

    pub fn left(&mut self, now: Instant) -> usize {
        while self.counted.pop_front_if(|until| *until <= now).is_some() {}
        self.most.map_or(usize::MAX, |most| most.saturating_sub(self.counted.len()))
    }

    /// When the next delete is allowed, or `None` if one is allowed now.
    pub fn reached_until(&mut self, now: Instant) -> Option<Instant> {
        (self.left(now) == 0).then(|| self.counted.front().copied().unwrap_or(now + WINDOW))
    }
}
