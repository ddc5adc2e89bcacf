//! A cluster, and a stand-in for the driver, that are only data and a list of things to come.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::{Duration, Instant},
};

use fastrand::Rng;
use jiff::Timestamp;

use crate::{
    cluster::{CATCH_UP, NodeEvent, Reading, Recheck, Sweep},
    orphan::{Filter, Kind, Lease, Node, Nodes, Object, Orphan, Outcome, Scan, View, samples},
    testing::secs,
    transport::{ApiError, Call, Cause},
    watch::protocol::{Action, Input},
};

const NAMES: [&str; 7] = ["n0", BY_HOSTNAME.0, "n2", "n3", "n4", "n5", "n6"];
/// A Node, and the hostname that its objects are named for.
const BY_HOSTNAME: (&str, &str) = ("i-7", "rack");
/// Churn and faults end here.
pub const STORMY_FOR: Duration = secs(240);
const RENEW_EVERY: Duration = secs(10);

type Step = Box<dyn FnOnce(&mut Model) -> Vec<Input>>;

pub struct Change {
    pub at: Instant,
    pub node: &'static str,
    pub present: bool,
}

/// The Node watch, as the server has it.
pub struct Stream {
    pub listed_at: Instant,
    /// How much of the history it has told.
    pub position: usize,
    pub silent_since: Option<Instant>,
}

pub struct Model {
    rng: Rng,
    start: Instant,
    pub now: Instant,
    agenda: BTreeMap<(Instant, usize), Step>,
    serial: usize,

    /// Two sound kinds, then one whose rule is wrong.
    pub kinds: [Arc<Kind>; 3],
    pub broken_for_ever: Option<Arc<Kind>>,
    pub history: Vec<Change>,
    pub objects: BTreeMap<(usize, &'static str), Object>,
    /// Until when the kubelet of each missing node renews its Lease, and when it last did.
    pub kubelets: BTreeMap<&'static str, (Instant, Instant)>,
    /// The places in the history of the arrivals that the machine has been told of.
    arrivals_told: BTreeSet<usize>,
    down_until: Instant,
    pub stream: Option<Stream>,
    is_stopped: bool,
    pub requests: Vec<Instant>,
}

impl Model {
    pub fn new(mut rng: Rng, start: Instant) -> Self {
        let kinds = ["nrt", "nodefeature", "junk.example.com=name"].map(samples::kind);
        let mut model = Model {
            broken_for_ever: (rng.u8(..4) == 0).then(|| kinds[1].clone()),
            rng,
            start,
            now: start,
            agenda: BTreeMap::new(),
            serial: 0,
            kinds,
            history: Vec::new(),
            objects: BTreeMap::new(),
            kubelets: BTreeMap::new(),
            arrivals_told: BTreeSet::new(),
            down_until: start,
            stream: None,
            is_stopped: false,
            requests: Vec::new(),
        };
        // A small cluster loses all its Nodes now and then.
        let names = &NAMES[..model.rng.usize(2..=NAMES.len())];
        for node in names {
            if model.rng.bool() { model.toggle(node) } else { model.write(0, node) }
        }
        if model.rng.bool() {
            model.write(2, "not-a-node");
        }
        for _ in 0..model.rng.u8(..25) {
            let node = names[model.rng.usize(..names.len())];
            model.sometime(move |model| model.toggle(node));
        }
        for _ in 0..model.rng.u8(..4) {
            let after = model.up_to(STORMY_FOR);
            model.after(after, Model::go_blind);
        }
        model.after(STORMY_FOR, |model| {
            model.toggle("last");
            Vec::new()
        });
        model
    }

    pub fn next_step(&self) -> Option<Instant> {
        self.agenda.first_key_value().map(|((time, _), _)| *time)
    }

    pub fn step(&mut self) -> Vec<Input> {
        let ((time, _), step) = self.agenda.pop_first().unwrap();
        self.now = time;
        step(self)
    }

    pub fn is_present(&self, node: &str, at: Instant) -> bool {
        self.history.iter().rfind(|change| change.node == node && change.at <= at).is_some_and(|change| change.present)
    }

    pub fn present(&self, at: Instant) -> Vec<&'static str> {
        NAMES.into_iter().chain(["last"]).filter(|node| self.is_present(node, at)).collect()
    }

    fn after(&mut self, delay: Duration, step: impl FnOnce(&mut Model) -> Vec<Input> + 'static) {
        self.serial += 1;
        self.agenda.insert((self.now + delay, self.serial), Box::new(step));
    }

    fn sometime(&mut self, change: impl FnOnce(&mut Model) + 'static) {
        let delay = self.up_to(STORMY_FOR);
        self.quietly(delay, change);
    }

    fn quietly(&mut self, delay: Duration, change: impl FnOnce(&mut Model) + 'static) {
        self.after(delay, |model| {
            change(model);
            Vec::new()
        });
    }

    fn up_to(&mut self, most: Duration) -> Duration {
        most.mul_f64(self.rng.f64())
    }

