//! An API server in memory. It speaks real HTTP over pipes, records requests, and injects faults.
//!
//! It uses nothing of the plugin's, so the contract tests can include it and compare it with kube-apiserver.

mod answers;
mod pipe;
mod request;
mod store;
mod tap;
mod watches;

use std::{convert::Infallible, future::pending, pin::pin, sync::Arc, time::Duration};

use bytes::Bytes;
use futures::{StreamExt, stream};
use http::{Request, Response};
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

use self::{answers::REVIEWS, pipe::Pipe, tap::WriteTap};
pub use self::{
    answers::{
        ATTACHMENTS, CLAIMS, EVENTS, FEATURES, LEASES, METERS, NODES, NRTS, PODS, STATEFUL_SETS, VOLUMES, key, merge,
    },
    request::Seen,
    store::{Store, Write},
};

#[derive(Clone, Copy, Debug)]
pub struct Network {
    /// How many streams a connection allows, or `None` for HTTP/1.1.
    pub http2_streams: Option<u32>,
    pub round_trip: Duration,
    /// Whether watches get bookmarks, as they do with etcd 3.5 and do not with etcd 3.4.
    pub has_bookmarks: bool,
}

impl Default for Network {
    fn default() -> Self {
        Network { http2_streams: Some(100), round_trip: Duration::ZERO, has_bookmarks: true }
    }
}

#[derive(Clone, Debug)]
pub enum Fault {
    None,
    Status(u16),
    /// A 403 in the words of RBAC.
    Forbidden,
    /// A 429, with this `Retry-After` if any.
    Throttle(Option<u64>),
    Reply(&'static str),
    /// A gateway's own answer, with this code.
    PlainText(u16),
    /// A gateway's 500, in HTML.
    ErrorPage,
    /// The answer is made at once, and takes this long to arrive.
    Late(Duration),
    /// The server waits this long before it acts, as for a slow webhook.
    Slow(Duration),
    /// The connection closes after the answer, and the next takes this long to open.
    CloseFor(Duration),
    Stall,
    HangUp,
}

impl Fault {
    /// What a role such as nfd-gc's meets, which may list Nodes but not get them.
    pub fn of_role_without_get(seen: &Seen) -> Self {
        if seen.is("get", NODES) {
            Fault::Forbidden
        } else if seen.is("create", REVIEWS) {
            Fault::Reply(r#"{"spec":{},"status":{"allowed":false}}"#)
        } else {
            Fault::None
        }
    }
}

type Script = Box<dyn FnMut(&Seen) -> Fault + Send>;

/// One event of a watch.
#[derive(Clone)]
pub struct Told {
    pub at: Instant,
    /// A bookmark has none.
    pub uid: Option<String>,
}

#[derive(Clone)]
pub struct Server(Arc<Shared>);

struct Shared {
    store: watch::Sender<Store>,
    script: Mutex<Script>,
    seen: Mutex<Vec<Seen>>,
    writes_on_the_wire: Mutex<Vec<(Instant, Value)>>,
    told: Mutex<Vec<Told>>,
    connect_delay: Mutex<Duration>,
    network: Mutex<Network>,
    connections: Mutex<usize>,
    started: (Instant, Timestamp),
    cut: Mutex<CancellationToken>,
    silenced: Mutex<CancellationToken>,
    frozen: Mutex<CancellationToken>,
    sent_away: Mutex<CancellationToken>,
}

impl Server {
    pub fn new() -> Self {
        let (store, seen, writes_on_the_wire, connect_delay, network, connections) = Default::default();
        let (cut, silenced, frozen, sent_away) = Default::default();
        Server(Arc::new(Shared {
            store,
            script: Mutex::new(Box::new(|_| Fault::None)),
            seen,
            writes_on_the_wire,
            told: Mutex::default(),
            connect_delay,
            network,
            connections,
            started: (Instant::now(), Timestamp::now()),
            cut,
            silenced,
            frozen,
            sent_away,
        }))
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

    /// A NodeFeature is labelled with the node that it is named for.
    pub fn put(&self, resource: &str, name: &str, mut object: Value) {
        if resource == FEATURES {
            object["metadata"]["labels"]["nfd.node.kubernetes.io/node-name"] = name.into();
        }
        self.change(|store| _ = store.put(key(resource, name), object, Instant::now()));
    }

    pub fn renew(&self, node: &str, seconds: u32) {
        self.put(LEASES, node, self.lease(node, seconds, Instant::now()));
    }

    pub fn lease(&self, node: &str, seconds: u32, renewed: Instant) -> Value {
        let renewed = format!("{:.6}", self.clock(renewed));
        json!({ "spec": { "holderIdentity": node, "renewTime": renewed, "leaseDurationSeconds": seconds } })
    }

    pub fn remove(&self, resource: &str, name: &str) {
        self.change(|store| store.remove(key(resource, name), Instant::now()));
    }

    /// Keeps further writes from the watches, or lets them have all that was kept back.
    pub fn set_lagging(&self, is_lagging: bool) {
        self.change(|store| store.cache_stuck_at = is_lagging.then(|| store.cache_stuck_at.unwrap_or(store.version())));
    }

    pub fn change(&self, change: impl FnOnce(&mut Store)) {
        self.0.store.send_modify(change);
    }

    pub fn store(&self) -> watch::Ref<'_, Store> {
        self.0.store.borrow()
    }

    pub fn names(&self, resource: &str) -> Vec<String> {
        let store = self.store();
        store.state(resource, store.version()).into_keys().map(|(.., name)| name.clone()).collect()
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
        self.times_of(|seen| seen.is(verb, resource)).len()
    }

