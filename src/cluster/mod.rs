//! Every call to the API server.

mod api;
mod body;
mod call;
mod delete;
mod discovery;
mod error;
mod heartbeats;
mod list;
mod node_watch;
mod pacer;
mod scan;
mod wire;

pub use api::{Api, Patience};
pub use delete::{DryRun, Snapshot};
pub use error::ApiError;
pub use node_watch::{NodeEvent, NodeWatch};
pub use scan::{Scanner, Scope, Sweep};
