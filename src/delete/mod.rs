//! The one path by which an orphan is deleted.
//!
//! # Why a DELETE is safe to send
//!
//! **No live node could own the object.** A Node of a similar name counts as an owner unless it was renamed, which it
//! shows by having its one object of the kind under its own name. A delete takes an [`Orphan`](crate::orphan::Orphan).
//! Only [`Guards::permit`](crate::orphan::Guards::permit) makes one, from a finding whose status is `Orphaned` and that
//! no guard holds back. Only [`Evidence`](crate::orphan::Evidence) yields a finding, and it refuses Nodes or Leases
//! that were read before the objects. It asks one function, [`possible_owners`](crate::orphan::possible_owners),
//! whether a Node or the holder of a Lease could own an object, and it judges a Lease by the time at which that was
//! read. The file of `prune -f` is not evidence, and can only strike orphans from the list.
//!
//! **Those Nodes were all the Nodes, and current.** `prune` has them from a consistent list, which is whole or is an
//! error. `watch` has them from [`NodeWatch::current`](crate::api::NodeWatch::current), which answers only once the
//! watch has passed the version that the server's storage had reached, or on an older server once a fresh list agrees
//! with it. Any other copy of the Nodes is dated by its last list, so `Evidence` refuses it. `watch` also waits until
//! such evidence is a whole grace younger than the first that showed the object without a Node, and stops a batch when
//! a Node that could own one of its objects comes or goes.
//!
//! **The evidence is recent.** An `Orphan` carries the moment of its evidence, and is good for 30 s.
//! After that the Nodes and Leases are read again, by [`renew`] for `prune` and by the next recheck for `watch`.
//!
//! **The API server has just said that the Node does not exist.** The DELETE is built from an [`absence::Absence`],
//! which only the server's own answer about each of the object's node names yields. A gateway's 404 is an error, and
//! so is a 403, unless the server confirms that the role may get no Node and a list by name is empty. An
//! `Absence` is good for 1 s from when that answer is read. It is also good for only 1 s from the question, or for up
//! to 10 s where earlier tries came too late. Every retry starts with a new one.
//!
//! **Neither has expired when the request leaves.** A request can wait for a login, a connection or a stream, and the
//! process can be suspended. So all these ages are tested by a [`Gate`](crate::connect::Gate), as the connection takes
//! the request's last byte and just before it writes that. Nothing below the gate sends a request a second time.
//!
//! **The object is the one that was judged.** The DELETE has its uid and resourceVersion as preconditions, and the
//! server compares them in the same step as it deletes.
//!
//! # What the types do not hold
//!
//! Any module can build a DELETE with [`Collection::delete`](crate::api::Collection::delete), though never one without
//! preconditions. Only this one and [`recover`](crate::recover) do, and a test of the layout keeps it so.
//!
//! Under `--ignore-heartbeat`, and for a role that may not list Leases, the evidence has no Leases. Nothing is then
//! `Heartbeating`.
//!
//! For a role that may get no Node, an `Absence` rests on a list. A gateway that hides the Node from lists, and refuses
//! its GET just as RBAC would, cannot be told from such a role.
//!
//! An extension server may ignore a precondition. Calico's compares the uid and not the resourceVersion, so an object
//! of its own that has changed since the scan can still go.
//!
//! One race remains, because Kubernetes cannot make a delete depend on the absence of another object. A Node can
//! register within those allowances, or while the server works on the DELETE. The object then goes, unless its agent
//! has rewritten it first.

mod absence;
mod batch;
mod events;
mod freshness;
mod one;
mod renewal;
mod window;

#[cfg(test)]
mod tests;

pub use batch::{Deletion, delete_all};
pub use events::Events;
pub use freshness::{EVIDENCE_LASTS, Freshness, QUESTION_LASTS};
pub use one::DryRun;
pub use renewal::renew;
