//! One file for each subcommand.

mod agenda;
pub mod discover;
mod exit;
mod fleet;
pub mod list_missing;
pub mod list_orphans;
pub mod prune;
pub mod restore;
mod setup;
mod survey;
pub mod watch;

pub use exit::Exit;
