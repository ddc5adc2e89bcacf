//! Sorts the items by node, and picks the nodes that answer a question.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashSet},
    rc::Rc,
};

use aho_corasick::BuildError;
use jiff::Timestamp;

use super::{
    choices::{Choice, choices},
    item::{Item, Placed, Status},
    leftovers,
    links::Groups,
    machines::{Machine, Machines},
    mention::Search,
    model::Model,
    objects::{Node, Pod, Reference, Volume},
    pods::PodJudge,
    question::{Directory, Lookup, Question, Target, TargetKind},
    snapshot::Snapshot,
    state::{self, Note, State},
};
use crate::orphan;

/// Suggestions take a comparison with every node, and nobody reads many.
const MOST_NAMES_CORRECTED: usize = 5;

pub struct Report<'a> {
    /// The nodes that were asked about, or else those in trouble, the worst first.
    pub nodes: Vec<Diagnosis<'a>>,
    pub unanswered: Vec<Unanswered<'a>>,
    /// The Pods and claims that were asked about, with a claim's Pods. It is empty if a node was asked about too.
    pub subjects: HashSet<&'a Reference>,
}

pub struct Diagnosis<'a> {
    pub name: &'a str,
    pub node: Option<&'a Node>,
    pub state: State,
    pub since: Option<Timestamp>,
    pub notes: Vec<Note<'a>>,
    /// An item that is put down to several nodes is shared between them.
    pub items: Vec<Rc<Item<'a>>>,
    /// How many of its volumes `recover` has given up. They are kept, and are no trouble.
    pub given_up: usize,
    /// This is `None` for a Ready Node.
    pub machine: Option<Machine<'a>>,
    pub choices: BTreeSet<Choice<'a>>,
}

/// A part of the question that leads to no node.
pub enum Unanswered<'a> {
    UnknownName {
        name: &'a str,
        suggestions: Vec<&'a str>,
    },
    AmbiguousName {
        name: &'a str,
        nodes: Vec<&'a str>,
    },
    NoSuchObject(&'a Target),
    /// No node holds up this Pod, or this claim and its Pods.
    NotHeldUp(&'a Reference, Vec<&'a Pod>),
}

impl Diagnosis<'_> {
    /// `Terminating` counts every item that is being deleted, whatever its status.
    pub fn count(&self, status: Status) -> usize {
        let counts_deletions = status == Status::Catalogued(orphan::Status::Terminating);
        let counts =
            |item: &Item<'_>| if counts_deletions { item.object.deleted.is_some() } else { item.status == status };
        self.items.iter().filter(|item| counts(item)).count()
    }

    fn is_in_trouble(&self) -> bool {
        let is_tainted = self.notes.iter().any(|note| matches!(note, Note::OutOfService));
        let is_unfinished = self.choices.iter().any(|choice| matches!(choice, Choice::Resume(_)));
        let is_down = !matches!(self.state, State::Ready | State::Missing);
        is_down || !self.items.is_empty() || is_tainted || is_unfinished
    }
}

