//! Serves the store through hyper over pipes in memory, records requests, and injects faults.

use std::{
    convert::Infallible,
    future::pending,
    io,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use bytes::Bytes;
use futures::{StreamExt, stream};
use http::{Method, Request, Response, Uri};
use http_body_util::{BodyExt, StreamBody, combinators::UnsyncBoxBody};
use hyper::{
    body::{Frame, Incoming},
    rt::{Read, ReadBufCursor, Write},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::{
    client::legacy::{
        Client,
        connect::{Connected, Connection},
    },
    rt::{TokioExecutor, TokioIo},
};
use jiff::Timestamp;
use kube::client::{Body, middleware::BaseUriLayer};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{
    io::DuplexStream,
    sync::watch,
    time::{Instant, sleep},
};
use tokio_util::sync::CancellationToken;
use tower::Layer;

use super::{
    logs,
    store::{LEASES, NODES, NRTS, Store},
};
use crate::{
    cluster::Cluster,
    connect::Session,
    transport::{Patience, Transport},
};

#[derive(Clone, Debug)]
pub struct Seen {
    pub verb: &'static str,
    /// The path, for the index.
    pub resource: String,
    pub name: Option<String>,
    pub at: Instant,
    query: String,
}

impl Seen {
    pub fn is(&self, verb: &str, resource: &str) -> bool {
        self.verb == verb && self.resource == resource
    }

    fn of(request: &Request<Incoming>) -> Self {
        let (path, query) = (request.uri().path(), request.uri().query().unwrap_or_default().to_owned());
        let parts: Vec<&str> = path.split('/').skip(1).collect();
        let (resource, rest) = match parts[..] {
            ["api", _, "namespaces", _, plural, ref rest @ ..] | ["api", _, plural, ref rest @ ..] => {
                (plural.into(), rest)
            }
            ["apis", group, _, "namespaces", _, plural, ref rest @ ..] | ["apis", group, _, plural, ref rest @ ..] => {
                (format!("{plural}.{group}"), rest)
            }
            _ => return Seen { verb: "discover", resource: path.into(), name: None, at: Instant::now(), query },
        };
        let verb = match rest {
            _ if request.method() == Method::DELETE => "delete",
            _ if request.method() == Method::POST => "create",
            [] if query.contains("watch=true") => "watch",
            [] => "list",
            _ => "get",
        };
        let selected = query.split('&').find_map(|pair| Some(pair.split_once("%3D")?.1));
        Seen { verb, resource, name: rest.first().copied().or(selected).map(Into::into), at: Instant::now(), query }
    }

    fn number(&self, key: &str) -> u64 {
        self.query.split('&').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('=')?.parse().ok()).unwrap()
    }
}

#[derive(Clone, Debug)]
pub enum Fault {
    None,
    Status(u16),
    /// A 429, with this `Retry-After` if any.
    Throttle(Option<u64>),
    Reply(&'static str),
    /// The answer is made at once, and takes this long to arrive.
    Late(Duration),
    /// The connection closes after the answer, and the next takes this long to open.
    CloseFor(Duration),
    Stall,
    HangUp,
}

type Script = Box<dyn FnMut(&Seen) -> Fault + Send>;

#[derive(Clone)]
pub struct Server(Arc<Shared>);

struct Shared {
    store: watch::Sender<Store>,
    script: Mutex<Script>,
    seen: Mutex<Vec<Seen>>,
    connect_delay: Mutex<Duration>,
    cut: Mutex<CancellationToken>,
    silenced: Mutex<CancellationToken>,
    started: (Instant, Timestamp),
}

impl Server {
    pub fn with(nodes: &[&str], nrts: &[&str]) -> Self {
        logs::record();
        let (store, seen, connect_delay, cut, silenced) = Default::default();
        let (script, started) =
            (Mutex::new(Box::new(|_: &Seen| Fault::None) as Script), (Instant::now(), Timestamp::now()));
        let server = Server(Arc::new(Shared { store, script, seen, connect_delay, cut, silenced, started }));
        nodes.iter().for_each(|name| server.add(NODES, name));
        nrts.iter().for_each(|name| server.add(NRTS, name));
        server
    }

    pub fn cluster(&self, patience: Patience) -> Arc<Cluster> {
        let server = self.clone();
        let session = Session::in_memory(move || {
            let server = server.clone();
            let connector = tower::service_fn(move |_: Uri| Box::pin(server.clone().connect()));
            let client = Client::builder(TokioExecutor::new()).build::<_, Body>(connector);
            Ok(kube::Client::new(BaseUriLayer::new(Uri::from_static("http://in-memory")).layer(client), "default"))
        });
        Cluster::new(Transport::new(session, patience), None)
    }

    pub fn add(&self, resource: &str, name: &str) {
        self.put(resource, name, json!({}));
    }

    pub fn put(&self, resource: &str, name: &str, object: Value) {
        self.0.store.send_modify(|store| store.put(resource, name, object));
    }

    pub fn renew(&self, node: &str, seconds: u32) {
        let spec = json!({ "renewTime": format!("{:.6}", self.clock()), "leaseDurationSeconds": seconds });
        self.put(LEASES, node, json!({ "spec": spec }));
    }

    pub fn remove(&self, resource: &str, name: &str) {
        self.0.store.send_modify(|store| _ = store.remove(resource, name).unwrap());
    }

    pub fn names(&self, resource: &str) -> Vec<String> {
        self.0.store.borrow().all(resource).map(|(name, _)| name.into()).collect()
    }

    pub fn script(&self, script: impl FnMut(&Seen) -> Fault + Send + 'static) {
        *self.0.script.lock() = Box::new(script);
    }

    pub fn on(&self, verb: &'static str, resource: &'static str, fault: Fault) {
        self.script(move |seen| if seen.is(verb, resource) { fault.clone() } else { Fault::None });
    }

    pub fn heal(&self) {
        self.script(|_| Fault::None);
    }

    /// Closes every open connection.
    pub fn cut(&self) {
        std::mem::take(&mut *self.0.cut.lock()).cancel();
    }

    /// Every watch under way stops, with its connection left open.
    pub fn silence(&self) {
        std::mem::take(&mut *self.0.silenced.lock()).cancel();
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.0.seen.lock().clone()
    }

    pub fn count(&self, verb: &str, resource: &str) -> usize {
        self.0.seen.lock().iter().filter(|seen| seen.is(verb, resource)).count()
    }

    fn clock(&self) -> Timestamp {
        self.0.started.1 + self.0.started.0.elapsed()
    }

    async fn connect(self) -> Result<Pipe, Infallible> {
        let delay = std::mem::take(&mut *self.0.connect_delay.lock());
        if !delay.is_zero() {
            sleep(delay).await;
        }
        let ((client, server), cut) = (tokio::io::duplex(1 << 16), self.0.cut.lock().clone());
        let service = service_fn(move |request| self.clone().respond(request));
        tokio::spawn(
            cut.run_until_cancelled_owned(http1::Builder::new().serve_connection(TokioIo::new(server), service)),
        );
        Ok(Pipe(TokioIo::new(client)))
    }

    async fn respond(self, request: Request<Incoming>) -> anyhow::Result<Response<UnsyncBoxBody<Bytes, Infallible>>> {
        let seen = Seen::of(&request);
        request.into_body().collect().await?;
        self.0.seen.lock().push(seen.clone());
        let fault = self.0.script.lock()(&seen);

        let mut reply =
            Response::builder().header("date", self.clock().strftime("%a, %d %b %Y %H:%M:%S GMT").to_string());
        let (code, text) = match fault {
            Fault::Status(code) => (code, json!({ "status": "Failure", "message": "scripted" }).to_string()),
            Fault::Throttle(seconds) => {
                reply = seconds.into_iter().fold(reply, |reply, seconds| reply.header("retry-after", seconds));
                (429, "Too many requests".into())
            }
            Fault::Reply(text) => (200, text.into()),
            Fault::Stall => pending().await,
            Fault::HangUp => anyhow::bail!("hanging up"),
            _ if seen.verb == "watch" => return Ok(reply.body(self.events(&seen))?),
            _ => {
                let mut answer = Default::default();
                self.0
                    .store
                    .send_modify(|store| answer = store.answer(seen.verb, &seen.resource, seen.name.as_deref()));
                (answer.0, answer.1.to_string())
            }
        };
        match fault {
            Fault::Late(delay) => sleep(delay).await,
            Fault::CloseFor(delay) => {
                *self.0.connect_delay.lock() = delay;
                reply = reply.header("connection", "close");
            }
            _ => {}
        }
        Ok(reply.status(code).body(text.boxed_unsync())?)
    }

    fn events(&self, seen: &Seen) -> UnsyncBoxBody<Bytes, Infallible> {
        let from = (self.0.store.subscribe(), seen.number("resourceVersion") as usize);
        let events = stream::unfold(from, |(mut store, told)| async move {
            let next = |store: &Store| store.node_events.iter().find(|(version, _)| *version > told).cloned();
            let (version, event) = next(&*store.wait_for(|store| next(store).is_some()).await.ok()?)?;
            Some((Ok(Frame::data(format!("{event}\n").into())), (store, version)))
        });
        let silenced = self.0.silenced.lock().clone();
        let audible = events
            .take_until(sleep(Duration::from_secs(seen.number("timeoutSeconds"))))
            .take_until(silenced.clone().cancelled_owned());
        let silence =
            stream::unfold(
                silenced,
                |silenced| async move { if silenced.is_cancelled() { pending().await } else { None } },
            );
        StreamBody::new(audible.chain(silence)).boxed_unsync()
    }
}

/// hyper's client takes only what calls itself a [`Connection`].
struct Pipe(TokioIo<DuplexStream>);

impl Connection for Pipe {
    fn connected(&self) -> Connected {
        Connected::new()
    }
}

impl Read for Pipe {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: ReadBufCursor<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(context, buffer)
    }
}

impl Write for Pipe {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(context)
    }
}
