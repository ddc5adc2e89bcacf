//! Frees what a dead machine blocks. This is the only code that changes a Node, a Pod, a claim or a volume.
//!
//! # Why it is safe
//!
//! **It erases no data.** Kubernetes and its provisioners erase a disk only when its volume is released under the
//! policy `Delete`. [`Round::carry_out`] sets `Retain` on each volume whose claim is to go or to be moved before it
//! fences or deletes anything, and does neither on a node where that fails. This includes the claims that go with a
//! Pod, because it or its Job owns them, or they wait only for it. An [`Edit`](edit::Edit) that deletes a claim or a
//! volume, or clears a volume's finalizers, takes a [`Retained`](edit::Retained). Only a read of that volume within the
//! same check yields one, since a GitOps tool can set the policy back. A moved volume is made again under `Retain` too.
//!
//! **It gives no disk to another claim.** A volume that is given up is not deleted, so no provisioner publishes its
//! disk again. If somebody else has deleted it, its claim is given up only when the user names that. The node's free
//! volumes are reserved. So are *twins*, the volumes on other Nodes that may stand for a dead machine's disk: all of
//! them before a claim is deleted, and before a move those on the new Node. A twin looks like an empty disk, so a node
//! whose own disk has one gives nothing up unless the user names the claim or the twin. A move can be to the wrong
//! Node, so it reserves the machine's twins everywhere. If there is one elsewhere, no firm witness, or a second
//! disk that could have changed places with it, the volume is marked. The real disk is then still looked for while a
//! Pod runs on the wrong one, and the runbook erases no disk of that machine.
//!
//! **It leaves no claim waiting for twins that are yet to come.** A claim that a static provisioner serves is made anew
//! only after a free volume has been *promised* to its name, which Kubernetes then binds. A disk that another claim
//! would have had is retained or reserved only if that claim is bound or promised elsewhere. Only the twins on a move's
//! new Node are reserved whoever needs them. A move also makes the twins that this Node lacks, reserved, before the
//! provisioner can. They stay there after a further move, as the moved volume's name does for its first node.
//!
//! **The evidence is whole.** Every write that begins a step takes a [`Verdict`](crate::diagnosis::recovery::Verdict),
//! which only the planner makes. That gives up or moves nothing unless every source of a sign of life was read, every
//! Pod included, and none shows the claim in use. Use of the machine's other disks stops it too, unless that is on the
//! Node that they are being moved to. A hint of life stops a give-up unless the user names the claim, and is the
//! witness for a move. A claim that has been deleted already is finished whatever those other signs say.
//!
//! **The evidence is recent.** [`read_evidence`] refuses a snapshot that took over 90 s, and its Nodes are good for 30
//! s more. After that, and after a prompt, the plan is made again from a new snapshot, within what the user approved.
//!
//! **Each write is checked.** [`Writer::change`](writer::Writer::change) reads the object, and then asks for each Node
//! of the verdict, which must have the same uid and readiness, or be absent in the server's own words. The write has
//! the object's uid and resourceVersion as preconditions, and passes the same gate as a delete of `prune`. Only
//! [`Writer::make_again`](writer::Writer::make_again) has no check, and it can only create.
//!
//! **It is saved first.** An `Edit` becomes a request only with a [`SavedCopy`](crate::backup::SavedCopy) of its
//! object.
//!
//! **It can be cut off anywhere.** Before a claim or a volume is deleted, a [`Memo`](crate::diagnosis::objects::Memo)
//! on a volume says what is to follow. Every write is skipped if its effect is there already, so the next run takes the
//! same path and finishes.
//!
//! What remains is the user's word that the machine is off, and a Node that returns or a Pod that starts within those
//! allowances. Either can cost an outage or a second writer. Neither erases a disk. A claim that goes with a Pod is
//! deleted by Kubernetes, some time after the fence, so a tool that sets its volume back to `Delete` by then is missed.
//! So is a twin that is published after the run, and a disk that returns at another path. Any claim can take those.

mod documents;
mod edit;
mod evidence;
mod rights;
mod round;
mod setback;
mod steps;
mod writer;

#[cfg(test)]
mod tests;

pub use evidence::read_evidence;
pub use rights::missing_rights;
pub use round::{Observer, Round};
pub use setback::Setback;
pub use writer::Writer;
