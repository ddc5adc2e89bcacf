//! Whether `watch` is in sync, and how long to back off when it is not.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;

use crate::{cluster::ApiError, metrics::Metrics, orphan::backoff};

/// A restarting server denies everyone for a moment, and a new role takes one to arrive.
const DENIAL_TOLERATED: Duration = Duration::from_secs(10);
/// A watch that opens and then fails at once has not recovered, and does not reset the backoff.
const RECOVERED_AFTER: Duration = Duration::from_secs(3);

pub struct Health {
    metrics: Arc<Metrics>,
    state: State,
    failures: u32,
    has_synced: bool,
    denied_since: Option<Instant>,
}

#[derive(Clone, Copy)]
enum State {
    /// A sweep is owed.
    Troubled,
    /// Swept, and the watch is not open yet.
    Swept,
    InSync {
        since: Instant,
    },
}

impl Health {
    pub fn new(metrics: Arc<Metrics>) -> Self {
        Health { metrics, state: State::Troubled, failures: 0, has_synced: false, denied_since: None }
    }

    pub fn swept(&mut self) {
        self.metrics.sweep_succeeded();
        if matches!(self.state, State::Troubled) {
            self.state = State::Swept;
        }
    }

    pub fn watch_opened(&mut self) {
        if matches!(self.state, State::Swept) {
            log::info!("In sync with the server");
            (self.state, self.has_synced) = (State::InSync { since: Instant::now() }, true);
            self.metrics.set_ready(true);
        }
    }

    /// Returns how long to back off, or the error that ends `watch`: it has never been let in.
    pub fn failed(&mut self, mut errors: Vec<ApiError>) -> Result<Duration> {
        if matches!(self.state, State::InSync { since } if since.elapsed() >= RECOVERED_AFTER) {
            self.failures = 0;
        }
        self.state = State::Troubled;
        self.metrics.set_ready(false);

        let mut delay = backoff(self.failures, fastrand::f64());
        self.failures = self.failures.saturating_add(1);
        match errors.iter().position(ApiError::is_denial).filter(|_| !self.has_synced) {
            Some(denial) => {
                match DENIAL_TOLERATED.checked_sub(self.denied_since.get_or_insert_with(Instant::now).elapsed()) {
                    Some(left) => delay = delay.min(left),
                    None => return Err(errors.swap_remove(denial).into()),
                }
            }
            None => self.denied_since = None,
        }
        for error in errors {
            self.metrics.api_error(error.verb);
            log::warn!("{error} (retrying in {:.0}s)", delay.as_secs_f32());
        }
        Ok(delay)
    }
}
