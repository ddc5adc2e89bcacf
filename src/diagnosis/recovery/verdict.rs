//! What the user asserts, and whether the cluster contradicts it.

use std::collections::BTreeSet;

use super::hold::{Hold, none_is_kept};
use crate::diagnosis::{
    machines::{Machine, Trace},
    model::Model,
    objects::{Claim, Node, Pod, Reference, Volume},
    question::Question,
    signs::Sign,
    snapshot::{Answer, Source},
};

/// Without these, not even a fence can be judged.
const FOR_EVERY_FACT: [Source; 6] =
    [Source::Nodes, Source::Leases, Source::Volumes, Source::Claims, Source::Attachments, Source::Pods];

pub struct Request {
    pub question: Question,
    pub fact: Fact,
    /// The namespace and name of each claim that the user has singled out. If there are any, no other is touched.
    pub claims: BTreeSet<(String, String)>,
    /// The volumes whose disks the user has seen to be empty. If there are any, no other is promised to a new claim.
    pub new_volumes: BTreeSet<String>,
}

/// The one thing that the cluster cannot know. Each also asserts that nothing runs under the node's name.
#[derive(Clone, PartialEq, Eq)]
pub enum Fact {
    PoweredOff,
    MovedTo(String),
    DisksLost,
}

impl Request {
    pub(super) fn names(&self, (namespace, name): (&str, &str)) -> bool {
        self.claims.contains(&(namespace.into(), name.into()))
    }

    pub(super) fn names_node(&self, node: &str) -> bool {
        self.question.nodes.iter().any(|named| named == node)
    }

    pub fn is_a_move(&self) -> bool {
        matches!(self.fact, Fact::MovedTo(_))
    }

    pub(super) fn gives_up(&self, node: &str) -> bool {
        self.fact == Fact::DisksLost && self.names_node(node)
    }

    pub(super) fn offers(&self, volume: &Volume) -> bool {
        self.new_volumes.contains(&*volume.object.name)
    }
}

/// The Nodes that a job rests on, as they were judged. Only the planner can make one, and every write takes one.
#[derive(Clone)]
pub struct Verdict<'a> {
    pub(super) standings: Vec<Standing<'a>>,
}

#[derive(Clone, Copy)]
pub struct Standing<'a> {
    pub name: &'a str,
    pub node: Option<&'a Node>,
}

impl<'a> Verdict<'a> {
    pub fn standings(&self) -> &[Standing<'a>] {
        &self.standings
    }

    /// The node that the job is shown under.
    pub fn node(&self) -> &'a str {
        self.standings[0].name
    }
}

impl Standing<'_> {
    /// The uid of its Node and whether that is Ready, which must not change between the verdict and a write.
    pub fn essence(&self) -> Option<(Box<str>, bool)> {
        self.node.map(|node| (node.object.uid.clone(), node.is_ready()))
    }
}

/// One of the nodes that the user has named.
pub(super) struct Named<'a> {
    pub name: &'a str,
    pub node: Option<&'a Node>,
    pub verdict: Verdict<'a>,
    /// This is `None` for a Ready Node.
    pub machine: Option<Machine<'a>>,
}

impl<'a> Named<'a> {
    pub fn is_ready(&self) -> bool {
        self.machine.is_none()
    }

    pub fn traces(&self) -> &[Trace<'a>] {
        self.machine.as_ref().map_or(&[], Machine::traces)
    }

