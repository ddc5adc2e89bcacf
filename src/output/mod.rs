//! Data goes to stdout. Summaries, notes, the prompt and progress go to stderr.

mod column;
mod coverage;
mod fit;
mod grid;
mod layout;
pub mod logger;
pub mod progress;
pub mod prompt;
mod records;
mod report;
mod row;
mod screen;
mod shorten;
mod stream;
mod table;
mod text;

pub use column::Column;
pub use coverage::Coverage;
pub use fit::Heading;
pub use layout::{Format, Layout};
pub use records::{Record, print_document, print_records, render_records, write_records};
pub use report::Report;
pub use row::Row;
pub use screen::Screen;
pub use stream::Stream;
pub use text::{count, escape, write_stdout};
