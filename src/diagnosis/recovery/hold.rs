//! Why something is left alone.

use std::collections::BTreeSet;

use crate::diagnosis::{
    machines::Trace,
    objects::{Claim, Node, Owner, Pod, Reference, Volume},
    snapshot::Source,
};

pub struct Held<'a> {
    pub node: &'a str,
    /// The id that its job would have.
    pub id: &'a str,
    /// The claim or the volume that is held back, or `None` for the whole node.
    pub object: Option<&'a Reference>,
    pub hold: Hold<'a>,
}

/// A free or reserved volume that may stand for the disk of `original`.
#[derive(Clone, Copy)]
pub struct Twin<'a> {
    pub volume: &'a Volume,
    pub node: &'a Node,
    pub original: &'a Volume,
    /// The dead node that has `original`.
    pub original_node: &'a str,
}

#[derive(Clone)]
pub enum Hold<'a> {
    NodeIsReady,
    /// The server has not said in its own words that there is no Node of this name.
    NotSurelyGone(&'a str),
    /// The Node has come, gone or changed its readiness since the user was asked.
    NodeChanged,
    Unread(BTreeSet<Source>),
    /// This volume's memo may be about the node.
    UnreadableMemo(&'a Volume),
    /// This object has the annotation `nrt-gc/keep`.
    Kept(&'a Reference),
    Use(Trace<'a>),
    /// `--claim` overrules this one.
    Hint(Trace<'a>),
    /// One of the machine's disks may be on this twin's Node. `--claim` overrules this one.
    HasTwin(Twin<'a>),
    /// The same, and the twin can be no other disk than this claim's. `--claim` overrules this one.
    HasOwnTwin(Twin<'a>),
    /// The Pod has the claim on a node that is not Ready and that the user has not spoken for.
    UsedFrom(&'a Pod),
    /// A Pod that would go owns this claim, which this other Pod uses on a Ready Node.
    OwnedClaimInUse(&'a Reference, &'a Pod),
    /// The volume has been deleted, and would go with its claim. `--claim` overrules this one.
    VolumeWouldGo,
    /// The volume's selector admits more than the named nodes.
    NotConfined,
    /// The source is NFS or the like. `--claim` overrules this one.
    OutlivesNodes,
    /// A new claim would be filled from a snapshot or another claim. `--claim` overrules this one.
    HasDataSource,
    /// No free volume suits the claim that would take this one's place.
    NoVacancy(&'a Claim),
    /// This StatefulSet has yet to make the claim of this name, and a volume that suits it is withheld or suspect.
    Upcoming(&'a Reference, String),
    /// The fence would keep the volume of this ephemeral claim, and the next Pod has no other.
    NeedsItsOldDisk {
        claim: &'a Claim,
        pod: &'a Pod,
        /// The volume of a lasting claim, which would be erased if the Pod were deleted by hand.
        at_risk: Option<&'a Volume>,
    },
    /// The run would keep this volume, whose claim goes, and the next claim would have no other.
    NoSubstitute(&'a Volume),
    /// The Pod that replaces this one will have an ephemeral claim, whose name is not known yet.
    NotYetReplaced(&'a Pod),
    /// A move to this Node is sound and its twins are reserved, but it is short of a volume for this reason.
    MoveWaits(&'a str, Box<Hold<'a>>),
    /// `--claim` names none of the claims that are still to be moved.
    NothingNamed,
    /// The node has no data to move, whereas this other dead node has this volume.
    NothingToMove(&'a str, &'a Volume),
    /// The claim's controller may give the new one another name, for which no volume can be kept.
    NameUnknown(&'a Owner),
    /// The Node is Ready, and its kubelet has not failed to mount the volume.
    NoFailedMount,
    FewerReplicas,
    /// The claim has lost its volume only because a move is under way.
    BeingMoved,
    TargetNotReady(&'a str),
    /// The new Node lacks the label with this key, or the value that the volume needs.
    TargetLacks(&'a str, &'a str),
    /// Nothing shows that the machine is now this Node. `--claim` overrules this one.
    NoWitness(&'a str),
    /// The disk could as well be on this twin's Node as on the one that the user has named. `--claim` overrules this
    /// one.
    TwinElsewhere(Twin<'a>),
    /// The disk could as well be on this Node, which is new and has published nothing at its path. `--claim` overrules
    /// this one.
    OtherNewcomer(&'a str),
    /// The new Node's disk could as well be the one that this other node has had for this volume. `--claim` overrules
    /// this one.
    OtherOriginal(&'a str, &'a Volume),
    /// The new Node seems to be this other dead node's machine, which has this volume at the same path.
    OtherMachine(&'a str, &'a Volume),
    /// The machine seems to have become this other Node. `--claim` overrules this one.
    OtherSuccessor(&'a str),
    /// The new Node seems to be the machine of this other dead node. `--claim` overrules this one.
    OtherPredecessor(&'a str),
    /// Another volume stands for the same path on the new Node, and has or had a claim.
    TwinHasClaim(&'a Volume),
    /// The same, but it is released and under `Retain`. `--claim` overrules this one.
    TwinHadClaim(&'a Volume),
}

/// Refuses if any of `objects` has the annotation `nrt-gc/keep`.
pub(super) fn none_is_kept<'a>(objects: impl IntoIterator<Item = &'a Reference>) -> Result<(), Hold<'a>> {
    match objects.into_iter().find(|object| object.is_kept) {
        Some(kept) => Err(Hold::Kept(kept)),
        None => Ok(()),
    }
}
