//! The files that users hand to the plugin: any text, a plan, and a backup.

pub mod backup;
mod document;
pub mod plan;
pub mod text;
