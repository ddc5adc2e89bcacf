//! Arguments into validated options.

mod args;
pub mod completion;
mod kinds;
mod normalize;
mod parse;
mod root;
mod selection;

pub use args::{Discover, ListMissing, ListOrphans, Prune, Watch};
pub use kinds::rules_for;
pub use parse::parse;
pub use root::{Cli, Command};