    /// When each such request arrived.
    pub fn times_of(&self, is_wanted: impl Fn(&Seen) -> bool) -> Vec<Instant> {
        self.0.seen.lock().iter().filter(|seen| is_wanted(seen)).map(|seen| seen.at).collect()
    }

    /// When the last byte of each write left the client, and its body.
    pub fn writes_on_the_wire(&self) -> Vec<(Instant, Value)> {
        self.0.writes_on_the_wire.lock().clone()
    }

    /// The same for each DELETE, with the uid in its preconditions.
    pub fn deletes_on_the_wire(&self) -> Vec<(Instant, String)> {
        let uid = |(at, body): &(Instant, Value)| Some((*at, body["preconditions"]["uid"].as_str()?.into()));
        self.0.writes_on_the_wire.lock().iter().filter_map(uid).collect()
    }

    /// The events that watches have sent, apart from bookmarks that said nothing new.
    pub fn told(&self) -> Vec<Told> {
        self.0.told.lock().clone()
    }

    fn clock(&self, time: Instant) -> Timestamp {
        self.0.started.1 + (time - self.0.started.0)
    }

    pub async fn connect(self) -> Result<Pipe, BoxError> {
        let delay = std::mem::take(&mut *self.0.connect_delay.lock());
        if !delay.is_zero() {
            sleep(delay).await;
        }
        let (client, server) = tokio::io::duplex(1 << 16);
        let cut = self.0.cut.lock().clone();
        *self.0.connections.lock() += 1;
        let streams = self.0.network.lock().http2_streams;
        let frozen = self.0.frozen.lock().clone();
        let sent_away = self.0.sent_away.lock().clone();
        let tapped = self.clone();
        let tap = Mutex::new(WriteTap::new(streams.is_some()));
        let tap = move |bytes: &[u8]| {
            let left = tap.lock().feed(bytes).into_iter().map(|body| (Instant::now(), body));
            tapped.0.writes_on_the_wire.lock().extend(left);
        };
        let server = TokioIo::new(server);
        let service = service_fn(move |request| self.clone().respond(request));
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
        Ok(Pipe { stream: TokioIo::new(client), is_http2: streams.is_some(), tap: Box::new(tap) })
    }

    async fn respond(self, request: Request<Incoming>) -> anyhow::Result<Response<UnsyncBoxBody<Bytes, Infallible>>> {
        let (head, body) = request.into_parts();
        let seen = Seen::new(&head, &body.collect().await?.to_bytes());
        self.0.seen.lock().push(seen.clone());
        let fault = self.0.script.lock()(&seen);
        if let Fault::Slow(delay) = fault {
            sleep(delay).await;
        }

        let mut reply = Response::builder()
            .header("date", self.clock(Instant::now()).strftime("%a, %d %b %Y %H:%M:%S GMT").to_string());
        let (code, text) = match fault {
            Fault::Status(code) => (code, answers::failure(code, "", "scripted").1.to_string()),
            Fault::Forbidden => {
                let words = format!("User \"me\" cannot {} resource \"{}\"", seen.verb, seen.resource);
                (403, answers::failure(403, "Forbidden", &words).1.to_string())
            }
            Fault::Throttle(seconds) => {
                reply = seconds.into_iter().fold(reply, |reply, seconds| reply.header("retry-after", seconds));
                (429, "Too many requests".into())
            }
            Fault::Reply(text) => (200, text.into()),
            Fault::PlainText(code) => (code, "no".into()),
            Fault::ErrorPage => (500, "<h1>Internal Server Error</h1>".into()),
            Fault::Stall => pending().await,
            Fault::HangUp => anyhow::bail!("hanging up"),
            _ if seen.verb == "watch" => return Ok(reply.body(self.events(seen))?),
            _ => {
                let mut answer = Default::default();
                self.change(|store| answer = answers::answer(store, &seen));
                (answer.0, answer.1.to_string())
            }
        };
        let round_trip = self.0.network.lock().round_trip;
        match fault {
            Fault::None | Fault::Status(_) | Fault::Reply(_) if !round_trip.is_zero() => sleep(round_trip).await,
            Fault::Late(delay) => sleep(delay).await,
            Fault::CloseFor(delay) => {
                *self.0.connect_delay.lock() = delay;
                reply = reply.header("connection", "close");
            }
            _ => {}
        }
        Ok(reply.status(code).body(text.boxed_unsync())?)
    }

    fn events(&self, seen: Seen) -> UnsyncBoxBody<Bytes, Infallible> {
        let server = self.clone();
        let mut last_version = json!(seen.query["resourceVersion"]);
        let events = watches::events(self.0.store.subscribe(), seen, self.0.network.lock().has_bookmarks);
        let events = events.inspect(move |event| {
            let metadata = &event["object"]["metadata"];
            if event["type"] != "ERROR" && metadata["resourceVersion"] != last_version {
                last_version = metadata["resourceVersion"].clone();
                server.0.told.lock().push(Told { at: Instant::now(), uid: metadata["uid"].as_str().map(Into::into) });
            }
        });
        let silenced = self.0.silenced.lock().clone();
        let frames = events.map(|event| Ok(Frame::data(format!("{event}\n").into())));
        let audible = frames.take_until(silenced.clone().cancelled_owned());
        let silence =
            stream::unfold(
                silenced,
                |silenced| async move { if silenced.is_cancelled() { pending().await } else { None } },
            );
        StreamBody::new(audible.chain(silence)).boxed_unsync()
    }
}
