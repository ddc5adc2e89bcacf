//! Sends one request under a deadline.

use std::{marker::PhantomData, time::Duration};

use http::{Response, header};
use jiff::Timestamp;
use kube::{client::Body, core::Status};
use serde::de::DeserializeOwned;
use tokio::time::{Instant, timeout};

use super::{
    call::{Call, Verb},
    decode::{Decoder, read_json},
    error::{ApiError, Cause},
    server_state::{ServerState, http_date},
};
use crate::connect::{Login, Session};

const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(300);

/// One try at a piece of work, under one login.
pub struct Attempt<'a> {
    pub(super) session: &'a Session,
    pub(super) server: &'a ServerState,
    pub(super) login: Login,
}

impl Attempt<'_> {
    pub fn error(&self, call: &Call, cause: Cause) -> ApiError {
        ApiError::new(call, self.session.route(), cause)
    }

    pub async fn fetch<T: DeserializeOwned + Send + 'static>(&self, call: &Call) -> Result<T, ApiError> {
        Ok(self.fetch_with(call, PhantomData).await?.0)
    }

    /// Returns `None` only if the API server itself says that no object is called `name`.
    pub async fn fetch_if_there<T: DeserializeOwned + Send + 'static>(
        &self,
        call: &Call,
        name: &str,
    ) -> Result<Option<T>, ApiError> {
        match self.fetch(call).await {
            Err(error) if error.is_absence_of(name) => Ok(None),
            result => result.map(Some),
        }
    }

    /// Returns the decoded reply, and how many bytes it had.
    pub async fn fetch_with<T: Send + 'static>(
        &self,
        call: &Call,
        decoder: impl Decoder<T>,
    ) -> Result<(T, usize), ApiError> {
        self.in_time(call, async { read_json(self.send(call).await?, call.verb, decoder).await }).await
    }

    /// Returns the body of a success, unread.
    pub async fn open(&self, call: &Call) -> Result<Body, ApiError> {
        self.in_time(call, self.send(call)).await
    }

    async fn in_time<T>(&self, call: &Call, work: impl Future<Output = Result<T, Cause>>) -> Result<T, ApiError> {
        self.within(self.session.request_timeout, call, work).await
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
            self.session.reconnect(&self.login).await;
        }
        result.map_err(|cause| self.error(call, cause))
    }

    async fn send(&self, call: &Call) -> Result<Body, Cause> {
        let request = call.request().map_err(Cause::BadRequest)?;
        let started = Instant::now();
        let method = request.method().clone();
        let uri = request.uri().clone();
        let response = self.login.send(request).await.map_err(|error| match error {
            kube::Error::Auth(error) => Cause::Login(format!("cannot log in: {error}")),
            error => Cause::unanswered(&error),
        })?;
        let server = &self.session.server;
        let code = response.status();
        let took = started.elapsed().as_millis();
        log::trace!("{method} {server}{uri} {code} in {took} ms ({:?})", response.version());
        self.server.note(&response);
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
    let status = read_json(response.into_body(), Verb::Get, PhantomData::<Box<Status>>).await;
    Cause::Refused {
        code,
        status: status.ok().map(|(status, _)| status).filter(|status| status.is_failure()),
        retry_after,
    }
}
