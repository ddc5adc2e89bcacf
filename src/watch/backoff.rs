//! How long to wait after a failure.

use std::time::Duration;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Backoff {
    failures: u32,
}

impl Backoff {
    /// The wait doubles from 1 s and stays within 30 s. `jitter`, from 0 to 1, adds up to a quarter.
    pub fn next(&mut self, jitter: f64) -> Duration {
        let seconds = 2_u64.saturating_pow(self.failures).min(24);
        self.failures = self.failures.saturating_add(1);
        Duration::from_secs(seconds).mul_f64(1.0 + jitter / 4.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_from_one_second_to_thirty() {
        for (failures, jitter, seconds) in [(0, 0.0, 1), (3, 1.0, 10), (u32::MAX, 1.0, 30)] {
            assert_eq!(Backoff { failures }.next(jitter), Duration::from_secs(seconds));
        }
    }
}
