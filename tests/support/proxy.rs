//! A TLS proxy in front of the real API server, which records requests and injects faults.

use std::{
    future::pending,
    pin::Pin,
    sync::{
        Arc, Mutex, Weak,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use anyhow::{Result, bail};
use bytes::Bytes;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use http::{HeaderMap, Method, Request, Response, Version};
use http_body_util::{BodyExt, StreamBody, combinators::UnsyncBoxBody};
use hyper::{
    body::{Frame, Incoming},
    server::conn::{http1, http2},
    service::service_fn,
};
use hyper_util::rt::{TokioExecutor, TokioIo};
use openssl::ssl::{AlpnError, Ssl, SslAcceptor, SslMethod, select_next_proto};
use tokio::net::{TcpListener, TcpStream};
use tokio_openssl::SslStream;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{RUNTIME, admin::Admin, control_plane::ControlPlane, objects::Resource, pki::Identity, shell::Shell};

#[derive(Clone, Debug)]
pub struct Seen {
    pub method: Method,
    pub uri: String,
    pub version: Version,
    pub headers: HeaderMap,
    /// Alive until it is answered or the client gives it up.
    handling: Weak<()>,
}

impl Seen {
    /// As in RBAC.
    pub fn verb(&self, resource: &Resource) -> Option<&'static str> {
        let (_, name) = self.uri.split('?').next()?.split_once(&format!("/{}", resource.plural))?;
        Some(match name {
            _ if self.method == Method::DELETE => "delete",
            _ if self.method == Method::POST => "create",
            _ if self.method == Method::PUT => "update",
            _ if self.uri.contains("watch=true") => "watch",
            "" => "list",
            _ => "get",
        })
    }

    pub fn is(&self, verb: &str, resource: &Resource) -> bool {
        self.verb(resource) == Some(verb)
    }

    /// Whether it lists all the objects of a resource, and not one node's or a page of one.
    pub fn is_full_list(&self, resource: &Resource) -> bool {
        self.is("list", resource)
            && !self.uri.contains("Selector")
            && self.uri.split(['?', '&']).all(|pair| pair != "limit=1")
    }
}

#[derive(Clone)]
pub enum Action {
    Pass,
    /// As a proxy that drops the Accept header would.
    PassAsPlainJson,
    /// The server acts, and its answer is lost. To hang up over HTTP/2 is to reset the stream.
    PassThenHangUp,
    /// With one header of the answer replaced.
    PassWithHeader(&'static str, String),
    Reply(u16, String),
    /// A 429 with this `Retry-After`.
    Throttle(u32),
    /// A 200 whose body starts with the first text and repeats the second for ever.
    Endless(&'static str, String),
    /// Passed on once the token is cancelled.
    Hold(CancellationToken),
    Stall,
    HangUp,
}

impl Action {
    pub fn status(code: u16, reason: &str) -> Self {
        Action::Reply(code, status(code, reason))
    }
}

pub fn status(code: u16, reason: &str) -> String {
    serde_json::json!({ "kind": "Status", "status": "Failure", "code": code, "reason": reason, "message": reason })
        .to_string()
}

type Script = Box<dyn FnMut(&Seen) -> Action + Send>;
type Body = UnsyncBoxBody<Bytes, anyhow::Error>;

struct Shared {
    upstream: Admin,
    script: Mutex<Script>,
    seen: Mutex<Vec<Seen>>,
    connections: AtomicUsize,
    largest_reply: AtomicUsize,
    cut: Mutex<CancellationToken>,
    silenced: Mutex<CancellationToken>,
}

pub struct Proxy {
    pub port: u16,
    /// An admin's shell that goes through this proxy.
    pub shell: Shell,
    shared: Arc<Shared>,
    _accepting: AbortOnDropHandle<()>,
}

impl Proxy {
    pub fn start(plane: &ControlPlane) -> Self {
        Self::speaking(plane, Version::HTTP_2)
    }

    pub fn speaking(plane: &ControlPlane, version: Version) -> Self {
        Self::new(plane, &plane.serving, version)
    }

    pub fn serving(plane: &ControlPlane, identity: &Identity) -> Self {
        Self::new(plane, identity, Version::HTTP_2)
    }

    fn new(plane: &ControlPlane, identity: &Identity, version: Version) -> Self {
        let mut tls = SslAcceptor::mozilla_intermediate_v5(SslMethod::tls()).unwrap();
        tls.set_certificate(&identity.cert).unwrap();
        tls.set_private_key(&identity.key).unwrap();
        if version == Version::HTTP_2 {
            tls.set_alpn_select_callback(|_, offered| select_next_proto(b"\x02h2", offered).ok_or(AlpnError::NOACK));
        }
        let tls = tls.build();
        let shared = Arc::new(Shared {
            upstream: Admin::new(plane.port, &plane.authority, None),
            script: Mutex::new(Box::new(|_| Action::Pass)),
            seen: Mutex::default(),
            connections: AtomicUsize::new(0),
            largest_reply: AtomicUsize::new(0),
            cut: Mutex::default(),
            silenced: Mutex::default(),
        });
        let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let port = listener.local_addr().unwrap().port();
        let state = shared.clone();
        let accepting = RUNTIME.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let cut = state.cut.lock().unwrap().clone();
                tokio::spawn(cut.run_until_cancelled_owned(serve(
                    stream,
                    Ssl::new(tls.context()).unwrap(),
                    state.clone(),
                )));
            }
        });
        Proxy { port, shell: plane.shell_at(port, &plane.token), shared, _accepting: AbortOnDropHandle::new(accepting) }
    }

    /// `script` decides each request from now on, one at a time. It may block, and change the cluster.
    pub fn script(&self, script: impl FnMut(&Seen) -> Action + Send + 'static) {
        *self.shared.script.lock().unwrap() = Box::new(script);
    }

    /// Applies `action` to the next `times` such requests.
    pub fn on(
        &self,
        verb: &'static str,
        resource: &'static Resource,
        mut times: usize,
        mut action: impl FnMut() -> Action + Send + 'static,
    ) {
        self.script(move |seen| {
            if !seen.is(verb, resource) || times == 0 {
                return Action::Pass;
            }
            times -= 1;
            action()
        });
    }

    pub fn heal(&self) {
        self.script(|_| Action::Pass);
    }

    /// Closes every open connection.
    pub fn cut(&self) {
        std::mem::take(&mut *self.shared.cut.lock().unwrap()).cancel();
    }

    /// Every answer under way stops, with its connection left open.
    pub fn silence(&self) {
        std::mem::take(&mut *self.shared.silenced.lock().unwrap()).cancel();
    }

    pub fn connections(&self) -> usize {
        self.shared.connections.load(Relaxed)
    }

    /// In bytes, since the last call.
    pub fn largest_reply(&self) -> usize {
        self.shared.largest_reply.swap(0, Relaxed)
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.shared.seen.lock().unwrap().clone()
    }

    pub fn under_way(&self, verb: &str, resource: &Resource) -> usize {
        self.seen().iter().filter(|seen| seen.is(verb, resource) && seen.handling.strong_count() > 0).count()
    }

    pub fn count(&self, verb: &str, resource: &Resource) -> usize {
        self.shared.seen.lock().unwrap().iter().filter(|seen| seen.is(verb, resource)).count()
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.cut();
    }
}

