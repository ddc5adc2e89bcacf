//! Sends one request under a deadline, and notes what the server's headers say.

use std::{
    collections::HashSet,
    marker::PhantomData,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicI64, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use http::{Request, Response, StatusCode, header};
use jiff::{SignedDuration, Timestamp, fmt::rfc2822};
use kube::{client::Body, core::Status};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, timeout};

use super::{
    call::{Call, Verb},
    decode::{Decoder, read_json},
    error::{ApiError, Cause},
};
use crate::connect::{Gate, Latency, Login, Session};

const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(300);
const MOST_WARNINGS: usize = 20;

/// A session, and what its replies have shown of the server.
pub struct Link {
    pub session: Arc<Session>,
    pub has_answered: AtomicBool,
    /// Attempts that got no real answer since any request last did.
    pub silences: AtomicUsize,
    seconds_behind_server: AtomicI64,
    /// The quickest answer so far.
    pub round_trip: Mutex<Option<Duration>>,
    warnings: Mutex<HashSet<String>>,
}

impl Link {
    pub fn new(session: Arc<Session>) -> Self {
        Link {
            session,
            has_answered: false.into(),
            silences: 0.into(),
            seconds_behind_server: 0.into(),
            round_trip: Mutex::default(),
            warnings: Mutex::default(),
        }
    }

    pub fn now(&self) -> Timestamp {
        let now = Timestamp::now();
        now.checked_add(SignedDuration::from_secs(self.seconds_behind_server.load(Relaxed))).unwrap_or(now)
    }

    pub fn error(&self, call: &Call, cause: Cause) -> ApiError {
        ApiError::new(call, self.session.route(), cause)
    }

    fn note(&self, response: &Response<Body>) {
        let (code, headers) = (response.status(), response.headers());
        let mut round_trip = self.round_trip.lock();
        *round_trip = round_trip.iter().chain(response.extensions().get().map(|Latency(took)| took)).min().copied();
        drop(round_trip);
        self.has_answered.store(true, Relaxed);
        if !code.is_server_error() && code != StatusCode::TOO_MANY_REQUESTS {
            self.silences.store(0, Relaxed);
        }
        if let Some(date) = headers.get(header::DATE).and_then(|date| http_date(date.to_str().ok()?)) {
            // The header has whole seconds and has travelled, so a small difference means nothing.
            let behind = date.duration_since(Timestamp::now()).as_secs();
            self.seconds_behind_server.store(if behind.abs() > 2 { behind } else { 0 }, Relaxed);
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
        seen.len() < MOST_WARNINGS && seen.insert(text.into())
    }
}

/// One try at a piece of work, under one login.
pub struct Attempt<'a> {
    pub(super) link: &'a Link,
    pub(super) login: Arc<Login>,
}

impl Attempt<'_> {
    pub fn error(&self, call: &Call, cause: Cause) -> ApiError {
        self.link.error(call, cause)
    }

    pub async fn fetch<T: DeserializeOwned + Send + 'static>(&self, call: &Call) -> Result<T, ApiError> {
        Ok(self.fetch_with(call, PhantomData).await?.0)
    }

    /// Also returns how many bytes the reply had.
    pub async fn fetch_with<T: Send + 'static>(
        &self,
        call: &Call,
        decoder: impl Decoder<T>,
    ) -> Result<(T, usize), ApiError> {
        self.in_time(call, async { read_json(self.send(request(call)?).await?, call.verb, decoder).await }).await
    }

    /// `None` if the gate held it back.
    pub async fn fetch_if<T: DeserializeOwned + Send + 'static>(
        &self,
        call: &Call,
        gate: Gate,
    ) -> Result<Option<T>, ApiError> {
        self.in_time(call, async {
            let Some(body) = gate.send(request(call)?, |request| self.send(request)).await else { return Ok(None) };
            Ok(Some(read_json(body?, call.verb, PhantomData).await?.0))
        })
        .await
    }

    /// Returns the body of a success, unread.
    pub async fn open(&self, call: &Call) -> Result<Body, ApiError> {
        self.in_time(call, async { self.send(request(call)?).await }).await
    }

    async fn in_time<T>(&self, call: &Call, work: impl Future<Output = Result<T, Cause>>) -> Result<T, ApiError> {
        self.within(self.link.session.request_timeout, call, work).await
    }

    pub async fn within<T>(
        &self,
        limit: Duration,
        call: &Call,
        work: impl Future<Output = Result<T, Cause>>,
    ) -> Result<T, ApiError> {
        let result = timeout(limit, work).await.unwrap_or(Err(Cause::TimedOut(limit)));
        // Where one connection went silent, the idle ones beside it have too, and the next may reach another server.
        if matches!(result, Err(Cause::TimedOut(_) | Cause::Disconnected(_))) {
            self.link.session.reconnect(&self.login).await;
        }
        result.map_err(|cause| self.error(call, cause))
    }

    async fn send(&self, request: Request<Body>) -> Result<Body, Cause> {
        let (started, method, uri) = (Instant::now(), request.method().clone(), request.uri().clone());
        let response = self.login.client.send(request).await.map_err(|error| match error {
            kube::Error::Auth(error) => Cause::Login(format!("cannot log in: {error}")),
            error => Cause::unanswered(&error),
        })?;
        let (server, code, took) = (&self.link.session.server, response.status(), started.elapsed().as_millis());
        log::trace!("{method} {server}{uri} {code} in {took} ms ({:?})", response.version());
        self.link.note(&response);
        if code.is_success() { Ok(response.into_body()) } else { Err(refusal(response).await) }
    }
}

fn request(call: &Call) -> Result<Request<Body>, Cause> {
    call.request().map_err(Cause::BadRequest)
}

async fn refusal(response: Response<Body>) -> Cause {
    let code = response.status();
    let retry_after = response.headers().get(header::RETRY_AFTER).and_then(|value| {
        let value = value.to_str().ok()?;
        let until = || Duration::try_from(http_date(value)?.duration_since(Timestamp::now())).ok();
        Some(value.parse().ok().map(Duration::from_secs).or_else(until)?.min(LONGEST_RETRY_AFTER))
    });
    let status = read_json(response.into_body(), Verb::Get, PhantomData::<Box<Status>>).await;
    Cause::Refused {
        code,
        status: status.ok().map(|(status, _)| status).filter(|status| status.is_failure()),
        retry_after,
    }
}

fn http_date(text: &str) -> Option<Timestamp> {
    rfc2822::DateTimeParser::new().parse_timestamp(text).ok()
}
