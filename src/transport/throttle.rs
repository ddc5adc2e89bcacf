//! Slows all requests while the server asks for that, and costs nothing otherwise.

use std::time::Duration;

use http::StatusCode;
use parking_lot::Mutex;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::Instant,
};

use super::{error::ApiError, pacer::Pacer};

/// No command has more in flight than this, so it is no limit until the server objects.
const MOST_IN_FLIGHT: usize = 1024;
/// Each try for more can cost a `Retry-After`, so a lowered limit stays for this long before it grows again.
const HOLD_FOR: Duration = Duration::from_secs(10);

/// A gateway may limit how many requests come in a second or how many are in flight, and answers 429 to both.
pub struct Throttle {
    pacer: Pacer,
    free_slots: Semaphore,
    limit: Mutex<InFlight>,
}

struct InFlight {
    slots: usize,
    lowered: Instant,
}

/// The right to have one request in flight.
pub struct Slot<'a>(SemaphorePermit<'a>);

impl Default for Throttle {
    fn default() -> Self {
        Throttle {
            pacer: Pacer::default(),
            free_slots: Semaphore::new(MOST_IN_FLIGHT),
            limit: Mutex::new(InFlight { slots: MOST_IN_FLIGHT, lowered: Instant::now() }),
        }
    }
}

impl Throttle {
    /// Waits until a request may go.
    pub async fn turn(&self) -> Option<Slot<'_>> {
        let slot = Slot(self.free_slots.acquire().await.ok()?);
        self.pacer.turn().await;
        Some(slot)
    }

    pub fn succeeded(&self) {
        self.pacer.speed_up();
        let mut limit = self.limit.lock();
        if limit.slots < MOST_IN_FLIGHT && limit.lowered.elapsed() >= HOLD_FOR {
            self.free_slots.add_permits(1);
            limit.slots += 1;
        }
    }

    /// Returns whether `error` asks everybody to slow down.
    pub fn failed(&self, slot: Slot<'_>, error: &ApiError) -> bool {
        let is_too_many = error.is(StatusCode::TOO_MANY_REQUESTS);
        if is_too_many {
            self.lower_limit(slot);
        }
        let asks_everybody = is_too_many || (error.is_transient() && error.retry_after().is_some());
        if asks_everybody {
            self.pacer.slow_down(error.retry_after());
        }
        asks_everybody
    }

    /// Leaves only as many slots as other requests hold. A burst thus ends with as many as the server took.
    fn lower_limit(&self, slot: Slot<'_>) {
        let mut limit = self.limit.lock();
        limit.slots -= self.free_slots.forget_permits(MOST_IN_FLIGHT);
        limit.lowered = Instant::now();
        if limit.slots > 1 {
            slot.0.forget();
            limit.slots -= 1;
        }
    }
}
