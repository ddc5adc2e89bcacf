//! Sends a call with a deadline, and decides whether to send it again.

use std::{
    collections::HashSet,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, AtomicI64, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use http::{HeaderMap, Response, StatusCode, header};
use jiff::{SignedDuration, Timestamp, fmt::rfc2822};
use kube::{client::Body, core::Status};
use log::Level;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, timeout};

use super::{
    body::read_json,
    call::Call,
    error::{ApiError, Cause},
    pacer::Pacer,
};
use crate::connect::{Login, Session};

const RETRY_FOR: Duration = Duration::from_secs(20);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(300);
const MOST_WARNINGS: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    /// Retry transient failures for about 20 s.
    Retry,
    /// The caller has a backoff of its own.
    FailFast,
}

pub struct Api {
    pub session: Session,
    patience: Patience,
    pub(super) chunk_size: Option<u32>,
    pacer: Pacer,
    has_answered: AtomicBool,
    has_retried: AtomicBool,
    /// Attempts that got no real answer since any request last did.
    silences: AtomicUsize,
    seconds_behind_server: AtomicI64,
    pub(super) listed: AtomicUsize,
    pub(super) get_forbidden: Memo,
    warned: Memo,
}

impl Api {
    pub fn new(session: Session, chunk_size: Option<u32>, patience: Patience) -> Arc<Self> {
        Arc::new(Api {
            session,
            patience,
            chunk_size,
            pacer: Pacer::new(),
            has_answered: AtomicBool::new(false),
            has_retried: AtomicBool::new(false),
            silences: AtomicUsize::new(0),
            seconds_behind_server: AtomicI64::new(0),
            listed: AtomicUsize::new(0),
            get_forbidden: Memo::default(),
            warned: Memo::default(),
        })
    }

    /// The time by the server's clock: a laptop that runs fast must not make a live Lease look expired.
    pub fn now(&self) -> Timestamp {
        let now = Timestamp::now();
        now.checked_add(SignedDuration::from_secs(self.seconds_behind_server.load(Relaxed))).unwrap_or(now)
    }

    /// How many objects the lists have returned so far.
    pub fn listed(&self) -> usize {
        self.listed.load(Relaxed)
    }

    /// Whether several attempts in a row, and nothing else, have met a server that is gone or overwhelmed.
    pub fn seems_down(&self) -> bool {
        self.silences.load(Relaxed) >= 3
    }

    pub(super) fn error(&self, call: &Call, cause: Cause) -> ApiError {
        ApiError::new(call, self.session.route(), cause)
    }

    pub(super) async fn fetch<T: DeserializeOwned + Send + 'static>(&self, call: &Call) -> Result<T, ApiError> {
        self.retrying(call, |attempt| async move { attempt.fetch(call).await }).await
    }

    /// Runs `work`, whose purpose is `call`, from its start each time. All waiting, for the pacer
    /// or for a login, comes before an attempt, so its requests follow each other closely.
    pub(super) async fn retrying<'a, T, F>(
        &'a self,
        call: &Call,
        work: impl Fn(Attempt<'a>) -> F,
    ) -> Result<T, ApiError>
    where
        F: Future<Output = Result<T, ApiError>>,
    {
        let mut first_failure = None;
        let mut renewed = false;
        loop {
            self.pacer.turn().await;
            let login = self.session.login().await.map_err(|why| self.error(call, Cause::Login(format!("{why:#}"))))?;
            let error = match work(Attempt { api: self, login: login.clone() }).await {
                Ok(value) => {
                    self.pacer.speed_up().await;
                    return Ok(value);
                }
                Err(error) => error,
            };
            if error.is(StatusCode::UNAUTHORIZED) && !renewed && self.session.reject(&login).await {
                renewed = true;
                continue;
            }
            if error.is_transient() || matches!(error.cause, Cause::TimedOut(_)) {
                self.silences.fetch_add(1, Relaxed);
            }
            // A one-shot command hurries through lasting failures; `watch` would meet them again and again.
            let repeats = self.patience == Patience::FailFast && (call.verb == "delete" || !error.is_denial());
            if error.is_transient() || repeats {
                self.pacer.slow_down(error.retry_after()).await;
            }
            let waited = first_failure.get_or_insert_with(Instant::now).elapsed();
            let in_time = waited + error.retry_after().unwrap_or_default() < RETRY_FOR;
            // A server that has never answered is more likely a wrong address than a restart.
            if !(self.patience == Patience::Retry && error.is_transient() && in_time && self.has_answered.load(Relaxed))
            {
                return Err(error);
            }
            let level = if self.has_retried.swap(true, Relaxed) { Level::Debug } else { Level::Warn };
            log::log!(level, "{error} (retrying)");
        }
    }

    fn note(&self, headers: &HeaderMap) {
        self.has_answered.store(true, Relaxed);
        if let Some(date) = headers.get(header::DATE).and_then(|date| http_date(date.to_str().ok()?)) {
            // The header has whole seconds and has travelled, so a small difference means nothing.
            let behind = date.duration_since(Timestamp::now()).as_secs();
            self.seconds_behind_server.store(if behind.abs() > 2 { behind } else { 0 }, Relaxed);
        }
        for warning in headers.get_all(header::WARNING).iter().filter_map(|value| value.to_str().ok()) {
            let text = warning.strip_prefix("299 - \"").and_then(|text| text.strip_suffix('"')).unwrap_or(warning);
            if self.warned.edit(|seen| seen.len() < MOST_WARNINGS && seen.insert(text.into())) {
                log::warn!("{}", text.replace("\\\"", "\""));
            }
        }
    }
}

