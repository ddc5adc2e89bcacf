//! One model of a node in trouble. It does no I/O, reads no clock, and holds no wording.
//!
//! It rests on four ideas.
//!
//! **A snapshot.** It has one list of each kind, and the Nodes' is the latest, so a Node that has just joined is never
//! taken for missing. What was read earlier only chooses what else to read, in [`wanted`]. Each name that then looks
//! missing is asked for, so a Node that is hidden from lists is not taken for missing either.
//!
//! **Sets of Nodes.** Each [`Constraint`] of a Pod yields the Nodes that meet it. A Pod is stuck if no usable Node is
//! in all of its sets, and at risk if none would be once the named Nodes had gone.
//!
//! **Machines.** A machine can outlive its Node and change its name. `machines.rs` joins names by their witnesses, and
//! calls a machine `Silent` only if every source of a [`Sign`] of life was read and showed none. No other machine gets
//! a [`Choice`] that gives its storage up. A Ready Node gets one only for a volume that its kubelet fails to mount.
//!
//! **Typed causes.** An [`Item`] holds the objects that lead from it to the node. The page and the JSON are two views
//! of that, and a plan of [`recovery`] is a third. The words for all of them are in `commands/`.

mod choices;
mod constraint;
mod item;
mod leftovers;
mod links;
mod machines;
mod mention;
mod model;
mod mounts;
mod naming;
mod node_sets;
pub mod objects;
mod pods;
mod question;
pub mod recovery;
mod replicas;
mod report;
mod selector;
mod signs;
mod snapshot;
mod state;
mod wanted;

#[cfg(test)]
mod tests;

pub use choices::Choice;
pub use constraint::{Cause, Constraint, Obstacle};
pub use item::{Item, PodTrouble, Stall, Status, Subject};
pub use machines::{Lead, Machine, Trace, Witness};
pub use mention::{Mention, Search};
pub use question::{Question, Target, TargetKind};
pub use replicas::Replicas;
pub use report::{Diagnosis, Report, Unanswered, diagnose, search_for};
pub use selector::{Operator, Requirement};
pub use signs::Sign;
pub use snapshot::{Answer, Catalogued, Snapshot, Source};
pub use state::{Note, State};
pub use wanted::{Read, WorkloadKind, wanted};
