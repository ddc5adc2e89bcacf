//! Decides which objects have lost their Node and when they may go. No I/O; time is an argument.

mod grace;
mod kind;
mod object;
mod outcome;
mod scan;
mod verdict;

#[cfg(test)]
mod tests;

pub use grace::{Due, GraceQueue, Next, backoff};
pub use kind::{BUILT_IN, BuiltIn, Kind, NODE_LEASE_NAMESPACE, NodeKey, Rule};
pub use object::{Heartbeat, Heartbeats, Nodes, Object};
pub use outcome::Outcome;
pub use scan::{Doubt, Filter, Orphan, Scan, View};
pub use verdict::{Finding, Status};