/// One try at a piece of work, under one login.
pub(super) struct Attempt<'a> {
    pub api: &'a Api,
    login: Arc<Login>,
}

impl Attempt<'_> {
    pub async fn fetch<T: DeserializeOwned + Send + 'static>(&self, call: &Call) -> Result<T, ApiError> {
        self.within(self.api.session.request_timeout, call, async { read_json(self.send(call).await?).await }).await
    }

    pub async fn within<T>(
        &self,
        limit: Duration,
        call: &Call,
        work: impl Future<Output = Result<T, Cause>>,
    ) -> Result<T, ApiError> {
        let Ok(result) = timeout(limit, work).await else {
            // Where one connection went silent, the idle ones beside it have too.
            self.api.session.reconnect(&self.login).await;
            return Err(self.api.error(call, Cause::TimedOut(limit)));
        };
        result.map_err(|cause| self.api.error(call, cause))
    }

    pub async fn send(&self, call: &Call) -> Result<Body, Cause> {
        let started = Instant::now();
        let request = call.request().map_err(|error| Cause::BadReply(error.to_string()))?;
        let response = self.login.client.send(request).await.map_err(|error| match error {
            kube::Error::Auth(error) => Cause::Login(format!("cannot log in: {error}")),
            error => Cause::disconnected(&error),
        })?;
        let (server, code, took) = (&self.api.session.server, response.status(), started.elapsed().as_millis());
        log::trace!("{} {server}{} {code} in {took} ms", call.method, call.uri);
        self.api.note(response.headers());
        if !code.is_server_error() && code != StatusCode::TOO_MANY_REQUESTS {
            self.api.silences.store(0, Relaxed);
        }
        if code.is_success() { Ok(response.into_body()) } else { Err(refusal(response).await) }
    }
}

async fn refusal(response: Response<Body>) -> Cause {
    let code = response.status();
    let retry_after = response.headers().get(header::RETRY_AFTER).and_then(|value| {
        let value = value.to_str().ok()?;
        let until = || Duration::try_from(http_date(value)?.duration_since(Timestamp::now())).ok();
        Some(value.parse().ok().map(Duration::from_secs).or_else(until)?.min(LONGEST_RETRY_AFTER))
    });
    let status = read_json::<Box<Status>>(response.into_body()).await.ok().filter(|status| status.is_failure());
    Cause::Refused { code, status, retry_after }
}

fn http_date(text: &str) -> Option<Timestamp> {
    rfc2822::DateTimeParser::new().parse_timestamp(text).ok()
}

/// A few strings that concurrent calls remember together.
#[derive(Default)]
pub(super) struct Memo(Mutex<HashSet<String>>);

impl Memo {
    pub fn edit<T>(&self, edit: impl FnOnce(&mut HashSet<String>) -> T) -> T {
        edit(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
