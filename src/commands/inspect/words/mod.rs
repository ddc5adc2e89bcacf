//! Puts a diagnosis into words. The page and the JSON both use these, and nothing here decides anything.

mod advice;
mod items;
mod nodes;
mod signs;
mod wording;

pub use advice::{Advice, Adviser, heading_of, inspect_command};
pub use items::not_held_up;
pub use nodes::source_name;
pub use wording::{Wording, some_of};
