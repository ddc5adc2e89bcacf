//! A snapshot, indexed, with the volumes that no Ready Node can reach.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use jiff::Timestamp;

use super::{
    links::{Groups, Links},
    naming::{Holder, Named, Naming, names_a_group},
    node_sets::{Fields, NodeIndex},
    objects::{Capacity, Event, Memo, Node, Volume},
    selector::Selector,
    snapshot::{Answer, Snapshot},
};

/// A selector for a zone or a pool is put down to at most this many of its Nodes. Otherwise the outage of a zone would
/// list each of its volumes under each of its Nodes.
pub const MOST_OF_A_GROUP: usize = 32;

pub struct Model<'a> {
    pub snapshot: &'a Snapshot,
    pub nodes: NodeIndex<'a>,
    pub naming: Naming<'a>,
    pub links: Links<'a>,
    /// These are by the volume's name.
    pub cut_off: BTreeMap<&'a str, Rc<CutOff<'a>>>,
    cut_off_by_node: Groups<&'a str, Rc<CutOff<'a>>>,
    removals: Groups<&'a str, &'a Event>,
}

/// A volume that no Ready Node can reach.
pub struct CutOff<'a> {
    pub volume: &'a Volume,
    /// What its selector names.
    pub named: Named<'a>,
    /// The nodes that it is put down to: those that it names or that can reach it, or else the one that it was made on.
    pub nodes: Rc<[&'a str]>,
    /// Whether no Node at all can reach it.
    pub is_unreachable: bool,
}

impl<'a> Model<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let nodes = NodeIndex::new(snapshot);
        let naming = Naming::new(snapshot, &nodes);
        let links = Links::new(snapshot);
        let removals = Groups::by(&snapshot.node_removals, |event| Some(&*event.subject_name));
        let mut model = Model {
            snapshot,
            nodes,
            naming,
            links,
            cut_off: BTreeMap::new(),
            cut_off_by_node: Groups::default(),
            removals,
        };
        for volume in &snapshot.volumes {
            let Some(cut_off) = model.judge(volume).map(Rc::new) else { continue };
            for node in cut_off.nodes.iter() {
                model.cut_off_by_node.add(node, cut_off.clone());
            }
            model.cut_off.insert(&volume.object.name, cut_off);
        }
        model
    }

    fn judge(&self, volume: &'a Volume) -> Option<CutOff<'a>> {
        if volume.selector.admits_every_node() || self.reaching(volume).any(Node::is_ready) {
            return None;
        }
        let named = self.named_by(&volume.selector, Holder::Storage);
        let mut nodes = named.nodes.clone();
        nodes.extend(self.reaching(volume).take(MOST_OF_A_GROUP).map(Node::name));
        if nodes.is_empty() {
            nodes.extend(self.made_on(volume));
        }
        let is_unreachable = self.reaching(volume).next().is_none();
        Some(CutOff { volume, named, nodes: nodes.into_iter().collect(), is_unreachable })
    }

    /// The Nodes on which `volume` can be mounted.
    pub fn reaching(&self, volume: &'a Volume) -> impl Iterator<Item = &'a Node> {
        self.nodes.meeting(&volume.selector, Fields::Matched)
    }

    pub fn named_by(&self, selector: &'a Selector, holder: Holder) -> Named<'a> {
        self.naming.named_by(selector, holder, &self.nodes)
    }

    pub fn cut_off_with(&self, node: &'a str) -> &[Rc<CutOff<'a>>] {
        self.cut_off_by_node.get(node)
    }

    pub fn made_on(&self, volume: &'a Volume) -> Option<&'a str> {
        self.links.claim_of(volume)?.selected_node.as_deref()
    }

    /// What `capacity` names, if no Node can reach it.
    pub fn unreachable(&self, capacity: &'a Capacity) -> Option<Named<'a>> {
        let is_unreachable = self.nodes.meeting(&capacity.selector, Fields::Matched).next().is_none();
        is_unreachable.then(|| self.named_by(&capacity.selector, Holder::Storage))
    }

    /// When Kubernetes last removed a Node of this name, if an Event still tells.
    pub fn removal_of(&self, name: &'a str) -> Option<Timestamp> {
        self.removals.get(name).iter().filter_map(|event| event.time).max()
    }

    /// Whether `recover` has given `volume` up, and no claim has taken it since.
    pub fn is_given_up(&self, volume: &'a Volume) -> bool {
        volume.is_written_off() && self.links.claim_of(volume).is_none()
    }

    /// The memos for `node` whose claim or volume has gone, each with its bearer.
    pub fn unfinished_on(&self, node: &str) -> Vec<(&'a Volume, &'a Memo)> {
        let has_gone = |memo: &'a Memo| {
            let object = match &memo.namespace {
                Some(namespace) => self.links.claim(namespace, &memo.name).map(|claim| &claim.object),
                None => self.links.volume(&memo.name).map(|volume| &volume.object),
            };
            object.is_none_or(|object| object.uid != memo.uid)
        };
        self.links.memos().filter(|(_, memo)| *memo.node == *node && has_gone(memo)).collect()
    }

    pub fn is_hidden(&self, name: &str) -> bool {
        self.nodes.get(name).is_none() && self.snapshot.asked.get(name) == Some(&Answer::Withheld)
    }

    /// Each name that something gives for a node and that is no Node's, with the hostname that a selector has for it.
    pub fn absent_nodes(&self) -> BTreeMap<&'a str, Option<&'a str>> {
        let mut names: BTreeSet<&str> = self.naming.departed.clone();
        let mut hostnames = BTreeMap::new();
        let mut add = |named: &Named<'a>| {
            names.extend(&named.nodes);
            hostnames.extend(named.hostnames.iter().copied());
        };
        for cut_off in self.cut_off.values() {
            add(&cut_off.named);
        }
        for named in self.snapshot.capacities.iter().filter_map(|capacity| self.unreachable(capacity)) {
            add(&named);
        }
        for pod in self.snapshot.pods.iter().filter(|pod| pod.waits_to_start()) {
            add(&self.named_by(&pod.selector, Holder::Pod));
            for device in self.links.devices_of(pod) {
                add(&self.named_by(&device.selector, Holder::Pod));
            }
            for volume in self.links.claims_of(pod).filter_map(|claim| self.links.volume_of(claim)) {
                add(&self.named_by(&volume.selector, Holder::Storage));
            }
        }
        names.extend(self.cut_off.values().filter_map(|cut_off| cut_off.nodes.first()));
        names.retain(|name| self.nodes.get(name).is_none());
        names.into_iter().map(|name| (name, hostnames.get(name).copied())).collect()
    }
}

impl CutOff<'_> {
    /// Whether each term of its selector names nodes, and all of them are among `nodes`.
    pub fn is_confined_to(&self, nodes: &BTreeSet<&str>) -> bool {
        !self.named.is_open && !self.named.nodes.is_empty() && self.named.nodes.is_subset(nodes)
    }
}

/// Whether the data of `volume` may be on particular machines. A zone's disk and a file share outlive any one of them.
pub fn is_on_machines(volume: &Volume) -> bool {
    let has_names = volume.selector.terms.iter().any(|term| !term.names.is_empty());
    let has_own_label = volume.selector.labels().any(|label| !names_a_group(label));
    let is_a_path = volume.disk.path().is_some();
    !volume.selector.admits_every_node() && (is_a_path || has_names || has_own_label)
}
