//! One file for each subcommand.

pub mod discover;
mod exit;
pub mod list_missing;
pub mod list_orphans;
pub mod prune;
mod setup;
mod survey;
pub mod watch;

pub use exit::Exit;
