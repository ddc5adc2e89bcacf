//! Lets a request out only while a condition holds, judged at the last moment that the connection allows.
//!
//! HTTP/1.1 writes a request as soon as a connection takes it, so it is judged then. HTTP/2 can queue it for a free
//! stream, so it is judged again when its body is asked for. Without its body the stream is reset, and has no effect.

use std::{
    future::poll_fn,
    pin::{Pin, pin},
    sync::Arc,
    task::{Context, Poll},
};

use bytes::Bytes;
use http::Request;
use hyper::body::{Frame, SizeHint};
use hyper_util::client::legacy::connect::capture_connection;
use kube::client::Body;
use parking_lot::Mutex;
use tower::BoxError;

#[derive(Clone)]
pub struct Gate(Arc<Shared>);

struct Shared {
    condition: Box<dyn Fn() -> bool + Send + Sync>,
    /// Whether the request went out. It is decided once.
    has_passed: Mutex<Option<bool>>,
}

impl Gate {
    pub fn new(condition: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Gate(Arc::new(Shared { condition: Box::new(condition), has_passed: Mutex::new(None) }))
    }

    /// `None` if the request was held back.
    pub async fn send<F: Future>(
        self,
        mut request: Request<Body>,
        send: impl FnOnce(Request<Body>) -> F,
    ) -> Option<F::Output> {
        request.extensions_mut().insert(self.clone());
        let connection = capture_connection(&mut request);
        let is_written = || connection.connection_metadata().as_ref().is_some_and(|taken| !taken.is_negotiated_h2());
        let mut sending = pin!(send(request));
        // hyper hands the request to a connection within one of these polls, so nothing comes between the test and that.
        poll_fn(|context| {
            if is_written() || self.is_open() { sending.as_mut().poll(context).map(Some) } else { Poll::Ready(None) }
        })
        .await
    }

    fn is_open(&self) -> bool {
        let mut has_passed = self.0.has_passed.lock();
        *has_passed = has_passed.or_else(|| (!(self.0.condition)()).then_some(false));
        *has_passed != Some(false)
    }

    fn pass(&self) -> bool {
        *self.0.has_passed.lock().get_or_insert_with(&self.0.condition)
    }
}

pub struct Gated {
    body: Body,
    gate: Option<Gate>,
}

impl Gated {
    pub fn new(body: Body, gate: Option<Gate>) -> Self {
        Gated { body, gate }
    }
}

impl hyper::body::Body for Gated {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        if self.gate.as_ref().is_some_and(|gate| !gate.pass()) {
            return Poll::Ready(Some(Err("held back".into())));
        }
        Pin::new(&mut self.body).poll_frame(context).map_err(Into::into)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
