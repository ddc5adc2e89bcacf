//! When something was read, so that its age can be judged at the moment that it is used.

use std::time::{Duration, Instant, SystemTime};

/// A reading of two clocks, because the monotonic one stops while a laptop sleeps and the other can be set back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub instant: Instant,
    wall: SystemTime,
}

impl Moment {
    pub fn now() -> Self {
        Moment { instant: instant(), wall: SystemTime::now() }
    }

    /// Whether both clocks agree that less than `allowance` has passed.
    pub fn is_within(self, allowance: Duration) -> bool {
        instant() - self.instant < allowance && self.wall.elapsed().is_ok_and(|age| age < allowance)
    }
}

/// The monotonic time. It is tokio's, which tests can pause.
pub fn instant() -> Instant {
    tokio::time::Instant::now().into_std()
}

/// A value that misses no change which the cluster made before `as_of`.
#[derive(Clone, Debug)]
pub struct Dated<T> {
    pub value: T,
    pub as_of: Moment,
}
