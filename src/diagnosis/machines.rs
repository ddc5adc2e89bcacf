//! Joins the names that one machine may have gone by, and judges whether it is alive.
//!
//! Names are the points of a graph, and witnesses its edges. Every spelling of a name is one point, its
//! [`short_name`]. A sign of life at any point counts for all that are joined to it. Ready Nodes are not in the graph:
//! each shows as a sign at the points that it touches.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use super::{
    links::Groups,
    model::{CutOff, Model, is_on_machines},
    naming::{Holder, names_a_group},
    objects::{HOSTNAME, Identifier, Node, Volume},
    signs::Sign,
    snapshot::{Answer, Source},
};
use crate::names::short_name;

/// The verdict on the machine of a node that is not Ready.
pub enum Machine<'a> {
    /// There are signs of life, with use first.
    Alive(Vec<Trace<'a>>),
    /// There is none, but these sources were not read.
    Unknown(BTreeSet<Source>),
    /// Every source was read, and there is none. The machine may still be running where nothing can see it.
    Silent,
}

/// A sign of life, with the path to it from the name that was asked about.
#[derive(Clone)]
pub struct Trace<'a> {
    pub path: Vec<Join<'a>>,
    pub sign: Sign<'a>,
}

/// Why the machine may also have gone by `name`.
#[derive(Clone, Copy)]
pub struct Join<'a> {
    pub name: &'a str,
    pub witness: Witness<'a>,
}

#[derive(Clone, Copy)]
pub enum Witness<'a> {
    Hostname,
    Identifier(&'a Identifier),
    Disk(&'a Volume),
}

/// How surely a trace shows that a machine has become a Ready Node, the least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lead {
    /// DHCP can give an address to any machine.
    Address,
    /// A replacement can be given the old machine's name.
    Name,
    /// An id or a disk stays with its machine.
    Firm,
}

impl Lead {
    fn of(identifier: &Identifier) -> Self {
        if matches!(identifier, Identifier::Address(_)) { Lead::Address } else { Lead::Firm }
    }
}

impl<'a> Trace<'a> {
    /// The Ready Node that it leads to, as surely as its weakest link does.
    pub fn lead(&self) -> Option<(&'a str, Lead)> {
        let mut lead = match self.sign {
            Sign::SameIdentifier(_, identifier) => Lead::of(identifier),
            Sign::Namesake(..) => Lead::Name,
            _ => Lead::Firm,
        };
        for join in &self.path {
            lead = lead.min(match join.witness {
                Witness::Hostname => Lead::Name,
                Witness::Identifier(identifier) => Lead::of(identifier),
                Witness::Disk(_) => Lead::Firm,
            });
        }
        Some((self.sign.successor()?.name(), lead))
    }
}

impl<'a> Machine<'a> {
    pub fn traces(&self) -> &[Trace<'a>] {
        match self {
            Machine::Alive(traces) => traces,
            Machine::Unknown(_) | Machine::Silent => &[],
        }
    }

    pub fn has_heartbeat(&self) -> bool {
        self.traces().iter().any(|trace| matches!(trace.sign, Sign::Heartbeat(_)))
    }

    /// The name of each Ready Node that it may have become, with the surest lead to that.
    pub fn leads(&self) -> BTreeMap<&'a str, Lead> {
        let mut leads = BTreeMap::new();
        for (name, lead) in self.traces().iter().filter_map(Trace::lead) {
            let known = leads.entry(name).or_insert(lead);
            *known = lead.max(*known);
        }
        leads
    }

    /// The Ready Nodes that it has most likely become. An address alone names none.
    pub fn successors(&self) -> BTreeSet<&'a str> {
        let mut leads = self.leads();
        let surest = leads.values().copied().fold(Lead::Name, Lead::max);
        leads.retain(|_, lead| *lead == surest);
        leads.into_keys().collect()
    }
}

pub struct Machines<'m, 'a> {
    model: &'m Model<'a>,
    joins: Groups<String, Join<'a>>,
    signs: Groups<String, Sign<'a>>,
    /// A name that has no Node, and under which a Lease is being renewed.
    stray_heartbeat: Option<&'a str>,
}