    fn by_chance(&mut self, one_in: u8) -> bool {
        self.now < self.start + STORMY_FOR && self.rng.u8(..one_in) == 0
    }

    /// A reply takes a moment, and sometimes long.
    fn reply(&mut self, step: impl FnOnce(&mut Model) -> Vec<Input> + 'static) {
        let most = if self.by_chance(8) { secs(15) } else { Duration::from_millis(200) };
        let delay = self.up_to(most);
        self.after(delay, step);
    }

    fn call(&mut self) -> Result<(), ApiError> {
        if self.now < self.down_until || self.by_chance(25) { Err(error()) } else { Ok(()) }
    }

    fn toggle(&mut self, node: &'static str) {
        let present = !self.is_present(node, self.now);
        let arrival = self.history.iter().rposition(|change| change.node == node);
        self.history.push(Change { at: self.now, node, present });
        if present {
            self.kubelets.remove(node);
            (0..2).for_each(|kind| self.write(kind, node));
        } else if self.rng.u8(..4) == 0 && node != BY_HOSTNAME.0 && self.now >= self.down_until {
            let until = self.now + self.up_to(secs(100));
            self.kubelets.insert(node, (until, self.now));
            self.renew(node, until);
        }
        // Nothing but a periodic sweep can find what is written late for a Node that was never seen.
        if !present && arrival.is_some_and(|arrival| self.arrivals_told.contains(&arrival)) && self.rng.bool() {
            let delay = self.up_to(secs(60));
            self.quietly(delay, move |model| model.write(0, node));
        }
        let (lag, length) = (self.up_to(secs(2)), self.history.len());
        self.after(lag, move |model| model.tell(length));
    }

    fn write(&mut self, kind: usize, node: &'static str) {
        self.serial += 1;
        let name = if node == BY_HOSTNAME.0 { BY_HOSTNAME.1 } else { node };
        let keep = (self.rng.u8(..10) == 0).then(|| "true".into());
        let object = Object { uid: self.serial.to_string().into(), keep, ..samples::object(&self.kinds[kind], name) };
        self.objects.insert((kind, node), object);
    }

    fn renew(&mut self, node: &'static str, until: Instant) {
        let Some((_, renewed)) = self.kubelets.get_mut(node).filter(|(end, _)| *end == until && self.now < until)
        else {
            return;
        };
        if self.now >= self.down_until {
            *renewed = self.now;
        }
        self.quietly(RENEW_EVERY, move |model| model.renew(node, until));
    }

    /// Either the server goes down, or the watch falls silent and that is noticed later.
    fn go_blind(&mut self) -> Vec<Input> {
        if self.rng.bool() {
            self.down_until = self.down_until.max(self.now + self.up_to(secs(70)));
            return self.lose_stream();
        }
        let Some(stream) = &mut self.stream else { return Vec::new() };
        let since = Some(*stream.silent_since.get_or_insert(self.now));
        self.after(secs(35), move |model| {
            let is_still_silent = model.stream.as_ref().is_some_and(|stream| stream.silent_since == since);
            if is_still_silent { model.lose_stream() } else { Vec::new() }
        });
        Vec::new()
    }

    fn lose_stream(&mut self) -> Vec<Input> {
        self.stream.take().map(|_| Input::Node(NodeEvent::Lost(error()))).into_iter().collect()
    }

    /// Tells the history up to `length`, if the watch can.
    fn tell(&mut self, length: usize) -> Vec<Input> {
        let Some(stream) = self.stream.as_mut().filter(|stream| stream.silent_since.is_none()) else {
            return Vec::new();
        };
        let untold = stream.position..length;
        stream.position = stream.position.max(length);
        self.arrivals_told.extend(untold.clone());
        let event = |change: &Change| {
            let node = as_listed(change.node);
            Input::Node(if change.present { NodeEvent::Added(node) } else { NodeEvent::Deleted(node) })
        };
        untold.map(|place| event(&self.history[place])).collect()
    }

    pub fn perform(&mut self, action: Action) {
        if matches!(action, Action::Sweep | Action::Recheck(_) | Action::Rediscover(_) | Action::CatchUp) {
            self.requests.push(self.now);
        }
        match action {
            Action::Sweep => self.reply(Model::sweep),
            Action::Recheck(asked) => self.reply(|model| model.recheck(asked)),
            Action::Rediscover(rules) => self.reply(|model| {
                let broken = model.broken_for_ever.clone();
                let answer = |rule| match broken.as_ref().is_some_and(|kind| kind.rule == rule) {
                    true => (rule, Err(error())),
                    false => (rule, model.call().map(|()| true)),
                };
                vec![Input::Rediscovered(rules.into_iter().map(answer).collect())]
            }),
            Action::Follow(version) => {
                let (position, nanos) = version.split_once('@').unwrap();
                let listed_at = self.start + Duration::from_nanos(nanos.parse().unwrap());
                self.stream = Some(Stream { listed_at, position: position.parse().unwrap(), silent_since: None });
                self.request_of_stream(Duration::ZERO, NodeEvent::Opened);
            }
            Action::CatchUp => self.request_of_stream(CATCH_UP, NodeEvent::CaughtUp(self.now + CATCH_UP)),
            Action::Delete(orphans) => {
                self.is_stopped = false;
                self.delete_next(orphans.into_iter());
            }
            Action::StopDeletes => self.is_stopped = true,
            Action::Exit(error) => panic!("{error}"),
            Action::Show(_) | Action::Count(_) | Action::Tell(_) | Action::Sleep(_) => {}
        }
    }

