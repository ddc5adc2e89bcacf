//! Arguments into validated options.

mod args;
pub mod completion;
mod contexts;
mod grouped_help;
mod kinds;
mod normalize;
mod parse;
mod recover;
mod root;
mod selection;
mod short_help;
mod values;

pub use args::{Discover, Inspect, ListMissing, ListOrphans, Prune, Restore, Watch};
pub use contexts::Contexts;
pub use kinds::rules_for;
pub use parse::parse;
pub use recover::Recover;
pub use root::{Cli, Command};
pub use values::Topic;
