//! What a plan consists of. Each job has a [`Verdict`], so only the planner can make one.

use std::slice;

use jiff::Timestamp;

use super::{hold::Held, verdict::Verdict};
use crate::diagnosis::{
    machines::Trace,
    objects::{Attachment, Claim, Memo, Node, Owner, Pod, Publisher, Reference, Volume},
    replicas::Replicas,
    report::Unanswered,
};

#[derive(Default)]
pub struct Plan<'a> {
    pub jobs: Vec<Job<'a>>,
    pub held: Vec<Held<'a>>,
    /// The signs of life of each named node, whether or not they hold anything back.
    pub signs: Vec<(&'a str, Trace<'a>)>,
    pub unanswered: Vec<Unanswered<'a>>,
    /// The claims that the user has named and that do not exist.
    pub unknown_claims: Vec<&'a (String, String)>,
    /// The volumes that the user has named and that do not exist.
    pub unknown_volumes: Vec<&'a str>,
}

impl Plan<'_> {
    /// A promise keeps every other claim from a twin just as a reservation does, and a volume can have only one.
    pub(super) fn drop_promised_reservations(&mut self) {
        let promises = self.jobs.iter().flat_map(Job::promises);
        let promised = Vec::from_iter(promises.map(|promise| &promise.volume.object));
        for job in &mut self.jobs {
            if let Job::Fence(Fence { twins, .. }) | Job::GiveUp(GiveUp { twins, .. }) | Job::Move(Move { twins, .. }) =
                job
            {
                twins.retain(|reservation| !promised.contains(&&reservation.twin.object));
            }
        }
    }
}

pub enum Job<'a> {
    Provide(Provision<'a>),
    Fence(Fence<'a>),
    Spare(Spare<'a>),
    GiveUp(GiveUp<'a>),
    Move(Move<'a>),
    Protect(Protection<'a>),
    Resume(Resume<'a>),
}

/// Gives a volume to a claim that is waiting, before the node's other jobs take one out of use that it could have had.
pub struct Provision<'a> {
    pub verdict: Verdict<'a>,
    pub promise: Promise<'a>,
}

/// Lets the Pods and the attached volumes of a node go.
pub struct Fence<'a> {
    pub verdict: Verdict<'a>,
    /// A Node that exists is tainted, and Kubernetes does the rest. Otherwise the Pods and attachments are deleted.
    pub node: Option<&'a Node>,
    pub pods: Vec<&'a Pod>,
    pub attachments: Vec<&'a Attachment>,
    /// The claims that go with those Pods, because they own them or are all that holds them.
    pub claims: Vec<&'a Claim>,
    /// The volumes of those claims that are not under `Retain` yet.
    pub volumes: Vec<&'a Volume>,
    /// The twins that the claims of the new Pods could get.
    pub twins: Vec<Reservation<'a>>,
    pub promises: Vec<Promise<'a>>,
}

/// Keeps a free volume on `node` for the next claim that has the name of `claim`.
#[derive(Clone, Copy)]
pub struct Promise<'a> {
    pub volume: &'a Volume,
    pub node: &'a Node,
    pub claim: &'a Claim,
    /// Each Pod has an ephemeral claim made anew, so under `Retain` the next would find no volume.
    pub keeps_policy: bool,
}

/// Keeps every claim from a volume that may stand for the disk of the volume called `original`.
#[derive(Clone, Copy)]
pub struct Reservation<'a> {
    pub twin: &'a Volume,
    pub original: &'a str,
}

impl<'a> Reservation<'a> {
    pub(super) fn of(twin: &'a Volume, original: &'a Volume) -> Self {
        Reservation { twin, original: &original.object.name }
    }
}

/// Makes the twin of `original` on `node`, reserved, before the provisioner can publish it.
pub struct Guard<'a> {
    pub object: Reference,
    pub original: &'a Volume,
    pub node: &'a Node,
    pub publisher: Publisher,
}

/// Keeps a dead node's volume that has no claim from being erased, or given to a new claim.
pub struct Spare<'a> {
    pub verdict: Verdict<'a>,
    pub volume: &'a Volume,
}

/// Deletes a claim whose disk is lost.
pub struct GiveUp<'a> {
    pub verdict: Verdict<'a>,
    pub claim: &'a Claim,
    /// This is `None` for a claim that is Lost.
    pub volume: Option<&'a Volume>,
    /// The volumes of other claims that go with its Pods, and that are not under `Retain` yet.
    pub other_volumes: Vec<&'a Volume>,
    /// The twins that its new claim could get.
    pub twins: Vec<Reservation<'a>>,
    pub promises: Vec<Promise<'a>>,
    /// These Pods are on the dead node or have finished, and go before the claim.
    pub pods_before: Vec<&'a Pod>,
    /// These are on a Ready Node. They go after the claim, or a new one would take hold of it at once.
    pub pods_after: Vec<&'a Pod>,
    pub maker: Maker<'a>,
    pub replicas: Option<Replicas>,
    /// The volume on which an earlier run has left a memo for this claim.
    pub bearer: Option<&'a Volume>,
}

