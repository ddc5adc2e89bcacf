//! What `recover` writes on volumes, for a later run and for `inspect`.
//!
//! It is all on PersistentVolumes, which only an administrator can write. A tenant could forge a mark on a claim.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::metadata::{CLAIM, Metadata, Reference, VOLUME};

/// This annotation names the node with which a volume was given up. It counts only while the volume has no claim.
pub const GIVEN_UP_WITH: &str = "nrt-gc/given-up-with";
/// This annotation names the node that a volume was on before it was moved.
pub const MOVED_FROM: &str = "nrt-gc/moved-from";
/// This annotation names the nodes that it was on before that one, with commas between them.
pub const MOVED_EARLIER_FROM: &str = "nrt-gc/moved-earlier-from";
/// This annotation marks a volume that was moved on a user's word alone. It holds the earliest time at which the disk
/// can have left its node. A user who has seen the data removes it.
pub const UNCONFIRMED_SINCE: &str = "nrt-gc/unconfirmed-since";
/// This annotation marks a twin that `recover` has made before a provisioner could, and names the volume with the data.
pub const GUARDS: &str = "nrt-gc/guards";
/// This annotation holds a [`Memo`].
pub const UNFINISHED: &str = "nrt-gc/unfinished";
/// A volume is reserved by naming this namespace in its `claimRef`. No namespace can have a dot, so no claim can match.
pub const NO_NAMESPACE: &str = "nrt-gc.invalid";
/// A *stand-in* is a volume of this CSI driver, which does not exist. It only bears a memo.
pub const STAND_IN_DRIVER: &str = "stand-in.nrt-gc.invalid";

/// What is to follow once a claim or a volume has been deleted. It is written before the delete, and removed last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Memo {
    pub node: Box<str>,
    /// This and the next two fields name the object that is deleted.
    pub namespace: Option<Box<str>>,
    pub name: Box<str>,
    pub uid: Box<str>,
    #[serde(flatten)]
    pub sequel: Sequel,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "then")]
pub enum Sequel {
    /// The volume is made again for the Node `to`.
    Move { to: Box<str>, volume: Value },
    /// The claim is made again, unbound.
    Recreate { claim: Value },
    /// A StatefulSet makes the claim along with this Pod. It does not watch claims, so a Pod that waits has to go.
    Restart { pod: Box<str> },
    /// Another controller makes the claim again, or its owner had deleted it already.
    Nothing,
}

impl Memo {
    pub fn new(node: &str, deleted: &Reference, sequel: Sequel) -> Self {
        let Reference { namespace, name, uid, .. } = deleted.clone();
        Memo { node: node.into(), namespace, name, uid, sequel }
    }

    pub fn deleted(&self) -> Reference {
        let kind = if matches!(self.sequel, Sequel::Move { .. }) { &VOLUME } else { &CLAIM };
        let named = Reference::new(kind, Metadata::default());
        Reference { namespace: self.namespace.clone(), name: self.name.clone(), uid: self.uid.clone(), ..named }
    }
}
