//! Lets a request out only while a condition holds, judged at the last moment that the connection allows.
//!
//! A request can wait for a connection, and under HTTP/2 for a free stream, long after hyper has taken it and the start
//! of its body. hyper asks for more of a body only once the start is on its way, so the gate holds back the last byte.
//! A request that lacks the end of its body has no effect.

use std::{
    future::pending,
    pin::Pin,
    sync::{Arc, OnceLock},
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use hyper::body::{Frame, SizeHint};
use kube::client::Body;

#[derive(Clone)]
pub struct Gate {
    condition: Arc<dyn Fn() -> bool + Send + Sync>,
    /// Whether the request has left. This is decided once, by the connection or by [`close`](Self::close).
    has_passed: Arc<OnceLock<bool>>,
}

impl Gate {
    pub fn new(condition: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Gate { condition: Arc::new(condition), has_passed: Arc::default() }
    }

    /// Ends if the condition is false already, or if the request has not left by `deadline`. The sender must then drop
    /// the request, which would otherwise wait for ever.
    pub async fn held_back(&self, deadline: impl Future) {
        if (self.condition)() {
            deadline.await;
        }
        if !self.close() {
            pending().await
        }
    }

    /// Keeps the request from ever leaving, and returns `true`, unless it has left already.
    pub fn close(&self) -> bool {
        !self.has_passed.get_or_init(|| false)
    }
}

/// A request's body, whose last byte waits for the gate if there is one.
pub struct Gated {
    body: Body,
    gate: Option<Gate>,
    last_byte: Option<Bytes>,
}

impl Gated {
    pub fn new(body: Body, gate: Option<Gate>) -> Self {
        Gated { body, gate, last_byte: None }
    }
}

impl hyper::body::Body for Gated {
    type Data = Bytes;
    type Error = kube::Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<kube::Result<Frame<Bytes>>>> {
        if let (Some(gate), Some(_)) = (&self.gate, &self.last_byte) {
            let may_pass = *gate.has_passed.get_or_init(&*gate.condition);
            return if may_pass { Poll::Ready(self.last_byte.take().map(Frame::data).map(Ok)) } else { Poll::Pending };
        }
        let mut frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        let data = frame.as_mut().and_then(|frame| frame.as_mut().ok()?.data_mut());
        self.last_byte = data.filter(|_| self.gate.is_some()).map(|data| data.split_off(data.len().saturating_sub(1)));
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.last_byte.is_none() && self.body.is_end_stream()
    }

    /// hyper reads this before the first frame, for the `Content-Length`.
    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
