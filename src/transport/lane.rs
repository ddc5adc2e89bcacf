//! The requests of one verb on one resource. They are slowed and given up on together, and apart from all others.

use std::time::Duration;

use futures::FutureExt;
use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::{error::ApiError, pacer::Pacer};

/// A lane is given up on once this many attempts in a row have failed through the server's fault, and for this much
/// longer than one request is retried.
const FAILURES_TOLERATED: usize = 3;
const FAILING_TOLERATED: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Lane {
    pacer: Pacer,
    /// When each attempt failed, since one last did not.
    failures: Mutex<Vec<Instant>>,
    given_up: CancellationToken,
}

impl Lane {
    /// Waits until the next request may go and then for `also`, or returns `None` if the lane is given up on first.
    pub async fn turn<T>(&self, also: impl Future<Output = T>) -> Option<T> {
        self.given_up.run_until_cancelled(self.pacer.turn().then(|()| also)).await
    }

    pub fn succeeded(&self) {
        self.failures.lock().clear();
        self.pacer.speed_up();
    }

    pub fn slow_down(&self) {
        self.pacer.slow_down(None);
    }

    /// Returns whether the lane is given up on from now on, since each further request would take as long to fail.
    pub fn failed(&self, error: &ApiError, retry_for: Duration) -> bool {
        let mut failures = self.failures.lock();
        if error.is_strain() {
            failures.push(Instant::now())
        } else {
            failures.clear()
        }
        let is_hopeless =
            failures.len() >= FAILURES_TOLERATED && failures[0].elapsed() >= retry_for + FAILING_TOLERATED;
        let is_news = is_hopeless && !self.given_up.is_cancelled();
        if is_news {
            self.given_up.cancel();
        }
        is_news
    }
}