    /// Whether the snapshot shows this node truly.
    pub fn is_seen(&self, model: &Model<'a>) -> Result<(), Hold<'a>> {
        let snapshot = model.snapshot;
        let mut unread = &snapshot.unread & &BTreeSet::from(FOR_EVERY_FACT);
        if snapshot.nodes.is_empty() {
            unread.insert(Source::Nodes);
        }
        if !unread.is_empty() {
            return Err(Hold::Unread(unread));
        }
        for Standing { name, node } in &self.verdict.standings {
            if node.is_none() && snapshot.asked.get(*name) != Some(&Answer::NotFound) {
                return Err(Hold::NotSurelyGone(name));
            }
        }
        match snapshot.volumes.iter().find(|volume| volume.has_unreadable_memo) {
            Some(volume) => Err(Hold::UnreadableMemo(volume)),
            None => Ok(()),
        }
    }

    /// A Ready Node is never fenced, but it can lack the disks of claims that the user names, or that were moved to it.
    pub fn may_be_down(&self, model: &Model<'a>, request: &Request) -> Result<(), Hold<'a>> {
        let may_lack_disks = match request.fact {
            Fact::PoweredOff => false,
            Fact::MovedTo(_) => !request.claims.is_empty() || self.has_one_move_to_correct(model),
            Fact::DisksLost => !request.claims.is_empty(),
        };
        if self.is_ready() && !may_lack_disks {
            return Err(Hold::NodeIsReady);
        }
        if let Some(trace) = self.traces().iter().find(|trace| matches!(trace.sign, Sign::Heartbeat(_))) {
            return Err(Hold::Use(trace.clone()));
        }
        none_is_kept(self.node.map(|node| &node.object))
    }

    /// If the disks of several machines have been moved here, only the user can say which are meant.
    fn has_one_move_to_correct(&self, model: &Model<'a>) -> bool {
        let mut origins = BTreeSet::new();
        for volume in &model.snapshot.volumes {
            if let Some(origin) = volume.unconfirmed_origin()
                && model.reaching(volume).any(|node| node.name() == self.name)
            {
                origins.insert(origin);
            }
        }
        origins.len() == 1
    }
}

/// A claim, a volume, or both, on nodes that the user has named and that nothing has refused.
pub(super) struct Storage<'n, 'a> {
    pub request: &'a Request,
    pub nodes: Vec<&'n Named<'a>>,
    pub claim: Option<&'a Claim>,
    pub volume: Option<&'a Volume>,
}

impl<'a> Storage<'_, 'a> {
    /// Whether the user has named the claim, and so overrules hints.
    pub fn is_named(&self) -> bool {
        self.claim.is_some_and(|claim| self.request.names(claim.object.key()))
    }

    /// What the user knows `volume` by.
    pub fn shown(&self, volume: &'a Volume) -> &'a Reference {
        self.claim.map_or(&volume.object, |claim| &claim.object)
    }

    pub fn is_chosen(&self) -> bool {
        self.request.claims.is_empty() || self.is_named()
    }

    /// The node that it is shown under.
    pub fn node(&self) -> &'a str {
        self.nodes[0].name
    }

    pub fn verdict(&self) -> Verdict<'a> {
        Verdict { standings: self.nodes.iter().flat_map(|named| named.verdict.standings.iter().copied()).collect() }
    }

    pub fn traces(&self) -> impl Iterator<Item = &Trace<'a>> {
        self.nodes.iter().flat_map(|named| named.traces())
    }

    pub fn pods(&self, model: &Model<'a>) -> Vec<&'a Pod> {
        self.claim.map_or(Vec::new(), |claim| model.links.pods_using(claim).to_vec())
    }

    /// The rules that hold under both of the facts that touch storage, and that nothing overrules.
    pub fn is_idle(&self, model: &Model<'a>) -> Result<(), Hold<'a>> {
        if !model.snapshot.unread.is_empty() {
            return Err(Hold::Unread(model.snapshot.unread.clone()));
        }
        none_is_kept(self.claim.map(|claim| &claim.object))?;
        none_is_kept(self.volume.map(|volume| &volume.object))?;
        let mut signs = self.volume.into_iter().flat_map(|volume| model.signs_on(volume));
        if let Some(sign) = signs.find(|sign| sign.is_use()) {
            return Err(Hold::Use(Trace { path: Vec::new(), sign }));
        }
        for pod in self.pods(model).into_iter().filter(|pod| !pod.is_finished()) {
            let Some(node) = pod.node.as_deref() else { continue };
            let is_spoken_for = self.nodes.iter().any(|named| named.name == node && !named.is_ready());
            let cannot_have_it = model.nodes.is_ready(node) && !pod.has_mounted;
            if !is_spoken_for && !cannot_have_it {
                return Err(Hold::UsedFrom(pod));
            }
        }
        Ok(())
    }

    /// On a Ready Node, only the kubelet's own word shows that a disk is not there.
    pub fn is_out_of_reach(&self, model: &Model<'a>) -> Result<(), Hold<'a>> {
        for named in self.nodes.iter().filter(|named| named.is_ready()) {
            let fails_there = |pod: &'a Pod| {
                let failure = self.volume.and_then(|volume| model.links.failed_mount(pod, volume));
                pod.node.as_deref() == Some(named.name) && !pod.is_finished() && failure.is_some()
            };
            if !self.pods(model).into_iter().any(fails_there) {
                return Err(Hold::NoFailedMount);
            }
        }
        Ok(())
    }
}
