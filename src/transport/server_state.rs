//! What the server's replies have shown of it: whether it answers, its clock, and its warnings.

use std::{
    collections::HashSet,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use http::{Response, header};
use jiff::{SignedDuration, Timestamp, fmt::rfc2822};
use kube::client::Body;
use parking_lot::Mutex;
use tokio::time::Instant;

const MOST_WARNINGS: usize = 20;
/// A `Date` header has whole seconds and has travelled, so it can be this far behind without meaning anything.
const DATE_ERROR: SignedDuration = SignedDuration::from_secs(2);

#[derive(Default)]
pub struct ServerState {
    pub has_answered: AtomicBool,
    pub hides_warnings: AtomicBool,
    /// The time that a reply gave, and when that reply came.
    clock: Mutex<Option<(Timestamp, Instant)>>,
    warnings: Mutex<HashSet<String>>,
}

impl ServerState {
    /// The server's time. It can be a little behind but not ahead, so a live Lease never looks expired.
    pub fn now(&self) -> Timestamp {
        let clock = *self.clock.lock();
        clock.and_then(|(date, seen)| date.checked_add(seen.elapsed()).ok()).unwrap_or_else(Timestamp::now)
    }

    pub fn note(&self, response: &Response<Body>) {
        let headers = response.headers();
        self.has_answered.store(true, Relaxed);
        if let Some(date) = headers.get(header::DATE).and_then(|date| http_date(date.to_str().ok()?)) {
            let is_as_expected = (SignedDuration::ZERO..DATE_ERROR).contains(&self.now().duration_since(date));
            let mut clock = self.clock.lock();
            *clock = clock.filter(|_| is_as_expected).or(Some((date, Instant::now())));
        }
        for warning in headers.get_all(header::WARNING).iter().map(|value| String::from_utf8_lossy(value.as_bytes())) {
            let text = warning.strip_prefix("299 - \"").and_then(|text| text.strip_suffix('"')).unwrap_or(&warning);
            if self.is_new_warning(text) {
                log::warn!("{}", text.replace("\\\"", "\""));
            }
        }
    }

    fn is_new_warning(&self, text: &str) -> bool {
        let mut seen = self.warnings.lock();
        !self.hides_warnings.load(Relaxed) && seen.len() < MOST_WARNINGS && seen.insert(text.into())
    }
}

pub fn http_date(text: &str) -> Option<Timestamp> {
    rfc2822::DateTimeParser::new().parse_timestamp(text).ok()
}