    /// A new request goes on from where the last one stopped, even if that fell silent.
    fn request_of_stream(&mut self, lasts: Duration, ending: NodeEvent) {
        let listed_at = self.stream.as_ref().map(|stream| stream.listed_at);
        let delay = lasts + self.up_to(Duration::from_millis(200));
        self.after(delay, move |model| {
            let is_up = model.call().is_ok();
            match model.stream.as_mut().filter(|stream| Some(stream.listed_at) == listed_at) {
                Some(stream) if is_up => stream.silent_since = None,
                Some(_) => return model.lose_stream(),
                None => return Vec::new(),
            }
            model.tell(model.history.len()).into_iter().chain([Input::Node(ending)]).collect()
        });
    }

    /// Reads the objects now, and judges them later.
    fn read(&mut self, kinds: &[Arc<Kind>]) -> impl FnOnce(&Nodes, &Filter) -> Reading + use<> {
        let (mut views, mut failures) = (Vec::new(), Vec::new());
        for kind in kinds {
            match if self.broken_for_ever.as_ref() == Some(kind) { Err(error()) } else { self.call() } {
                Ok(()) => views.push(View::new(
                    kind.clone(),
                    self.objects.values().filter(|object| object.kind == *kind).cloned().collect(),
                )),
                Err(error) => failures.push((kind.rule.clone(), error)),
            }
        }
        let clock = |time: Instant| Timestamp::UNIX_EPOCH + (time - self.start);
        let leases = self.kubelets.iter().map(|(node, (_, at))| ((*node).into(), Lease::renewed(clock(*at), None)));
        let (leases, time) = (leases.collect(), clock(self.now));
        move |nodes, filter| Reading {
            scan: Scan::new(views, nodes, &leases, filter, time),
            failures,
            is_costly: false,
        }
    }

    fn sweep(&mut self) -> Vec<Input> {
        let judge = self.read(&self.kinds.clone());
        self.reply(|model| {
            let (nodes, length) =
                (Nodes::from_complete_list(model.present(model.now).into_iter().map(as_listed)), model.history.len());
            let nodes_version = format!("{length}@{}", (model.now - model.start).as_nanos());
            let swept = model.call().map(|()| Sweep {
                reading: judge(&nodes, &Filter::default()),
                nodes,
                nodes_version,
                absent: Vec::new(),
            });
            model.reply(|_| vec![Input::Swept(swept)]);
            Vec::new()
        });
        Vec::new()
    }

    fn recheck(&mut self, asked: Recheck) -> Vec<Input> {
        let filter = Filter { nodes: asked.missing, older_than: None };
        let reading = self.call().map(|()| self.read(&asked.kinds)(&asked.nodes, &filter));
        self.reply(|_| vec![Input::Rechecked(reading)]);
        Vec::new()
    }

    fn delete_next(&mut self, mut orphans: std::vec::IntoIter<Orphan>) {
        self.reply(|model| {
            let Some(orphan) = orphans.next().filter(|_| !model.is_stopped) else { return vec![Input::DeletesEnded] };
            model.requests.push(model.now);
            let object = orphan.object();
            let found = model.objects.iter().find(|(_, there)| there.kind == object.kind && there.name == object.name);
            let outcome = match (found.map(|(key, there)| (*key, there.uid == object.uid)), model.call()) {
                (_, Err(error)) => {
                    Outcome::Failed { operation: "delete", cause: error.to_string(), may_have_happened: false }
                }
                _ if model.is_present(orphan.node(), model.now) => Outcome::NodeReturned,
                (None, _) => Outcome::AlreadyGone,
                (Some((_, false)), _) => Outcome::Changed,
                (Some((key, true)), _) => model.objects.remove(&key).map(|_| Outcome::Deleted).unwrap(),
            };
            model.delete_next(orphans);
            vec![Input::Deleted(orphan, outcome)]
        });
    }
}

fn as_listed(node: &str) -> Node {
    Node::new(node.into(), (node == BY_HOSTNAME.0).then_some(BY_HOSTNAME.1))
}

/// The Node that an object really belongs to.
pub fn true_node(object: &Object) -> &str {
    if &*object.name == BY_HOSTNAME.1 { BY_HOSTNAME.0 } else { &object.name }
}

fn error() -> ApiError {
    ApiError::new(&Call::discover("/"), "the model".into(), Cause::Disconnected("by chance".into()))
}
