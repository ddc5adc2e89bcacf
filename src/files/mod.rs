//! Reads the files that users hand to the plugin, as text or as a JSON or YAML document.

mod document;
pub mod text;
mod yaml;

pub use document::{Document, MOST_ITEMS, typed};
