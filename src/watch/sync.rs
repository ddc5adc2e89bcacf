//! Whether `watch` is in sync with the server, and what an outage means for it.

use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::backoff::Backoff;
use crate::{
    api::LONGEST_SILENCE,
    orphan::{Lease, Outcome},
    transport::ApiError,
};

/// A restarting server denies everyone for a moment, and a new role takes one to arrive.
const DENIAL_TOLERATED: Duration = Duration::from_secs(10);
/// A watch that opens and then fails at once has not recovered, and does not reset the backoff.
const RECOVERED_AFTER: Duration = Duration::from_secs(3);
/// Of a Lease that claims to last longer, only this much is allowed for an outage.
const LONGEST_LEASE: Duration = Duration::from_secs(3600);
/// A webhook may hold back one object or two. If this many fail in a row, it or the server lets none go.
const MOST_FAILURES_IN_A_ROW: usize = 5;

#[derive(Default)]
pub struct SyncState {
    /// Since when the watch of Nodes has been unbroken. No grace counts the time before that.
    pub following_since: Option<Instant>,
    /// Whether a recheck is waiting for that watch to catch up.
    pub is_behind: bool,
    /// Whether the last batch of deletes got nowhere, because RBAC forbids them or the server is too slow.
    cannot_delete: bool,
    /// How many objects have failed their first delete since one last succeeded.
    failures_in_a_row: usize,
    /// When a full scan last mended things. This is `None` while one is owed.
    recovered: Option<Instant>,
    first_outage: Option<Instant>,
    backoff: Backoff,
    is_ready: bool,
    has_been_ready: bool,
    denied_since: Option<Instant>,
}

impl SyncState {
    pub fn is_ready(&self) -> bool {
        self.is_ready && !self.cannot_delete && self.failures_in_a_row < MOST_FAILURES_IN_A_ROW
    }

    /// Only an object's first failure counts, so that retrying one stuck object cannot make `watch` unready.
    pub fn note_delete(&mut self, outcome: &Outcome, is_retry: bool) {
        match outcome {
            Outcome::Deleted | Outcome::Finalizing { .. } | Outcome::WouldDelete => self.failures_in_a_row = 0,
            Outcome::Failed { .. } if !is_retry => self.failures_in_a_row += 1,
            Outcome::Failed { .. } | Outcome::AlreadyGone | Outcome::NodeReturned { .. } | Outcome::Changed => {}
        }
    }

    pub fn note_batch(&mut self, got_nowhere: bool) {
        self.cannot_delete = got_nowhere;
    }

    pub fn note_nothing_waits(&mut self) {
        self.cannot_delete = false;
        self.failures_in_a_row = 0;
    }

    pub fn scanned(&mut self, now: Instant) {
        self.recovered.get_or_insert(now);
    }

    /// Returns how long to back off before the full scan that is now owed.
    pub fn failed(&mut self, jitter: f64, now: Instant) -> Duration {
        if self.recovered.take().is_some_and(|since| now - since >= RECOVERED_AFTER) {
            self.backoff = Backoff::default();
        }
        self.first_outage.get_or_insert(now);
        self.backoff.next(jitter)
    }

    /// Returns whether `watch` has just become ready.
    pub fn review(&mut self, can_read_every_kind: bool) -> bool {
        let is_current = self.recovered.is_some() && self.following_since.is_some() && !self.is_behind;
        let was_ready = std::mem::replace(&mut self.is_ready, can_read_every_kind && is_current);
        self.has_been_ready |= self.is_ready;
        self.is_ready && !was_ready
    }

    /// How long `errors` may go on before `watch` gives up. It does so only if it has never been let in.
    pub fn tolerance(&mut self, errors: &[ApiError], now: Instant) -> Duration {
        if self.has_been_ready || !errors.iter().any(ApiError::is_denial) {
            self.denied_since = None;
            return Duration::MAX;
        }
        DENIAL_TOLERATED.saturating_sub(now - *self.denied_since.get_or_insert(now))
    }

    /// How much longer `lease` counts as a heartbeat, if at all. `clock` is the server's time.
    ///
    /// A kubelet may have been cut off along with `watch`. So a Lease that ran out during or after
    /// an outage gets its whole duration again from when that ended.
    pub fn heartbeat_left(&self, lease: Lease, clock: Timestamp, now: Instant) -> Option<Duration> {
        let Ok(expired_for) = Duration::try_from(clock.duration_since(lease.expires())) else {
            return Some(lease.expires().duration_since(clock).unsigned_abs());
        };
        let Lease::Renewed { lasts, .. } = lease else { return Some(Duration::MAX) };
        let was_cut_off = self.first_outage.is_some_and(|began| expired_for <= now - began + LONGEST_SILENCE);
        let in_sync_for = self.recovered.map_or(Duration::ZERO, |since| now - since);
        lasts.min(LONGEST_LEASE).checked_sub(in_sync_for).filter(|_| was_cut_off)
    }
}