pub fn diagnose<'a>(snapshot: &'a Snapshot, question: &'a Question) -> Report<'a> {
    let model = Model::new(snapshot);
    let directory = Directory::new(&model);
    let mut leaving = directory.meant_by(question);
    leaving.retain(|name| model.nodes.get(name).is_some());
    let mut sorter = Sorter::new(&model, &leaving);
    let mut report = Report { nodes: Vec::new(), unanswered: Vec::new(), subjects: HashSet::new() };

    if question.is_overview {
        for name in directory.nodes.keys().chain(&Vec::from_iter(sorter.items.keys().copied())).collect::<BTreeSet<_>>()
        {
            if let Some(diagnosis) = sorter.diagnosis(name).filter(Diagnosis::is_in_trouble) {
                report.nodes.push(diagnosis);
            }
        }
        let harm = [Status::Blocked, Status::Stranded];
        report.nodes.sort_by_cached_key(|node| {
            (Reverse(harm.map(|status| node.count(status))), Reverse(node.items.len()), node.state)
        });
        return report;
    }

    let mut names = Vec::new();
    for typed in &question.nodes {
        let name = match directory.look_up(typed) {
            Lookup::One(name) => name,
            Lookup::Unknown => typed,
            Lookup::Several(nodes) => {
                report.unanswered.push(Unanswered::AmbiguousName { name: typed, nodes });
                continue;
            }
        };
        if sorter.is_known(name) {
            names.push(name);
        } else {
            let is_early = report.unanswered.len() < MOST_NAMES_CORRECTED;
            let suggestions = if is_early { directory.suggestions(typed) } else { Vec::new() };
            report.unanswered.push(Unanswered::UnknownName { name: typed, suggestions });
        }
    }
    let names_no_node = names.is_empty();
    for target in &question.objects {
        if names_no_node && let Some((object, pods)) = sorter.find(target) {
            report.subjects.insert(object);
            report.subjects.extend(pods.iter().map(|pod| &pod.object));
        }
        match sorter.nodes_behind(target) {
            Ok(nodes) => names.extend(nodes),
            Err(unanswered) => report.unanswered.push(unanswered),
        }
    }
    let mut seen = HashSet::new();
    for name in names.into_iter().filter(|name| seen.insert(*name)) {
        if let Some(diagnosis) = sorter.diagnosis(name) {
            report.nodes.push(diagnosis);
        }
    }
    report
}

/// The search for the nodes that `question` names, or that hold up what it names.
pub fn search_for(snapshot: &Snapshot, question: &Question) -> Result<Search, BuildError> {
    let model = Model::new(snapshot);
    let mut directory = Directory::new(&model);
    let mut wanted = directory.meant_by(question);
    if !question.objects.is_empty() {
        let sorter = Sorter::new(&model, &BTreeSet::new());
        wanted.extend(question.objects.iter().flat_map(|target| sorter.nodes_behind(target)).flatten());
    }
    for name in &wanted {
        directory.nodes.entry(name).or_default();
    }
    Search::new(directory.nodes.iter().map(|(name, hostname)| (*name, *hostname, wanted.contains(name))))
}

struct Sorter<'m, 'a> {
    model: &'m Model<'a>,
    machines: Machines<'m, 'a>,
    items: BTreeMap<&'a str, Vec<Rc<Item<'a>>>>,
    /// The objects of the catalogue's `report` kinds, by their Node.
    reported: Groups<&'a str, &'a Reference>,
    given_up: Groups<&'a str, &'a Volume>,
}

impl<'m, 'a> Sorter<'m, 'a> {
    fn new(model: &'m Model<'a>, leaving: &BTreeSet<&'a str>) -> Self {
        let judge = PodJudge::new(model, leaving);
        let all = (model.snapshot.pods.iter().filter_map(|pod| judge.judge(pod)))
            .chain(leftovers::stranded(model))
            .chain(leftovers::at_risk(model, leaving))
            .chain(leftovers::catalogued(model))
            .chain(leftovers::mentions(model));
        let mut items = BTreeMap::<_, Vec<_>>::new();
        // A Node that is hidden may be healthy, and then nothing that names it is in trouble.
        for Placed { item, nodes } in all.filter(|placed| !placed.nodes.iter().any(|node| model.is_hidden(node))) {
            let item = Rc::new(item);
            for node in nodes {
                items.entry(node).or_default().push(item.clone());
            }
        }
        let catalogued = model.snapshot.catalogued.iter();
        let reported = catalogued.map(|catalogued| (&*catalogued.node, &catalogued.object)).collect();
        let given_up = Groups::by(&model.snapshot.volumes, |volume| {
            volume.given_up_with.as_deref().filter(|_| model.is_given_up(volume))
        });
        Sorter { model, machines: Machines::new(model), items, reported, given_up }
    }

    fn is_known(&self, name: &'a str) -> bool {
        let was_recovered = !self.given_up.get(name).is_empty() || !self.model.unfinished_on(name).is_empty();
        self.model.nodes.get(name).is_some()
            || self.items.contains_key(name)
            || self.model.is_hidden(name)
            || was_recovered
    }

