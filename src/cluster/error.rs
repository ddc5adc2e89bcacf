//! A failed call, in words that an operator can act on.

use std::{error::Error, fmt, iter, time::Duration};

use http::StatusCode;
use kube::core::Status;
use openssl::error::ErrorStack;

use super::call::{Call, Collection};

#[derive(Debug)]
pub struct ApiError {
    pub verb: &'static str,
    resource: String,
    server: String,
    has_selector: bool,
    pub(super) cause: Cause,
}

#[derive(Debug)]
pub(super) enum Cause {
    /// `status` is `None` when the body was no Status. Such a body is never shown: it may echo our headers.
    Refused {
        code: StatusCode,
        status: Option<Box<Status>>,
        retry_after: Option<Duration>,
    },
    Disconnected(String),
    TimedOut(Duration),
    BadReply(String),
    Login(String),
}

impl ApiError {
    pub(super) fn new(call: &Call, server: String, cause: Cause) -> Self {
        let has_selector = call.uri.contains("labelSelector=");
        ApiError { verb: call.verb, resource: call.resource.clone(), server, has_selector, cause }
    }

    pub(super) fn code(&self) -> Option<StatusCode> {
        match self.cause {
            Cause::Refused { code, .. } => Some(code),
            _ => None,
        }
    }

    pub(super) fn is(&self, code: StatusCode) -> bool {
        self.code() == Some(code)
    }

    pub fn is_bad_selector(&self) -> bool {
        self.has_selector && matches!(self.cause, Cause::Refused { code: StatusCode::BAD_REQUEST, status: Some(_), .. })
    }

    pub fn is_denial(&self) -> bool {
        self.is(StatusCode::UNAUTHORIZED) || self.is(StatusCode::FORBIDDEN)
    }

    /// Whether the API server itself said that this very object does not exist.
    /// A gateway, a wrong URL prefix and a missing CRD answer 404 too.
    pub(super) fn is_absence_of(&self, collection: Collection<'_>, name: &str) -> bool {
        let Cause::Refused { code: StatusCode::NOT_FOUND, status: Some(status), .. } = &self.cause else {
            return false;
        };
        status.details.as_ref().is_some_and(|details| details.kind == collection.plural && details.name == name)
    }

    pub(super) fn retry_after(&self) -> Option<Duration> {
        match self.cause {
            Cause::Refused { retry_after, .. } => retry_after,
            _ => None,
        }
    }

    /// Whether the server is busy or restarting, so that the same call may soon succeed.
    pub(super) fn is_transient(&self) -> bool {
        match self.cause {
            Cause::Refused { code, retry_after, .. } => {
                matches!(code.as_u16(), 429 | 502..=504) || (code.is_server_error() && retry_after.is_some())
            }
            Cause::Disconnected(_) => true,
            _ => false,
        }
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ApiError { verb, resource, server, cause, .. } = self;
        match *verb {
            "discover" => write!(f, "cannot read the API index {resource}: ")?,
            _ => write!(f, "cannot {verb} {resource}: ")?,
        }
        match cause {
            Cause::Refused { code, status, .. } => {
                write!(f, "{server} answered {code}")?;
                if let Some(status) = status.as_ref().filter(|s| Some(&*s.message) != code.canonical_reason()) {
                    write!(f, ": {}", status.message)?;
                }
                match *code {
                    StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN if server.starts_with("http:") => {
                        write!(f, "; like kubectl, nrt-gc sends credentials only to an https:// server")
                    }
                    StatusCode::UNAUTHORIZED => write!(f, "; log in again, or check the kubeconfig's user"),
                    StatusCode::FORBIDDEN if *verb == "discover" => write!(f, "; check that you are logged in"),
                    StatusCode::FORBIDDEN => write!(f, "; this needs the \"{verb}\" permission on {resource}"),
                    _ if self.is_bad_selector() => write!(f, "; check --selector"),
                    StatusCode::NOT_FOUND => write!(f, "; check the server's URL and any gateway in front of it"),
                    _ => Ok(()),
                }
            }
            Cause::Disconnected(why) => {
                write!(f, "the connection to {server} failed: {why}; check the context, the network and the server")
            }
            Cause::TimedOut(limit) => {
                write!(f, "timed out after {}s waiting for {server}", limit.as_secs_f32())?;
                match *verb {
                    "watch" => Ok(()),
                    "list" => write!(f, "; try a longer --request-timeout or a smaller --chunk-size"),
                    _ => write!(f, "; try a longer --request-timeout"),
                }
            }
            Cause::BadReply(why) => write!(f, "bad reply from {server}: {why}"),
            Cause::Login(why) => write!(f, "{why}"),
        }
    }
}

impl Error for ApiError {}

impl Cause {
    /// The outer errors only say "client error (Connect)"; the innermost says why.
    pub fn disconnected(error: &(dyn Error + 'static)) -> Self {
        let chain = || iter::successors(Some(error), |&error| error.source());
        let Some(tls) = chain().find_map(|error| error.downcast_ref::<ErrorStack>()) else {
            return Cause::Disconnected(chain().last().unwrap_or(error).to_string());
        };
        let reason = tls.errors().iter().find_map(|error| error.reason()).unwrap_or("handshake failed");
        // What was wrong with a certificate is appended to OpenSSL's own text by the error above it.
        let stack = tls.to_string();
        let detail = chain().find_map(|error| Some(error.to_string().split_once(&stack)?.1.to_owned()));
        Cause::Disconnected(format!("TLS: {reason}{}", detail.unwrap_or_default()))
    }
}
