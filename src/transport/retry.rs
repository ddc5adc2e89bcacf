//! Decides when a call is sent, and whether it is sent again.

use std::{
    collections::HashMap,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use http::StatusCode;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::time::Instant;

use super::{
    attempt::Attempt,
    call::{Call, Verb},
    error::{ApiError, Cause},
    lane::Lane,
    server_state::ServerState,
    throttle::Throttle,
};
use crate::connect::Session;

const RETRY_FOR: Duration = Duration::from_secs(20);
/// This outlasts a gateway's quota by the minute.
const RETRY_THROTTLED_FOR: Duration = Duration::from_secs(90);
const MOST_NOT_TAKEN: usize = 20;
/// Retries are announced this often, and so is a wait that goes on past the next announcement.
const ANNOUNCE_EVERY: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    /// Retry transient failures for a while.
    Retry,
    /// Wait out only throttling, for an API that may well be broken for good.
    OnlyThrottled,
    /// Never retry, because the caller has a backoff of its own.
    FailFast,
    /// Retry, but without a word: the caller sums up what was lost.
    BestEffort,
}

pub struct Transport {
    session: Arc<Session>,
    server: ServerState,
    patience: Patience,
    throttle: Throttle,
    /// Each verb and resource has a lane, so that one that fails does not slow the others.
    lanes: Mutex<HashMap<(Verb, String), Arc<Lane>>>,
    /// Until when the user has been told to expect a wait.
    announced: Mutex<Option<Instant>>,
}

impl Transport {
    pub fn new(session: impl Into<Arc<Session>>, patience: Patience) -> Self {
        Transport {
            session: session.into(),
            server: ServerState::default(),
            patience,
            throttle: Throttle::default(),
            lanes: Mutex::default(),
            announced: Mutex::default(),
        }
    }

    pub fn session(&self) -> &Arc<Session> {
        &self.session
    }

    /// The time by the server's clock, since a laptop that runs fast must not make a live Lease look expired.
    pub fn now(&self) -> Timestamp {
        self.server.now()
    }

    /// Keeps the server's warnings from the user, for requests about kinds that the user has not chosen.
    pub fn hide_warnings(&self) {
        self.server.hides_warnings.store(true, Relaxed);
    }

    /// Whether a request that fails is tried again here, and not by the caller.
    pub fn is_patient(&self) -> bool {
        self.patience == Patience::Retry
    }

    pub fn error(&self, call: &Call, cause: Cause) -> ApiError {
        ApiError::new(call, self.session.route(), cause)
    }

    pub async fn fetch<T: DeserializeOwned + Send + 'static>(&self, call: &Call) -> Result<T, ApiError> {
        self.retrying(call, |attempt| async move { attempt.fetch(call).await }).await
    }

    /// Runs `work`, whose purpose is `call`, from its start each time. All waiting, for a turn
    /// or for a login, comes before an attempt, so its requests follow each other closely.
    pub async fn retrying<'a, T, F>(&'a self, call: &Call, work: impl Fn(Attempt<'a>) -> F) -> Result<T, ApiError>
    where
        F: Future<Output = Result<T, ApiError>>,
    {
        let lane = self.lane(call);
        let mut first_failure = None;
        let mut last_error = None;
        let mut renewed = false;
        let mut not_taken = 0;
        loop {
            let Some(slot) = lane.turn(self.throttle.turn()).await.flatten() else {
                return Err(last_error.unwrap_or_else(|| self.error(call, Cause::GivenUp)));
            };
            let login =
                self.session().login().await.map_err(|why| self.error(call, Cause::Login(format!("{why:#}"))))?;
            let error = match work(Attempt { session: &self.session, server: &self.server, login: login.clone() }).await
            {
                Ok(value) => {
                    lane.succeeded();
                    self.throttle.succeeded();
                    return Ok(value);
                }
                // A server that sheds a connection is not in trouble.
                Err(ApiError { cause: Cause::NotTaken, .. }) if not_taken < MOST_NOT_TAKEN => {
                    not_taken += 1;
                    continue;
                }
                Err(error @ ApiError { cause: Cause::HeldBack | Cause::TooLate, .. }) => return Err(error),
                Err(error) => error,
            };
            if error.is(StatusCode::UNAUTHORIZED) && !renewed && self.session().reject(&login).await {
                renewed = true;
                continue;
            }

            if !self.throttle.failed(slot, &error) && error.is_strain() {
                lane.slow_down();
            }
            let retry_for = match self.patience {
                Patience::FailFast => Duration::ZERO,
                _ if error.is(StatusCode::TOO_MANY_REQUESTS) => RETRY_THROTTLED_FOR,
                Patience::Retry | Patience::BestEffort if error.is_transient() => RETRY_FOR,
                _ => Duration::ZERO,
            };
            if self.is_patient() && lane.failed(&error, retry_for) {
                log::error!("requests to {} {} keep failing, so no more are started", call.verb, call.resource);
            }
            let waited = first_failure.get_or_insert_with(Instant::now).elapsed();
            // A server that has never answered is more likely a wrong address than a restart.
            let again = waited < retry_for && self.server.has_answered.load(Relaxed);
            self.announce(&error, again);
            if !again {
                return Err(error);
            }
            last_error = Some(error);
        }
    }

    /// Spaces out the requests of the same verb and resource as `call`, until they succeed again.
    pub fn slow_down(&self, call: &Call) {
        self.lane(call).slow_down();
    }

    fn lane(&self, call: &Call) -> Arc<Lane> {
        self.lanes.lock().entry((call.verb, call.resource.clone())).or_default().clone()
    }

    fn announce(&self, error: &ApiError, again: bool) {
        let long_wait = error.retry_after().filter(|wait| error.is_transient() && wait.as_secs() > 1);
        let note = match long_wait {
            _ if self.patience == Patience::BestEffort => return,
            Some(wait) => format!("waiting {}s before the next request, as the server asks", wait.as_secs()),
            None if again => "retrying".into(),
            None => return,
        };
        let now = Instant::now();
        let wait = long_wait.unwrap_or_default();
        let is_news = {
            let mut announced = self.announced.lock();
            let is_news = announced.is_none_or(|until| now + wait > until + ANNOUNCE_EVERY);
            *announced = if is_news { Some(now + wait) } else { *announced };
            is_news
        };
        log::log!(if is_news { log::Level::Warn } else { log::Level::Debug }, "{error} ({note})");
    }
}