/// Who makes a claim again.
#[derive(Clone, Copy)]
pub enum Maker<'a> {
    Recover,
    StatefulSet {
        name: &'a str,
        pod: &'a str,
    },
    Controller(&'a Owner),
    /// Somebody else had asked for its deletion.
    Nobody,
}

/// Deletes a volume, and makes it again for another Node.
pub struct Move<'a> {
    pub verdict: Verdict<'a>,
    pub volume: &'a Volume,
    pub claim: Option<&'a Claim>,
    pub to: &'a Node,
    /// Each label key by which the volume names its node, with the new Node's value.
    pub labels: Vec<(&'a str, &'a str)>,
    /// The machine's twins, every twin on the new Node, and those that a lead points to.
    pub twins: Vec<Reservation<'a>>,
    /// If the disk may be on another Node after all, this is the earliest time at which it can have left its own.
    pub unconfirmed_since: Option<Timestamp>,
    pub guards: Vec<Guard<'a>>,
    /// The stand-in that an earlier run has made.
    pub bearer: Option<&'a Volume>,
}

/// Keeps every claim from the machine's disks on its new Node, while their move waits for a free volume.
pub struct Protection<'a> {
    pub verdict: Verdict<'a>,
    pub to: &'a Node,
    pub twins: Vec<Reservation<'a>>,
    pub guards: Vec<Guard<'a>>,
}

/// Does what a memo says, now that its claim or volume has gone.
pub struct Resume<'a> {
    pub verdict: Verdict<'a>,
    pub bearer: &'a Volume,
    pub memo: &'a Memo,
    /// This and the fields below are for a move. A provisioner can publish twins until the volume has been made again.
    pub is_made_again: bool,
    pub twins: Vec<Reservation<'a>>,
    /// The moved volume's claim, if that still says that it was made on another node.
    pub claim: Option<&'a Claim>,
    /// The Pods that wait for the volume on a Ready Node which does not have it.
    pub pods: Vec<&'a Pod>,
}

impl<'a> Job<'a> {
    pub fn verdict(&self) -> &Verdict<'a> {
        match self {
            Job::Provide(Provision { verdict, .. })
            | Job::Fence(Fence { verdict, .. })
            | Job::Spare(Spare { verdict, .. })
            | Job::GiveUp(GiveUp { verdict, .. })
            | Job::Move(Move { verdict, .. })
            | Job::Protect(Protection { verdict, .. })
            | Job::Resume(Resume { verdict, .. }) => verdict,
        }
    }

    /// Tells a job from the others, and stays the same from one plan to the next: a node's name, or an object's uid.
    pub fn id(&self) -> &'a str {
        match self {
            Job::Provide(provision) => &provision.promise.claim.object.uid,
            Job::Fence(fence) => fence.verdict.node(),
            Job::Spare(Spare { volume, .. }) | Job::Move(Move { volume, .. }) => &volume.object.uid,
            Job::GiveUp(give_up) => &give_up.claim.object.uid,
            Job::Protect(protection) => &protection.to.object.uid,
            Job::Resume(resume) => &resume.memo.uid,
        }
    }

    pub fn twins(&self) -> &[Reservation<'a>] {
        match self {
            Job::Fence(Fence { twins, .. })
            | Job::GiveUp(GiveUp { twins, .. })
            | Job::Move(Move { twins, .. })
            | Job::Protect(Protection { twins, .. })
            | Job::Resume(Resume { twins, .. }) => twins,
            Job::Provide(_) | Job::Spare(_) => &[],
        }
    }

    pub fn guards(&self) -> &[Guard<'a>] {
        match self {
            Job::Move(Move { guards, .. }) | Job::Protect(Protection { guards, .. }) => guards,
            Job::Provide(_) | Job::Fence(_) | Job::Spare(_) | Job::GiveUp(_) | Job::Resume(_) => &[],
        }
    }

    pub fn promises(&self) -> &[Promise<'a>] {
        match self {
            Job::Provide(provision) => slice::from_ref(&provision.promise),
            Job::Fence(Fence { promises, .. }) | Job::GiveUp(GiveUp { promises, .. }) => promises,
            Job::Spare(_) | Job::Move(_) | Job::Protect(_) | Job::Resume(_) => &[],
        }
    }

    pub fn replicas(&self) -> Option<Replicas> {
        match self {
            Job::GiveUp(give_up) => give_up.replicas,
            Job::Provide(_) | Job::Fence(_) | Job::Spare(_) | Job::Move(_) | Job::Protect(_) | Job::Resume(_) => None,
        }
    }
}
