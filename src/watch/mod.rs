//! Keeps orphans from piling up. `machine` decides, with no I/O and no clock, `driver` does what it says, and
//! `printer` writes the rows.
//!
//! A full scan or a change to a Node puts names in the *queue*. A *round* takes the names that are due, rechecks their
//! objects, and deletes those whose *grace* is over. A name that leaves nothing to wait for gets one *second look*.

mod backoff;
mod by_node;
mod departed;
mod driver;
mod kinds;
mod known_orphans;
mod limit;
mod machine;
mod next_wake;
mod printer;
mod protocol;
mod queue;
mod round;
mod sync;

#[cfg(test)]
mod tests;

pub use driver::{Setup, run};
pub use machine::Settings;
