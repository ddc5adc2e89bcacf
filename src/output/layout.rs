//! How rows are to be printed.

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
