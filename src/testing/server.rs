//! Serves the store through hyper over pipes in memory, records requests, and injects faults.

use std::{convert::Infallible, future::pending, pin::pin, sync::Arc, time::Duration};

use bytes::Bytes;
use futures::{StreamExt, stream};
use http::{Method, Request, Response, Uri};
use http_body_util::{BodyExt, StreamBody, combinators::UnsyncBoxBody};
use hyper::{
    body::{Frame, Incoming},
    server::conn::{http1, http2},
    service::service_fn,
};
use hyper_util::rt::{TokioExecutor, TokioIo};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{
    sync::watch,
    time::{Instant, sleep},
};
use tokio_util::sync::CancellationToken;
use tower::BoxError;

use super::{
    logs,
    pipe::Pipe,
    store::{LEASES, NODES, NRTS, Store},
};
use crate::{
    cluster::Cluster,
    connect::Session,
    transport::{Patience, Transport},
};

#[derive(Clone, Copy)]
pub struct Network {
    /// How many streams a connection allows, or `None` for HTTP/1.1.
    pub http2_streams: Option<u32>,
    pub round_trip: Duration,
}

impl Default for Network {
    fn default() -> Self {
        Network { http2_streams: Some(100), round_trip: Duration::ZERO }
    }
}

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
    network: Mutex<Network>,
    connections: Mutex<usize>,
    frozen: Mutex<CancellationToken>,
    sent_away: Mutex<CancellationToken>,
}

impl Server {
    pub fn with(nodes: &[&str], nrts: &[&str]) -> Self {
        logs::record();
        let (store, seen, connect_delay, cut, silenced, network, connections, frozen, sent_away) = Default::default();
        let (script, started) =
            (Mutex::new(Box::new(|_: &Seen| Fault::None) as Script), (Instant::now(), Timestamp::now()));
        let server = Server(Arc::new(Shared {
            store,
            script,
            seen,
            connect_delay,
            cut,
            silenced,
            network,
            connections,
            frozen,
            sent_away,
            started,
        }));
        nodes.iter().for_each(|name| server.add(NODES, name));
        nrts.iter().for_each(|name| server.add(NRTS, name));
        server
    }

    pub fn cluster(&self, patience: Patience) -> Arc<Cluster> {
        let server = self.clone();
        let session = Session::in_memory(tower::service_fn(move |_: Uri| server.clone().connect()));
        Cluster::new(Transport::new(session, patience), None)
    }

    pub fn set_network(&self, network: Network) {
        *self.0.network.lock() = network;
    }

    pub fn connections(&self) -> usize {
        *self.0.connections.lock()
    }

    /// Every HTTP/2 connection stays open, and answers nothing any more, not even a ping.
    pub fn freeze(&self) {
        std::mem::take(&mut *self.0.frozen.lock()).cancel();
    }

    /// Every HTTP/2 connection gets a GOAWAY.
    pub fn send_away(&self) {
        std::mem::take(&mut *self.0.sent_away.lock()).cancel();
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

    async fn connect(self) -> Result<Pipe, BoxError> {
        let delay = std::mem::take(&mut *self.0.connect_delay.lock());
        if !delay.is_zero() {
            sleep(delay).await;
        }
        let ((client, server), cut) = (tokio::io::duplex(1 << 16), self.0.cut.lock().clone());
        *self.0.connections.lock() += 1;
        let (streams, frozen, sent_away) =
            (self.0.network.lock().http2_streams, self.0.frozen.lock().clone(), self.0.sent_away.lock().clone());
        let (server, service) = (TokioIo::new(server), service_fn(move |request| self.clone().respond(request)));
        tokio::spawn(cut.run_until_cancelled_owned(async move {
            let Some(streams) = streams else { return http1::Builder::new().serve_connection(server, service).await };
            let mut serving = pin!(
                http2::Builder::new(TokioExecutor::new())
                    .max_concurrent_streams(streams)
                    .serve_connection(server, service)
            );
            tokio::select! {
                ended = &mut serving => return ended,
                () = frozen.cancelled() => pending().await,
                () = sent_away.cancelled() => serving.as_mut().graceful_shutdown(),
            }
            serving.await
        }));
        Ok(Pipe { stream: TokioIo::new(client), is_http2: streams.is_some() })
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
        let round_trip = self.0.network.lock().round_trip;
        match fault {
            Fault::None if !round_trip.is_zero() => sleep(round_trip).await,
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
