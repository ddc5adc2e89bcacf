//! Spaces requests out while the server is in trouble, and costs nothing otherwise.

use std::time::Duration;

use tokio::{
    sync::Mutex,
    time::{Instant, sleep_until},
};

const FIRST_GAP: Duration = Duration::from_millis(125);
/// A delete attempt is two requests, so this keeps a failing server under five a second.
const WIDEST_GAP: Duration = Duration::from_millis(600);
const NEGLIGIBLE_GAP: Duration = Duration::from_millis(20);

/// Concurrent requests share a pacer, and get their turns in the order in which they asked.
pub struct Pacer {
    line: Mutex<()>,
    pace: Mutex<Pace>,
}

struct Pace {
    gap: Duration,
    not_before: Instant,
}

impl Default for Pacer {
    fn default() -> Self {
        Pacer { line: Mutex::new(()), pace: Mutex::new(Pace { gap: Duration::ZERO, not_before: Instant::now() }) }
    }
}

impl Pacer {
    pub async fn turn(&self) {
        let _first_in_line = self.line.lock().await;
        // A failure during the sleep can move the time further off.
        loop {
            let mut pace = self.pace.lock().await;
            let (now, not_before) = (Instant::now(), pace.not_before);
            if now >= not_before {
                pace.not_before = now + pace.gap;
                return;
            }
            drop(pace);
            sleep_until(not_before).await;
        }
    }

    pub async fn slow_down(&self, retry_after: Option<Duration>) {
        let mut pace = self.pace.lock().await;
        pace.gap = (pace.gap * 2).clamp(FIRST_GAP, WIDEST_GAP);
        pace.not_before = pace.not_before.max(Instant::now() + pace.gap.max(retry_after.unwrap_or_default()));
    }

    pub async fn speed_up(&self) {
        let mut pace = self.pace.lock().await;
        pace.gap = if pace.gap < NEGLIGIBLE_GAP { Duration::ZERO } else { pace.gap.mul_f32(0.7) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn waits_out_retry_after_and_recovers_with_successes() {
        let (pacer, start) = (Pacer::default(), Instant::now());
        pacer.turn().await;
        assert_eq!(start.elapsed(), Duration::ZERO);

        pacer.slow_down(Some(Duration::from_secs(2))).await;
        pacer.turn().await;
        assert_eq!(start.elapsed(), Duration::from_secs(2));

        for _ in 0..10 {
            pacer.speed_up().await;
            pacer.turn().await;
        }
        let recovered = Instant::now();
        pacer.turn().await;
        assert_eq!(recovered.elapsed(), Duration::ZERO);
    }
}
