//! The objects that were read of one kind, and the filter that picks those to be judged.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;

use super::{
    catalog::Policy,
    nodes::{Names, Nodes},
    object::Object,
    rule::Kind,
};

/// What is held of one object as it is read.
pub enum Sighting {
    Whole(Arc<Object>),
    /// The object is only counted, since its Node was alive before the read or was not asked about. It is never
    /// deleted, and still shows that its Node has an object of the kind.
    Counted {
        node: Arc<str>,
        is_admitted: bool,
    },
}

impl Sighting {
    /// `alive` are Nodes that were read before the object. Only what `filter` holds is kept of theirs.
    pub fn new(object: Object, alive: &Nodes, filter: &Filter, now: Timestamp) -> Self {
        if filter.holds(&object) {
            return Sighting::Whole(object.into());
        }
        let Some(name) = object.node() else { return Sighting::Whole(object.into()) };
        let is_admitted = filter.admits(Some(name), object.created, now);
        match alive.get(name) {
            Some(node) => Sighting::Counted { node: node.name.clone(), is_admitted },
            None if !filter.admits_node(Some(name)) => Sighting::Counted { node: name.into(), is_admitted },
            None => Sighting::Whole(object.into()),
        }
    }
}

pub struct View {
    pub kind: Arc<Kind>,
    /// The objects that were held whole.
    pub objects: Vec<Arc<Object>>,
    /// When the last object had arrived.
    pub received: Instant,
    /// The nodes of the objects that were only counted, and of any from outside the selection.
    pub other_nodes: Vec<Arc<str>>,
    /// How many of the counted objects the filter admits, and how many it does not.
    pub admitted: usize,
    pub filtered_out: usize,
}

impl View {
    pub fn new(kind: Arc<Kind>, sightings: impl IntoIterator<Item = Sighting>, received: Instant) -> Self {
        let mut view = View { kind, objects: vec![], received, other_nodes: vec![], admitted: 0, filtered_out: 0 };
        for sighting in sightings {
            match sighting {
                Sighting::Whole(object) => view.objects.push(object),
                Sighting::Counted { node, is_admitted } => {
                    view.other_nodes.push(node);
                    *(if is_admitted { &mut view.admitted } else { &mut view.filtered_out }) += 1;
                }
            }
        }
        view.other_nodes.sort_unstable();
        view.other_nodes.dedup();
        view.other_nodes.shrink_to_fit();
        view
    }

    pub fn has_objects(&self) -> bool {
        self.objects.len() + self.admitted + self.filtered_out > 0
    }

    /// The names of the live Nodes that have an object under their own name.
    pub fn supplied(&self, nodes: &Nodes) -> Names {
        let named =
            self.objects.iter().filter_map(|object| object.node()).chain(self.other_nodes.iter().map(|node| &**node));
        named.filter_map(|node| nodes.get(node)).map(|node| node.name.clone()).collect()
    }

    /// The objects that name a node which `filter` admits and which does not exist.
    pub fn without_node(&self, nodes: &Nodes, filter: &Filter) -> impl Iterator<Item = &Object> {
        let is_missing = |node: &str| filter.admits_node(Some(node)) && !nodes.contains(node);
        self.objects.iter().map(Arc::as_ref).filter(move |object| object.node().is_some_and(is_missing))
    }
}

/// Narrows the objects that are judged. It never narrows the Nodes that they are judged against.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// The nodes whose objects pass. If it is empty, those of every node do.
    pub nodes: HashSet<Box<str>>,
    pub older_than: Option<Duration>,
    /// Whether to hold every object of a `report` kind, so that its age can be compared with its Node's.
    pub holds_reported: bool,
}

impl Filter {
    /// Whether `object` is wanted whole even if its Node is alive.
    pub fn holds(&self, object: &Object) -> bool {
        object.node().is_some_and(|node| self.nodes.contains(node))
            || (self.holds_reported && object.kind.rule.risk(Policy::Report).is_some())
    }

    pub fn admits(&self, node: Option<&str>, created: Option<Timestamp>, now: Timestamp) -> bool {
        let age = || created.and_then(|created| Duration::try_from(now.duration_since(created)).ok());
        self.admits_node(node) && self.older_than.is_none_or(|least| age().unwrap_or_default() >= least)
    }

    fn admits_node(&self, node: Option<&str>) -> bool {
        self.nodes.is_empty() || node.is_some_and(|node| self.nodes.contains(node))
    }
}
