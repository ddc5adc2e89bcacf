//! A failed call, in words that an operator can act on.

use std::{error::Error, fmt, iter, time::Duration};

use http::StatusCode;
use kube::core::Status;
use openssl::{error::ErrorStack, x509::X509VerifyResult};

use super::call::{Call, Verb};

#[derive(Clone, Debug)]
pub struct ApiError {
    pub verb: Verb,
    resource: String,
    server: String,
    has_selector: bool,
    pub cause: Cause,
}

#[derive(Clone, Debug)]
pub enum Cause {
    /// `status` is `None` when the body was no Status. Such a body is never shown: it may echo our headers.
    Refused {
        code: StatusCode,
        status: Option<Box<Status>>,
        retry_after: Option<Duration>,
    },
    Disconnected(String),
    /// The connection was closing, as after a GOAWAY, and the server certainly did not act on it.
    NotTaken,
    TimedOut(Duration),
    BadReply(String),
    Login(String),
    /// The request could not be built, and was never sent.
    BadRequest(String),
    /// The request was never sent, because others like it keep failing.
    GivenUp,
    /// The request was kept from leaving, by its gate or because it would not have passed that.
    HeldBack,
    /// The request was never sent, because the answer that it rests on took too long to come.
    TooLate,
    /// The server answered, but not well enough to act on.
    InDoubt(String),
    /// Even a visible Node cannot be got, and the role does not explain that, so no delete can pass its check.
    NodesRefused(String),
}

impl ApiError {
    pub fn new(call: &Call, server: String, cause: Cause) -> Self {
        ApiError { verb: call.verb, resource: call.resource.clone(), server, has_selector: call.has_selector(), cause }
    }

    pub fn resource(&self) -> &str {
        &self.resource
    }

    pub fn code(&self) -> Option<StatusCode> {
        match self.cause {
            Cause::Refused { code, .. } => Some(code),
            _ => None,
        }
    }

    pub fn is(&self, code: StatusCode) -> bool {
        self.code() == Some(code)
    }

    /// Whether the API server itself answered `code`, and neither a gateway nor an admission policy did.
    pub fn is_servers(&self, code: StatusCode) -> bool {
        self.is(code) && self.status().is_some() && !self.is_from_admission()
    }

    pub fn is_bad_selector(&self) -> bool {
        self.has_selector && self.is_servers(StatusCode::BAD_REQUEST)
    }

    pub fn is_bad_field_selector(&self) -> bool {
        self.is(StatusCode::BAD_REQUEST) && self.status().is_some_and(|status| status.message.contains("field"))
    }

    /// Whether the user lacks a permission, by the words that the API server uses for that.
    pub fn is_lack_of_permission(&self) -> bool {
        let words = format!("cannot {} resource", self.verb);
        self.is_servers(StatusCode::FORBIDDEN) && self.status().is_some_and(|status| status.message.contains(&words))
    }

    /// Whether a gateway cannot handle the shape that was asked for. Another 500 is no reason to ask for more bytes.
    pub fn is_refusal_of_shape(&self) -> bool {
        let names_a_shape = |status: &Status| {
            ["table", "partialobjectmetadata", "'kind'"].iter().any(|word| {
                status.message.to_lowercase().split([' ', '.', '"', ',', ':']).any(|said| said.starts_with(word))
            })
        };
        match self.code().map(|code| code.as_u16()) {
            Some(400) => {
                self.status().is_some_and(names_a_shape) || !(self.is_bad_selector() || self.is_bad_field_selector())
            }
            Some(406 | 415 | 501) => true,
            Some(403 | 422 | 500) => {
                self.status().map_or(self.is(StatusCode::INTERNAL_SERVER_ERROR), names_a_shape)
                    && !self.is_lack_of_permission()
            }
            _ => false,
        }
    }

    pub fn is_denial(&self) -> bool {
        self.is(StatusCode::UNAUTHORIZED) || self.is(StatusCode::FORBIDDEN)
    }

    /// Whether the API server itself said that this very object does not exist. A gateway, a wrong URL prefix and a
    /// missing CRD answer 404 too, and a tenant's proxy imitates all but the message for what it hides.
    pub fn is_absence_of(&self, name: &str) -> bool {
        let plural = self.resource.split('.').next();
        self.status().filter(|_| self.is(StatusCode::NOT_FOUND)).is_some_and(|status| {
            status.message == format!("{} \"{name}\" not found", self.resource)
                && status.details.as_ref().is_some_and(|about| Some(&*about.kind) == plural && about.name == name)
        })
    }

    /// Whether the server certainly did not act. After any other error a write may still have happened.
    pub fn was_turned_away(&self) -> bool {
        self.code().is_some_and(|code| code.is_client_error())
            || matches!(self.cause, Cause::NotTaken | Cause::Login(_) | Cause::BadRequest(_))
    }

