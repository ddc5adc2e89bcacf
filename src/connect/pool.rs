//! The connections to one server: a single one where it speaks HTTP/2, and otherwise one for each request in flight.

use std::{sync::Arc, time::Duration};

use futures::{FutureExt, future::BoxFuture};
use http::{Request, Response, Uri};
use hyper::{
    body::Incoming,
    rt::{Read, Write},
};
use hyper_util::{
    client::legacy::{Client, connect::Connection},
    rt::{TokioExecutor, TokioTimer},
};
use kube::client::Body;
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use tower::{BoxError, Service, ServiceExt, service_fn, util::BoxCloneSyncService};

use super::gate::{Gate, Gated};

/// A connection that has been silent for this long is pinged, and given up if it stays so for as long again.
const PING_AFTER: Duration = Duration::from_secs(10);

pub trait Stream: Read + Write + Connection + Unpin + Send + 'static {}

impl<T: Read + Write + Connection + Unpin + Send + 'static> Stream for T {}

type Pool<S> = Client<BoxCloneSyncService<Uri, S, BoxError>, Gated>;

type Replying = BoxFuture<'static, Result<Response<Incoming>, BoxError>>;

pub fn over<Dialer>(
    dialer: Dialer,
) -> impl Service<Request<Body>, Response = Response<Incoming>, Error = BoxError, Future = Replying> + Clone
where
    Dialer: Service<Uri, Response: Stream, Future: Send, Error = BoxError> + Clone + Send + Sync + 'static,
{
    let pool = Arc::new(OnceCell::new());
    service_fn(move |request: Request<Body>| {
        let pool = pool.clone();
        let dialer = dialer.clone();
        let url = request.uri().clone();
        let gate = request.extensions().get::<Gate>().cloned();
        let request = request.map(|body| Gated::new(body, gate));
        async move { Ok(pool.get_or_try_init(|| open(dialer, url)).await?.request(request).await?) }.boxed()
    })
}

/// Dials first, because hyper shares a connection among the first requests only if it knows that it will be HTTP/2.
async fn open<S: Stream, Dialer>(dialer: Dialer, url: Uri) -> Result<Pool<S>, BoxError>
where
    Dialer: Service<Uri, Response = S, Future: Send, Error = BoxError> + Clone + Send + Sync + 'static,
{
    let first = dialer.clone().oneshot(url).await?;
    let is_http2 = first.connected().is_negotiated_h2();
    let first = Arc::new(Mutex::new(Some(first)));
    let dialer = service_fn(move |url: Uri| {
        let first = first.lock().take();
        let dialer = dialer.clone();
        async move {
            let stream = match first {
                Some(first) => first,
                None => dialer.oneshot(url).await?,
            };
            let is_alike = stream.connected().is_negotiated_h2() == is_http2;
            if is_alike { Ok(stream) } else { Err(BoxError::from("the server now speaks another version of HTTP")) }
        }
    });
    Ok(Client::builder(TokioExecutor::new())
        .timer(TokioTimer::new())
        .pool_timer(TokioTimer::new())
        .retry_canceled_requests(false)
        .http2_only(is_http2)
        .http2_keep_alive_interval(PING_AFTER)
        .http2_keep_alive_timeout(PING_AFTER)
        .http2_keep_alive_while_idle(true)
        .build(BoxCloneSyncService::new(dialer)))
}
