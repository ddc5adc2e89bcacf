//! What a person could do about an item. The plugin does none of it.

use super::facts::{Data, Reference};
use crate::orphan::Rule;

/// The remedies are in the order in which to apply them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remedy {
    /// Delete the Pods that are bound to the node, without waiting for its kubelet.
    ForceDeletePods,
    /// Take the node's name off a claim that has no volume yet.
    ChooseAnotherNode {
        claim: Reference,
    },
    /// Prune the node's VolumeAttachments.
    Detach,
    /// Change the selector of a Pod, or of what made it.
    ChangeSelector,
    /// Delete a claim, and so give its volume's data up. A Pod that waits for the claim goes with it.
    DeleteClaim {
        data: Data,
        claim: Reference,
        pod: Option<Reference>,
    },
    DeleteVolume {
        data: Data,
        volume: Reference,
    },
    /// Find out where a volume's data is, since it may not have gone with the node.
    LookForData,
    DeleteCapacity(Reference),
    /// Prune a kind that is kept for review.
    PruneByRule(Rule),
    Prune,
    RemoveFinalizers(Reference),
}
