//! Keeps orphans from piling up. `machine` decides, with no I/O and no clock, `driver` does what it says, and
//! `printer` writes the rows.
//!
//! A *sweep* reads the whole cluster. A *recheck* reads the objects of the missing nodes that are due. A node is
//! *settled* when a recheck leaves nothing to wait for, and then gets a *second look* a little later.

mod alarm;
mod backoff;
mod driver;
mod kinds;
mod ledger;
mod limit;
mod machine;
mod phase;
mod printer;
mod protocol;
mod queue;
mod round;
mod sync;

#[cfg(test)]
mod tests;

pub use driver::{Job, run};
pub use machine::{Machine, Settings};
