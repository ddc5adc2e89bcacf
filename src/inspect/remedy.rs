//! What a person could do about an item. The plugin does none of it.

use super::facts::{Data, Reference};
use crate::orphan::Rule;

/// The remedies are in the order in which to apply them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remedy {
    /// Delete the Pods that are bound to the node, without waiting for its kubelet.
    ForceDeletePods,
    /// Take the node's name off a claim that has no volume yet.
    ChooseAnotherNode(Reference),
    /// Prune the node's VolumeAttachments.
    Detach,
    /// Change the selector of a Pod, or of what made it.
    ChangeSelector,
    /// Delete a volume that has no claim, before a new claim can be bound to it.
    DeleteSpareVolume { data: Data, volume: Reference },
    /// Delete claims, and so give their data up. A Pod that waits for them goes in the same command, since its
    /// replacement would otherwise hold on to those that are left.
    DeleteClaims { data: Data, is_of_stateful_set: bool, claims: Vec<Reference>, pod: Option<Reference> },
    /// Delete a volume once its claim has gone.
    DeleteVolume { data: Data, volume: Reference },
    /// Find out where a volume's data is, since it may not have gone with the node.
    LookForData,
    /// Delete a CSIStorageCapacity.
    DeleteCapacity(Reference),
    /// Prune a kind that is kept for review.
    PruneByRule(Rule),
    /// Prune what is orphaned.
    Prune,
    /// Remove an object's finalizers, except those that protect it while it is in use.
    RemoveFinalizers { object: Reference, kept: Vec<String> },
}

impl Remedy {
    /// Whether a delete of claims would hang, or be undone, unless this is done first.
    pub(super) fn comes_before_claims(&self) -> bool {
        matches!(self, Remedy::ForceDeletePods | Remedy::DeleteSpareVolume { .. })
    }
}
