//! Decides which objects have lost their Node, and which of those may go. No I/O; time is an argument.

mod catalog;
mod guard;
mod guess;
mod lease;
mod nodes;
mod object;
mod outcome;
mod rule;
mod saved;
mod scan;
mod source;
mod verdict;

#[cfg(test)]
pub mod samples;
#[cfg(test)]
mod tests;

pub use catalog::{CATALOG, Entry, NODE_LEASE_NAMESPACE, Policy, Test};
pub use guard::{Guard, Guards, Orphan, Overrides};
pub use guess::{clues, guess};
pub use lease::{Lease, Leases};
pub use nodes::{Node, Nodes};
pub use object::{KEEP_ANNOTATION, Object, Owner};
pub use outcome::Outcome;
pub use rule::{Kind, Origin, Rule};
pub use saved::Saved;
pub use scan::{Filter, Scan, View};
pub use source::NodeSource;
pub use verdict::{Finding, Status};
