//! Data goes to stdout. Summaries, notes, the prompt and progress go to stderr.

pub mod backup;
pub mod logger;
pub mod progress;
pub mod prompt;
mod report;
mod row;
mod stream;
mod table;
mod text;

pub use report::Report;
pub use row::Row;
pub use stream::Stream;
pub use text::{count, write_stdout};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Wide,
    Json,
    Yaml,
    Name,
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub format: Format,
    pub headers: bool,
}

impl Layout {
    pub fn is_table(self) -> bool {
        matches!(self.format, Format::Table | Format::Wide)
    }
}