impl<'m, 'a> Machines<'m, 'a> {
    pub fn new(model: &'m Model<'a>) -> Self {
        let stray_heartbeat = model.snapshot.heartbeats.iter().find(|name| model.nodes.get(name).is_none());
        let stray_heartbeat = stray_heartbeat.map(|name| &**name);
        let mut machines = Machines { model, joins: Groups::default(), signs: Groups::default(), stray_heartbeat };
        machines.add_identifiers();
        machines.add_names();
        machines.add_kubelets();
        for volume in model.snapshot.volumes.iter().filter(|volume| is_on_machines(volume)) {
            match model.cut_off.get(&*volume.object.name) {
                Some(cut_off) => machines.add_cut_off_disk(cut_off),
                None => machines.add_reachable_disk(volume),
            }
        }
        machines
    }

    pub fn of(&self, name: &'a str) -> Machine<'a> {
        let mut traces = Vec::new();
        let mut seen = HashSet::from([short_name(name)]);
        let mut queue = VecDeque::from([(name, Vec::new())]);
        let mut is_any_in_doubt = false;
        while let Some((name, path)) = queue.pop_front() {
            is_any_in_doubt |= self.model.snapshot.asked.get(name).is_some_and(|answer| *answer != Answer::NotFound);
            for &sign in self.signs.get(short_name(name)) {
                traces.push(Trace { path: path.clone(), sign });
            }
            for &join in self.joins.get(short_name(name)) {
                if seen.insert(short_name(join.name)) {
                    queue.push_back((join.name, [&path[..], &[join]].concat()));
                }
            }
        }
        let Model { snapshot, nodes, naming, .. } = self.model;
        let exists = nodes.get(name).is_some();
        if let Some(other) =
            self.stray_heartbeat.filter(|_| traces.is_empty() && !exists && !naming.departed.contains(name))
        {
            traces.push(Trace { path: Vec::new(), sign: Sign::StrayHeartbeat(other) });
        }
        traces.sort_by_key(|trace| !trace.sign.is_use());

        let mut unread = snapshot.unread.clone();
        if nodes.all.is_empty() || is_any_in_doubt || (!exists && snapshot.asked.get(name) != Some(&Answer::NotFound)) {
            unread.insert(Source::Nodes);
        }
        if !traces.is_empty() {
            Machine::Alive(traces)
        } else if !unread.is_empty() {
            Machine::Unknown(unread)
        } else {
            Machine::Silent
        }
    }

    fn add_sign(&mut self, name: &str, sign: Sign<'a>) {
        self.signs.add(short_name(name), sign);
    }

    fn join(&mut self, one: &'a str, other: &'a str, witness: Witness<'a>) {
        self.joins.add(short_name(one), Join { name: other, witness });
        self.joins.add(short_name(other), Join { name: one, witness });
    }

    /// Machines that were cloned from one image share an id, so one that two Ready Nodes have tells nothing.
    fn add_identifiers(&mut self) {
        let nodes = self.model.nodes.all;
        let holders: Groups<_, _> =
            nodes.iter().flat_map(|node| node.identifiers.iter().map(move |id| (id, node))).collect();
        for node in nodes.iter().filter(|node| !node.is_ready()) {
            let mut found = HashSet::new();
            for id in &node.identifiers {
                let mut ready = holders.get(id).iter().filter(|holder| holder.is_ready());
                match (ready.next(), ready.next()) {
                    (Some(_), Some(_)) => {}
                    (Some(other), None) if found.insert(other.name()) => {
                        self.add_sign(node.name(), Sign::SameIdentifier(other, id));
                    }
                    (Some(_), None) => {}
                    (None, _) => self.join(node.name(), holders.get(id)[0].name(), Witness::Identifier(id)),
                }
            }
        }
    }

    fn add_names(&mut self) {
        let nodes = &self.model.nodes;
        for node in nodes.all {
            if node.is_ready() {
                self.add_sign(node.name(), Sign::Namesake(node, None));
            } else if let Some(hostname) = node.hostname() {
                self.join(node.name(), hostname, Witness::Hostname);
            }
        }
        let mut labels = Vec::from_iter(&nodes.by_label);
        labels.sort_unstable_by_key(|(label, _)| *label);
        for (&(key, value), having) in labels {
            let Some(node) = having.iter().find(|node| node.is_ready()) else { continue };
            if short_name(value) != short_name(node.name()) {
                self.add_sign(value, Sign::Namesake(node, Some(key)));
            }
        }
    }

    fn add_kubelets(&mut self) {
        let Model { snapshot, nodes, .. } = self.model;
        for name in snapshot.heartbeats.iter().filter(|name| !nodes.is_ready(name)) {
            self.add_sign(name, Sign::Heartbeat(name));
        }
        let mut latest = HashMap::new();
        for event in snapshot.kubelet_events.iter().filter(|event| nodes.get(&event.host).is_none()) {
            let known = latest.entry(&*event.host).or_insert(event);
            if event.time > known.time {
                *known = event;
            }
        }
        for (host, event) in latest {
            if self.model.removal_of(host).is_some_and(|removal| event.time > Some(removal)) {
                self.add_sign(host, Sign::KubeletEvent(event));
            }
        }
    }

    fn add_cut_off_disk(&mut self, cut_off: &CutOff<'a>) {
        let Model { nodes, naming, links, .. } = self.model;
        let volume = cut_off.volume;
        let made_on = self.model.made_on(volume);
        // A driver's id for a node is often its name, even under a key that cannot be known to name nodes.
        let lists = volume.selector.labels().filter(|label| label.is_list() && !names_a_group(label));
        let mut names: BTreeSet<&str> = lists.flat_map(|list| &list.values).map(|value| &**value).collect();
        names.extend(cut_off.nodes.iter().chain(&made_on));
        names.retain(|name| !nodes.is_ready(name));

        let mut signs = self.model.signs_on(volume);
        let maker = made_on.and_then(|name| nodes.get(name)).filter(|node| node.is_ready());
        if let Some(node) = maker {
            signs.push(Sign::MadeOn(volume, node));
        }
        // Many Pods can use one volume, and one sign of each sort is as good as all.
        signs.sort_by_key(|sign| !sign.is_use());
        signs.dedup_by_key(|sign| (sign.is_use(), sign.successor().map(Node::name)));
        let spellings: HashMap<String, &str> = names.iter().map(|name| (short_name(name), *name)).collect();
        for name in spellings.into_values() {
            for &sign in &signs {
                self.add_sign(name, sign);
            }
        }

        if let [node] = *cut_off.nodes {
            let users = links.claim_of(volume).into_iter().flat_map(|claim| links.pods_using(claim));
            let used_on = users.filter(|pod| pod.has_mounted).filter_map(|pod| pod.node.as_deref());
            for other in used_on.chain(made_on).filter(|other| !nodes.is_ready(other) && !nodes.is_ready(node)) {
                self.join(node, other, Witness::Disk(volume));
            }
        }

        let mut lists = volume.selector.labels().filter(|label| naming.lists_nodes(label, Holder::Storage));
        if let Some(list) = lists.find(|list| &*list.key != HOSTNAME && !naming.is_on_a_node(&list.key)) {
            let is_confirmed =
                |name: &str| nodes.get(name).is_some() || naming.departed.contains(name) || made_on == Some(name);
            for name in cut_off.named.nodes.iter().filter(|name| !is_confirmed(name)) {
                self.add_sign(name, Sign::GuessedKey(volume, &list.key));
            }
        }
    }

    /// A disk that one Ready Node can reach, and that was made under another name, shows that the machine has that
    /// name.
    fn add_reachable_disk(&mut self, volume: &'a Volume) {
        if let Some(from) = &volume.moved_from {
            let is_a_later_machine =
                self.model.nodes.get(from).is_some_and(|node| volume.object.is_older_than(&node.object));
            let node = self.model.reaching(volume).find(|node| node.is_ready());
            if let Some(node) = node.filter(|_| !is_a_later_machine) {
                self.add_sign(from, Sign::Moved(volume, node));
            }
            return;
        }
        let Some(made_on) = self.model.made_on(volume).filter(|name| !self.model.nodes.is_ready(name)) else { return };
        let mut reaching = self.model.reaching(volume);
        let Some(node) = reaching.find(|node| node.is_ready()) else { return };
        if volume.disk.path().is_some() || self.model.reaching(volume).all(|other| other.name() == node.name()) {
            self.add_sign(made_on, Sign::NowOn(volume, node));
        }
    }
}
