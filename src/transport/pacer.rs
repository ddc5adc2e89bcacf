//! Spaces requests out while the server is in trouble, and costs nothing otherwise.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

const FIRST_GAP: Duration = Duration::from_millis(125);
/// A delete attempt is two requests, so this keeps a failing server under five a second.
const WIDEST_GAP: Duration = Duration::from_millis(600);
const NEGLIGIBLE_GAP: Duration = Duration::from_millis(20);

/// Concurrent requests share a pacer, and get their turns in the order in which they asked.
pub struct Pacer {
    line: tokio::sync::Mutex<()>,
    pace: Mutex<Pace>,
}

struct Pace {
    gap: Duration,
    not_before: Instant,
}

impl Default for Pacer {
    fn default() -> Self {
        Pacer {
            line: tokio::sync::Mutex::new(()),
            pace: Mutex::new(Pace { gap: Duration::ZERO, not_before: Instant::now() }),
        }
    }
}

impl Pacer {
    pub async fn turn(&self) {
        let _first_in_line = self.line.lock().await;
        // A failure during the sleep can move the time further off.
        while let Some(time) = self.take_turn() {
            sleep_until(time).await;
        }
    }

    /// Returns when to ask again, if it is too early.
    fn take_turn(&self) -> Option<Instant> {
        let mut pace = self.pace.lock();
        let now = Instant::now();
        if now < pace.not_before {
            return Some(pace.not_before);
        }
        pace.not_before = now + pace.gap;
        None
    }

    pub fn slow_down(&self, retry_after: Option<Duration>) {
        let mut pace = self.pace.lock();
        pace.gap = (pace.gap * 2).clamp(FIRST_GAP, WIDEST_GAP);
        pace.not_before = pace.not_before.max(Instant::now() + pace.gap.max(retry_after.unwrap_or_default()));
    }

    pub fn speed_up(&self) {
        let mut pace = self.pace.lock();
        pace.gap = if pace.gap < NEGLIGIBLE_GAP { Duration::ZERO } else { pace.gap.mul_f32(0.7) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn waits_out_retry_after_and_recovers_with_successes() {
        let pacer = Pacer::default();
        let start = Instant::now();
        pacer.turn().await;
        assert_eq!(start.elapsed(), Duration::ZERO);

        pacer.slow_down(Some(Duration::from_secs(2)));
        pacer.turn().await;
        assert_eq!(start.elapsed(), Duration::from_secs(2));

        for _ in 0..10 {
            pacer.speed_up();
            pacer.turn().await;
        }
        let recovered = Instant::now();
        pacer.turn().await;
        assert_eq!(recovered.elapsed(), Duration::ZERO);
    }
}
