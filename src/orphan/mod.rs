//! Decides which objects have lost their Node, and which of those may be deleted. It does no I/O and reads no clock.
//!
//! [`Evidence`] turns what was read into [`Finding`]s, and [`Guards`] turns some of those into [`Orphan`]s.

mod catalog;
mod effects;
mod evidence;
mod guard;
mod guess;
mod lease;
mod nodes;
mod object;
mod outcome;
mod ownership;
mod rule;
mod signs;
mod source;
mod verdict;
mod view;

#[cfg(test)]
mod tests;

pub use catalog::{CATALOG, Entry, NODE_LEASE_NAMESPACE, Policy, Test};
pub use effects::EFFECTS;
pub use evidence::{Evidence, Fit, Fits};
pub use guard::{Guard, Guards, Orphan, Overrides};
pub use guess::{clues, guess};
pub use lease::{Lease, Leases};
pub use nodes::{Node, Nodes};
pub use object::{KEEP_ANNOTATION, Object, Owner, is_kept_by};
pub use outcome::Outcome;
pub use ownership::possible_owners;
pub use rule::{Kind, Origin, Rule, kind_label};
pub use signs::{OutOfOrder, SignsOfLife};
pub use source::{NodeSource, could_name_a_node, is_label_value, is_made_of};
pub use verdict::{Finding, Status, UNKNOWN_EFFECT};
pub use view::{Filter, Sighting, View};
