//! The way back from a delete: the file that `prune --backup` writes, and putting its objects back.

pub mod file;
mod restore;
mod save;
mod saved;
#[cfg(test)]
mod tests;

pub use restore::{Restored, Restorer};
pub use save::{save, unrestorable};
pub use saved::Saved;
