//! What happens to a simulated cluster: machines join and leave, and the server and the network misbehave.
//!
//! A machine's objects are always named for its host. Its Node may be too, or have a DNS suffix, or be named for an
//! instance id and have the host only in a label. Every Node and Lease is labelled with its machine, for the judge.
//!
//! Meters are the exception: a Node with a DNS suffix has one under its own name as well as one under its host's.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use fastrand::Rng;
use futures::FutureExt;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{
    sync::mpsc,
    time::{Instant, advance, sleep, sleep_until},
};
use tokio_util::task::AbortOnDropHandle;

use super::weather::{Access, HIDDEN, Weather, pick, up_to};
use crate::testing::{FEATURES, LEASES, METERS, NODES, NRTS, Network, Server, secs, server::key};

/// Machines come and go, and faults happen, for this long.
pub const STORM: Duration = secs(150);
/// A departed machine's kubelet and agent can go on writing for this long.
pub const AFTERMATH: Duration = secs(60);
pub const LONGEST_LEASE: Duration = secs(40);

#[derive(Clone)]
enum Event {
    Put(&'static str, String, Value),
    Remove(&'static str, String),
    Lag(bool),
    Outage(Duration),
    Silence,
    Compact,
    Reveal,
    Pause(Duration),
}

pub struct History {
    pub started: Instant,
    access: Access,
    events: Vec<(Instant, Event)>,
    /// The hosts whose objects are not always found by their Node's name at the moment that it leaves.
    odd_hosts: Vec<String>,
}

impl History {
    pub fn new(server: &Server, rng: &mut Rng) -> Self {
        server.set_network(Network {
            http2_streams: pick(rng, &[None, Some(2), Some(4), Some(100)]),
            round_trip: Duration::from_millis(pick(rng, &[0, 10, 100])),
            has_bookmarks: rng.u8(..4) > 0,
        });
        server.add(NODES, "anchor");
        server.put(METERS, "anchor", meter("anchor"));
        let access = match rng.u8(..10) {
            0 | 1 => Access::RoleWithoutGet,
            2 => Access::GatewayRefusesTheHidden,
            3 => Access::GatewayRefusesEvery,
            _ => Access::Whole,
        };
        let mut history = History { started: Instant::now(), access, events: Vec::new(), odd_hosts: Vec::new() };
        if matches!(access, Access::GatewayRefusesTheHidden | Access::GatewayRefusesEvery) {
            server.put(NODES, HIDDEN, json!({ "metadata": { "labels": { "machine": HIDDEN } } }));
            server.add(NRTS, HIDDEN);
            server.change(|store| store.hidden_node = Some(HIDDEN.into()));
            history.events.push((history.started + STORM, Event::Reveal));
        }
        for number in 0..pick(rng, &[2, 3, 4, 10]) {
            history.add_machine(server, rng, number);
        }
        for _ in 0..rng.u8(..4) {
            let at = history.started + up_to(rng, STORM);
            let length = up_to(rng, secs(100));
            history.events.extend(match rng.u8(..7) {
                0..3 => vec![(at, Event::Lag(true)), (at + length, Event::Lag(false))],
                3 => vec![(at, Event::Outage(length / 2))],
                4 => vec![(at, Event::Silence)],
                5 => vec![(at, Event::Compact)],
                _ => vec![(at, Event::Pause(length / 2))],
            });
        }
        history.events.sort_by_key(|(at, _)| *at);
        history
    }

    pub fn is_plain(&self, host: &String) -> bool {
        !self.odd_hosts.contains(host)
    }

    fn add_machine(&mut self, server: &Server, rng: &mut Rng, number: u8) {
        let host = format!("m{number}");
        let start = self.started;
        let keep = if rng.u8(..12) == 0 { json!({ "nrt-gc/keep": "true" }) } else { json!({}) };
        let object =
            json!({ "metadata": { "annotations": keep, "labels": { "nfd.node.kubernetes.io/node-name": host } } });
        let write_objects = |at| [NRTS, FEATURES].map(|kind| (at, Event::Put(kind, host.clone(), object.clone())));
        self.events.extend(write_objects(start));
        self.events.push((start, Event::Put(METERS, host.clone(), meter(&host))));

        let mut joins = if rng.bool() { start } else { start + up_to(rng, STORM) };
        for _ in 0..rng.u8(..4) {
            let node = pick(rng, &[&host, &host, &format!("{host}.lab.test"), &format!("i-{number}")]).clone();
            let labels =
                json!({ "machine": host, "kubernetes.io/hostname": if node.starts_with('i') { &host } else { &node } });
            if node != host {
                self.odd_hosts.push(host.clone());
            }
            self.events.push((joins, Event::Put(NODES, node.clone(), json!({ "metadata": { "labels": labels } }))));
            self.events.extend(write_objects(joins).into_iter().filter(|_| rng.u8(..3) == 0));
            if node.contains('.') {
                self.events.push((joins, Event::Put(METERS, node.clone(), meter(&node))));
            }
            let stay = pick(rng, &[secs(2), secs(40), STORM]);
            let leaves = joins + Duration::from_millis(1) + up_to(rng, stay);
            if leaves > start + STORM {
                return;
            }
            self.events.push((leaves, Event::Remove(NODES, node.clone())));

            if rng.u8(..3) == 0 {
                let lasts = pick(rng, &[6, 12, LONGEST_LEASE.as_secs()]);
                let ends = leaves + up_to(rng, AFTERMATH);
                let renewals = (0..).map(|beat| leaves + secs(lasts / 3) * beat).take_while(|at| *at <= ends);
                for at in renewals {
                    let mut lease = server.lease(&node, lasts as u32, at);
                    lease["metadata"]["labels"] = json!({ "machine": host, "first": (joins == start).to_string() });
                    self.events.push((at, Event::Put(LEASES, node.clone(), lease)));
                }
            }
            if rng.u8(..4) == 0 {
                self.odd_hosts.push(host.clone());
                self.events.extend(write_objects(leaves + up_to(rng, AFTERMATH)));
            }
            joins = (leaves + Duration::from_millis(1) + up_to(rng, secs(50))).min(start + STORM + secs(1));
        }
    }

    /// Applies the events at their times, and faults to the plugin's requests, until the handle is dropped.
    pub fn play(&self, server: &Server, mut rng: Rng) -> AbortOnDropHandle<()> {
        let mut events = VecDeque::from(self.events.clone());
        let down_until = Arc::new(Mutex::new(self.started));
        let (pauses, mut pauses_asked) = mpsc::unbounded_channel();
        let mut weather = Weather::new(rng.fork(), self.access, self.started + STORM, down_until.clone(), pauses);
        server.script(move |seen| weather.fault(seen));

        let player = Player { server: server.clone(), down_until };
        player.apply_until(&mut events, self.started);
        AbortOnDropHandle::new(tokio::spawn(async move {
            loop {
                let pause = tokio::select! {
                    biased;
                    // The pause starts on a timer, so it never falls between the gate and the write that follows it.
                    Some(pause) = pauses_asked.recv() => sleep(Duration::from_millis(1)).map(|()| pause).await,
                    () = sleep_until(events.front().map_or(Instant::now() + secs(86_400), |(at, _)| *at)) => {
                        player.apply_until(&mut events, Instant::now())
                    }
                };
                // The cluster lives through the pause first. Then the clock jumps, with no task running in between.
                if !pause.is_zero() {
                    player.apply_until(&mut events, Instant::now() + pause);
                    advance(pause).await;
                }
            }
        }))
    }
}

fn meter(node: &str) -> Value {
    json!({ "metadata": { "labels": { "host": node } } })
}

struct Player {
    server: Server,
    down_until: Arc<Mutex<Instant>>,
}

impl Player {
    /// Returns how long the plugin's process is to be paused now.
    fn apply_until(&self, events: &mut VecDeque<(Instant, Event)>, time: Instant) -> Duration {
        let server = &self.server;
        let mut pause = Duration::ZERO;
        while let Some((at, event)) = events.pop_front_if(|(at, _)| *at <= time) {
            match event {
                Event::Put(resource, name, object) => {
                    server.change(|store| _ = store.put(key(resource, &name), object, at))
                }
                Event::Remove(resource, name) => server.change(|store| store.remove(key(resource, &name), at)),
                Event::Lag(is_lagging) => server.set_lagging(is_lagging),
                Event::Outage(length) => {
                    *self.down_until.lock() = at + length;
                    server.cut();
                }
                Event::Silence => server.silence(),
                Event::Compact => server.change(|store| store.compacted = store.version()),
                Event::Reveal => server.change(|store| store.hidden_node = None),
                Event::Pause(length) => pause = length,
            }
        }
        pause
    }
}
