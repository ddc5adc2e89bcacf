//! One object that refers to a node.

use std::rc::Rc;

use strum::VariantNames;

use super::{
    constraint::Cause,
    mention::Mention,
    objects::{Claim, Owner, Pod, Reference, VendorVolume, Volume},
    replicas::Replicas,
};
use crate::orphan::{self, Finding};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// A Pod cannot run because of the node, and nothing will replace it elsewhere.
    Blocked,
    /// A volume, a claim, a capacity or a Pod is tied to a node that is gone.
    Stranded,
    /// A volume, a claim or a Pod would be lost with the Nodes that the user has named.
    AtRisk,
    /// An object of the catalogue has the status that `list-orphans` gives it.
    Catalogued(orphan::Status),
    /// The object names the node, and nothing more is known.
    Mention,
}

impl Status {
    pub fn all() -> impl Iterator<Item = Self> {
        let catalogued = orphan::Status::VARIANTS.iter().filter_map(|name| name.parse().ok()).map(Self::Catalogued);
        [Self::Blocked, Self::Stranded, Self::AtRisk, Self::Mention].into_iter().chain(catalogued)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Blocked => "Blocked",
            Self::Stranded => "Stranded",
            Self::AtRisk => "AtRisk",
            Self::Catalogued(status) => status.into(),
            Self::Mention => "Mention",
        }
    }
}

pub struct Item<'a> {
    pub object: &'a Reference,
    pub status: Status,
    pub subject: Subject<'a>,
    pub causes: Vec<Cause<'a>>,
}

pub enum Subject<'a> {
    Pod(PodTrouble<'a>),
    /// A volume comes with its claim, and with the nodes that it is put down to.
    Volume(&'a Volume, Option<&'a Claim>, Rc<[&'a str]>),
    Claim,
    Capacity,
    Catalogued(&'a Finding),
    /// A VolumeAttachment comes with its volume, that volume's claim, and the Pods that use it.
    Attachment(&'a Finding, Vec<&'a Reference>),
    VendorVolume(&'a VendorVolume, Option<&'a Volume>),
    Mention(&'a Mention),
}

pub struct PodTrouble<'a> {
    pub pod: &'a Pod,
    pub stall: Stall,
    /// What made it. For a Deployment's Pod this is the Deployment, and not the ReplicaSet.
    pub workload: Option<&'a Owner>,
    pub replicas: Option<Replicas>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stall {
    /// It has not started.
    Waiting,
    /// It is bound to a node that has no Node.
    NodeGone,
    /// Its Node is not Ready, and no other Pod is made while it exists.
    NotReplaced,
    /// Its Node is not Ready, and it tolerates that for ever.
    NeverEvicted,
    /// A Pod in its place would have no other Node to run on.
    Confined,
    /// It has no controller to make it again.
    Bare,
}

impl<'a> Item<'a> {
    pub fn is_a_pod(&self) -> bool {
        matches!(self.subject, Subject::Pod(_))
    }

    /// The claim that is bound to it, if it is a volume.
    pub fn claim_of_volume(&self) -> Option<&'a Reference> {
        let Subject::Volume(_, claim, _) = self.subject else { return None };
        claim.map(|claim| &claim.object)
    }

    /// The objects that lead from this one to the node.
    pub fn chain(&self) -> Vec<&'a Reference> {
        let mut chain = match &self.subject {
            Subject::Attachment(_, users) => users.clone(),
            Subject::VendorVolume(_, volume) => Vec::from_iter(volume.map(|volume| &volume.object)),
            _ => Vec::new(),
        };
        for link in self.causes.iter().flat_map(|cause| cause.constraint.chain()) {
            if link != self.object && !chain.contains(&link) {
                chain.push(link);
            }
        }
        chain
    }
}

/// An item, with the nodes that it is shown under.
pub struct Placed<'a> {
    pub item: Item<'a>,
    pub nodes: Vec<&'a str>,
}
