//! A file or a folder for each subcommand, and what several of them share.

mod advice;
pub mod complete;
pub mod discover;
mod exit;
mod fleet;
pub mod inspect;
pub mod list_missing;
pub mod list_orphans;
pub mod prune;
pub mod recover;
pub mod restore;
mod setup;
mod summary;
mod taint;
pub mod watch;

pub use exit::Exit;
