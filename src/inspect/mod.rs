//! Decides what still refers to a node, what that blocks, and what would help. It does no I/O and reads no clock.
//!
//! [`diagnose`] turns [`Facts`] into a [`Diagnosis`] of each node. The plugin deletes nothing on a diagnosis, but a
//! person will, and may lose data. So a selector is judged as the scheduler judges it, and a remedy that gives data up
//! is offered only where nothing suggests that the data is somewhere else.

mod diagnosis;
mod doubts;
mod facts;
mod item;
mod lookup;
mod mention;
mod pods;
mod remedy;
mod selector;
mod state;
mod storage;
mod stranded;
mod ties;

#[cfg(test)]
mod tests;

pub use diagnosis::{Diagnoses, Diagnosis, diagnose, unreachable_claims};
pub use facts::{Data, Facts, LiveNode, Pod, Reference, SELECTED_NODE, Uses};
pub use item::{Item, Status};
pub use lookup::{Lookup, look_up};
pub use mention::Search;
pub use remedy::Remedy;
pub use state::State;
