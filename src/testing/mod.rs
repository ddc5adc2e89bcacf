//! An API server in memory, for the tests of timers: under a paused clock, minutes pass at once.

mod logs;
mod pipe;
mod server;
mod store;

pub use logs::said;
pub use server::{Fault, Network, Seen, Server};
pub use store::{FEATURES, LEASES, NODES, NRTS};

pub const fn secs(seconds: u64) -> std::time::Duration {
    std::time::Duration::from_secs(seconds)
}