    pub fn retry_after(&self) -> Option<Duration> {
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
            Cause::Disconnected(_) | Cause::NotTaken => true,
            _ => false,
        }
    }

    /// Whether the fault is the server's, so that more calls would only add to it.
    pub fn is_strain(&self) -> bool {
        self.is_transient()
            || matches!(self.cause, Cause::TimedOut(_))
            || self.code().is_some_and(|code| code.is_server_error())
    }

    pub fn status(&self) -> Option<&Status> {
        match &self.cause {
            Cause::Refused { status, .. } => status.as_deref(),
            _ => None,
        }
    }

    /// Whether a webhook or a policy refused. They can use any code, so only the message tells.
    fn is_from_admission(&self) -> bool {
        self.status().is_some_and(|status| {
            ["denied the request", "denied request"].iter().any(|words| status.message.contains(words))
        })
    }

    fn write_remedy(&self, code: StatusCode, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ApiError { verb, resource, server, .. } = self;
        match code {
            _ if self.is_from_admission() => Ok(()),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN if server.starts_with("http:") => {
                write!(f, "; like kubectl, nrt-gc sends credentials only to an https:// server")
            }
            StatusCode::UNAUTHORIZED => write!(f, "; log in again, or check the kubeconfig's user"),
            StatusCode::FORBIDDEN if *verb == Verb::Discover => write!(f, "; check that you are logged in"),
            StatusCode::FORBIDDEN if self.is_lack_of_permission() => {
                write!(f, "; this needs the \"{verb}\" permission on {resource}")
            }
            StatusCode::NOT_FOUND if matches!(verb, Verb::Get | Verb::Delete) => {
                write!(f, "; that is not the API server's own \"not found\", so check any gateway or proxy before it")
            }
            StatusCode::NOT_FOUND => write!(f, "; check the server's URL and any gateway in front of it"),
            _ if self.is_bad_selector() => write!(f, "; check the label selector that you gave"),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ApiError { verb, resource, server, cause, .. } = self;
        match verb {
            Verb::Discover => write!(f, "cannot read the API index {resource}: ")?,
            _ => write!(f, "cannot {verb} {resource}: ")?,
        }
        match cause {
            Cause::Refused { code, status, .. } => {
                write!(f, "{server} answered {code}")?;
                if let Some(status) = status.as_ref().filter(|s| Some(&*s.message) != code.canonical_reason()) {
                    write!(f, ": {}", status.message)?;
                }
                self.write_remedy(*code, f)
            }
            Cause::Disconnected(why) => {
                write!(f, "the connection to {server} failed: {why}; check the context, the network and the server")
            }
            Cause::NotTaken => write!(f, "{server} keeps closing its connections; check the server and any gateway"),
            Cause::TimedOut(limit) => {
                write!(f, "timed out after {}s waiting for {server}", limit.as_secs_f32())?;
                match verb {
                    Verb::Watch => Ok(()),
                    Verb::List => write!(f, "; try a longer --request-timeout or a smaller --chunk-size"),
                    _ => write!(f, "; try a longer --request-timeout"),
                }
            }
            Cause::GivenUp => write!(f, "not attempted, because the requests before it kept failing; try again later"),
            Cause::HeldBack | Cause::TooLate => {
                write!(f, "the server's answers come too late to act on; try again when it is less busy")
            }
            Cause::BadReply(why) => write!(f, "bad reply from {server}: {why}"),
            Cause::Login(why) | Cause::BadRequest(why) | Cause::InDoubt(why) | Cause::NodesRefused(why) => {
                write!(f, "{why}")
            }
        }
    }
}

impl Error for ApiError {}

impl Cause {
    /// The cause for a request whose reply never began.
    pub(super) fn unanswered(error: &(dyn Error + 'static)) -> Self {
        let is_not_taken = |error: &(dyn Error + 'static)| {
            let by_http2 = |error: &h2::Error| match error.reason() {
                Some(h2::Reason::NO_ERROR) => error.is_go_away() && error.is_remote(),
                reason => reason == Some(h2::Reason::REFUSED_STREAM),
            };
            error.downcast_ref().is_some_and(by_http2) || error.downcast_ref().is_some_and(hyper::Error::is_canceled)
        };
        if iter::successors(Some(error), |&error| error.source()).any(is_not_taken) {
            Cause::NotTaken
        } else {
            Cause::disconnected(error)
        }
    }

    /// The cause for a failed connection. The outer errors only say "client error", and the innermost says why.
    pub fn disconnected(error: &(dyn Error + 'static)) -> Self {
        let chain = || iter::successors(Some(error), |&error| error.source());
        let Some(tls) = chain().find_map(|error| error.downcast_ref::<ErrorStack>()) else {
            return Cause::Disconnected(chain().last().unwrap_or(error).to_string());
        };
        let reason = tls.errors().iter().find_map(|error| error.reason()).unwrap_or("handshake failed");
        // What was wrong with a certificate is appended to OpenSSL's own text by the error above it.
        let stack = tls.to_string();
        let detail = chain().find_map(|error| Some(error.to_string().split_once(&stack)?.1.to_owned()));
        let detail = detail
            .unwrap_or_default()
            .replace(X509VerifyResult::APPLICATION_VERIFICATION.error_string(), "it is not meant for a server");
        Cause::Disconnected(format!("TLS: {reason}{detail}"))
    }
}
