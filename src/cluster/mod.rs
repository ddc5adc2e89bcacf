//! What is asked of the API server, as plain functions over a [`Cluster`].

mod collection;
mod delete;
mod delete_all;
mod discovery;
mod events;
mod gaps;
mod handle;
mod index;
mod inventory;
mod leases;
mod list;
mod node_watch;
mod nodes;
mod objects;
mod order;
mod page;
mod reader;
mod restore;
mod scan;
mod shapes;
mod snapshot;
mod tuning;
mod wire;

#[cfg(test)]
mod tests;

pub use delete::DryRun;
pub use delete_all::{Deletion, delete_all};
pub use events::Events;
pub use gaps::{Gap, Gaps, find_gaps};
pub use handle::Cluster;
pub use inventory::{Inventory, Tally, inventory};
pub use node_watch::{CATCH_UP, LONGEST_SILENCE, NodeEvent, watch_nodes};
pub use nodes::{Hostnames, list_nodes};
pub use objects::Scope;
pub use reader::Reading;
pub use restore::{Restored, Restorer};
pub use scan::{Recheck, Sweep, recheck, rediscover, sweep};
pub use snapshot::{Snapshot, current_uid, snapshot};
