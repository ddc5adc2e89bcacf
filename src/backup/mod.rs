//! The way back from a delete: the file that `prune` and `recover` write, and putting orphans back.

mod archive;
pub mod file;
mod restore;
mod save;
mod saved;
#[cfg(test)]
mod tests;

pub use archive::{Archive, SavedCopy};
pub use restore::{Restored, Restorer};
pub use save::{save, unrestorable};
pub use saved::Saved;
