//! Arguments into validated options.

mod args;
pub mod completion;
mod normalize;
mod parse;
mod root;
mod selection;

pub use args::{ListOrphans, Prune, Watch};
pub use parse::parse;
pub use root::{Cli, Command};
pub use selection::Selection;
