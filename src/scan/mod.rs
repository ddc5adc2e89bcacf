//! Reads objects, then Nodes and Leases, and builds [`Evidence`](crate::orphan::Evidence) from them.
//!
//! A *full scan* reads every selected object. A *recheck*, which only `watch` makes, reads those of a few nodes.

mod full;
mod hidden;
mod leases;
mod objects;
mod reader;
mod recheck;
mod scope;
mod wire;

pub use full::{Watched, full_scan};
pub use hidden::AskFor;
pub use leases::{LeaseList, list_leases};
pub use objects::Query;
pub use reader::{Objects, Scan};
pub use recheck::{Recheck, recheck, rediscover};
pub use scope::Scope;
pub use wire::string_at;
