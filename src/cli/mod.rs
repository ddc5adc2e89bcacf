//! Arguments into validated options.

mod args;
pub mod completion;
mod contexts;
mod kinds;
mod normalize;
mod parse;
mod root;
mod selection;
mod short_help;
mod values;

pub use args::{Discover, ListMissing, ListOrphans, Prune, Restore, Watch};
pub use contexts::Contexts;
pub use kinds::rules_for;
pub use parse::parse;
pub use root::{Cli, Command};
