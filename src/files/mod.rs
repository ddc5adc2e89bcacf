//! Reads the files that users hand to the plugin, as text or as a JSON or YAML document.

mod document;
pub mod text;

pub use document::{Document, typed};