async fn serve(stream: TcpStream, ssl: Ssl, shared: Arc<Shared>) -> Result<()> {
    shared.connections.fetch_add(1, Relaxed);
    stream.set_nodelay(true)?;
    let mut stream = SslStream::new(ssl, stream)?;
    Pin::new(&mut stream).accept().await?;
    let service = service_fn(|request| handle(request, shared.clone()));
    if stream.ssl().selected_alpn_protocol().is_some() {
        return Ok(http2::Builder::new(TokioExecutor::new()).serve_connection(TokioIo::new(stream), service).await?);
    }
    Ok(http1::Builder::new().serve_connection(TokioIo::new(stream), service).await?)
}

async fn handle(request: Request<Incoming>, shared: Arc<Shared>) -> Result<Response<Body>> {
    let (mut head, body) = request.into_parts();
    let body = body.collect().await?.to_bytes();
    let handling = Arc::new(());
    let seen = Seen {
        handling: Arc::downgrade(&handling),
        method: head.method.clone(),
        uri: head.uri.path_and_query().map(ToString::to_string).unwrap_or_default(),
        version: head.version,
        headers: head.headers.clone(),
    };
    let silenced = shared.silenced.lock().unwrap().clone();
    shared.seen.lock().unwrap().push(seen.clone());
    let state = shared.clone();
    let action = tokio::task::spawn_blocking(move || state.script.lock().unwrap()(&seen)).await?;

    let reply = Response::builder().header("content-type", "application/json");
    let once = |text: String| stream::iter([Ok(Bytes::from(text))]);
    match action {
        Action::Reply(code, text) => return Ok(reply.status(code).body(streamed(once(text)))?),
        Action::Throttle(seconds) => {
            return Ok(reply
                .status(429)
                .header("retry-after", seconds)
                .body(streamed(once("Too many requests".into())))?);
        }
        Action::Endless(start, filler) => {
            return Ok(reply.body(streamed(once(start.into()).chain(stream::repeat(Bytes::from(filler)).map(Ok))))?);
        }
        Action::Hold(ref gate) => gate.cancelled().await,
        Action::Stall => pending().await,
        Action::HangUp => bail!("hanging up"),
        Action::PassAsPlainJson => drop(head.headers.remove("accept")),
        _ => {}
    }

    head.headers.remove("host");
    (head.uri, head.version) = (head.uri.path_and_query().map_or("/", |path| path.as_str()).parse()?, Version::HTTP_11);
    let (mut head, body) = shared.upstream.client.send(Request::from_parts(head, body.into())).await?.into_parts();
    match action {
        Action::PassThenHangUp => bail!("hanging up"),
        Action::PassWithHeader(name, value) => drop(head.headers.insert(name, value.parse()?)),
        _ => {}
    }
    let mut length = 0;
    let counted = body.into_data_stream().inspect_ok(move |chunk| {
        length += chunk.len();
        shared.largest_reply.fetch_max(length, Relaxed);
    });
    let audible = counted.err_into().take_until(silenced.clone().cancelled_owned());
    let silence = stream::once(async move { silenced.is_cancelled() })
        .filter_map(|silent| async move { if silent { pending().await } else { None } });
    Ok(Response::from_parts(head, streamed(audible.chain(silence))))
}

fn streamed(chunks: impl Stream<Item = Result<Bytes>> + Send + 'static) -> Body {
    StreamBody::new(chunks.map_ok(Frame::data)).boxed_unsync()
}
