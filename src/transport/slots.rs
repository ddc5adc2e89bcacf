//! Limits how many requests are in flight once the server has turned one away for being too many.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::Instant,
};

/// No command has more in flight than this, so it is no limit until the server objects.
const MOST: usize = 1024;
/// Each try for more can cost a `Retry-After`, so the limit stays for this long before it grows again.
const HOLD_FOR: Duration = Duration::from_secs(10);

pub struct Slots {
    free: Semaphore,
    /// How many slots there are, and when that was last lowered.
    limit: Mutex<(usize, Instant)>,
}

impl Default for Slots {
    fn default() -> Self {
        Slots { free: Semaphore::new(MOST), limit: Mutex::new((MOST, Instant::now())) }
    }
}

impl Slots {
    pub async fn take(&self) -> Option<SemaphorePermit<'_>> {
        self.free.acquire().await.ok()
    }

    /// Leaves only as many slots as other requests hold. A burst thus ends with as many as the server took.
    pub fn throttled(&self, slot: SemaphorePermit<'_>) {
        let mut limit = self.limit.lock();
        *limit = (limit.0 - self.free.forget_permits(MOST), Instant::now());
        if limit.0 > 1 {
            slot.forget();
            limit.0 -= 1;
        }
    }

    pub fn succeeded(&self) {
        let mut limit = self.limit.lock();
        if limit.0 < MOST && limit.1.elapsed() >= HOLD_FOR {
            self.free.add_permits(1);
            limit.0 += 1;
        }
    }
}