    /// Returns `None` for a name that has no Node, and that nothing is put down to.
    fn diagnosis(&mut self, name: &'a str) -> Option<Diagnosis<'a>> {
        if !self.is_known(name) {
            return None;
        }
        let model = self.model;
        let node = model.nodes.get(name);
        let mut items = self.items.remove(name).unwrap_or_default();
        // The sort is stable and mentions were added last, so an object that has another status keeps that.
        items.sort_by_key(|item| (&item.object.kind.name, item.object.key(), &item.object.uid));
        items.dedup_by(|later, first| later.status == Status::Mention && is_same(later.object, first.object));
        let borrowed = Vec::from_iter(items.iter().map(|item| &**item));

        let mut notes = Vec::new();
        let (state, since) = match node {
            Some(node) => {
                let older = self.reported.get(name).iter().copied().filter(|object| object.is_older_than(&node.object));
                notes = state::notes(model, node, older.collect(), &borrowed);
                state::of_node(node, &notes)
            }
            None if model.is_hidden(name) => (State::Hidden, None),
            None => (State::Missing, model.removal_of(name)),
        };
        let machine = (!model.nodes.is_ready(name) && state != State::Hidden).then(|| self.machines.of(name));
        let choices = choices(model, name, machine.as_ref(), &borrowed);
        let given_up = self.given_up.get(name).len();
        Some(Diagnosis { name, node, state, since, notes, items, given_up, machine, choices })
    }

    /// The object, and the Pods that it is or that use it.
    fn find(&self, target: &'a Target) -> Option<(&'a Reference, Vec<&'a Pod>)> {
        let Model { snapshot, links, .. } = self.model;
        match target.kind {
            TargetKind::Pod => {
                let pod = snapshot.pods.iter().find(|pod| pod.object.key() == (&target.namespace, &target.name));
                pod.map(|pod| (&pod.object, vec![pod]))
            }
            TargetKind::PersistentVolumeClaim => {
                let claim = links.claim(&target.namespace, &target.name);
                claim.map(|claim| (&claim.object, links.pods_using(claim).to_vec()))
            }
        }
    }

    /// The nodes that hold up a Pod, or a claim or any Pod that uses it.
    fn nodes_behind(&self, target: &'a Target) -> Result<Vec<&'a str>, Unanswered<'a>> {
        let links = &self.model.links;
        let (object, pods) = self.find(target).ok_or(Unanswered::NoSuchObject(target))?;

        let is_about_it = |item: &Rc<Item<'a>>| {
            let is_held_up = matches!(item.status, Status::Blocked | Status::Stranded);
            is_held_up && (item.object == object || pods.iter().any(|pod| pod.object == *item.object))
        };
        let holding = self.items.iter().filter(|(_, items)| items.iter().any(is_about_it));
        let mut nodes = BTreeSet::from_iter(holding.map(|(node, _)| *node));
        // A Pod that will be replaced is no item, and nor is what names a hidden Node, but those nodes still explain
        // it.
        let mut behind = Vec::from_iter(pods.iter().filter_map(|pod| pod.node.as_deref()));
        let claims =
            pods.iter().flat_map(|pod| links.claims_of(pod)).chain(links.claim(&target.namespace, &target.name));
        for volume in claims.filter_map(|claim| links.volume_of(claim)) {
            behind.extend(
                self.model.cut_off.get(&*volume.object.name).into_iter().flat_map(|cut_off| cut_off.nodes.iter()),
            );
        }
        nodes.extend(behind.into_iter().filter(|node| !self.model.nodes.is_ready(node) && self.is_known(node)));
        if nodes.is_empty() { Err(Unanswered::NotHeldUp(object, pods)) } else { Ok(nodes.into_iter().collect()) }
    }
}

fn is_same(one: &Reference, other: &Reference) -> bool {
    one.kind.name == other.kind.name && one.key() == other.key() && one.uid == other.uid
}
