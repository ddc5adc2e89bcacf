//! One file for each subcommand.

mod exit;
pub mod list_orphans;
pub mod prune;
mod survey;
pub mod watch;

pub use exit::Exit;
