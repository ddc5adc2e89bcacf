//! What `watch` prints: rows as they happen.

use std::{io, ops::ControlFlow};

use anyhow::Result;
use jiff::Timestamp;

use super::{
    Format, Layout, Row,
    table::{Extras, Table},
    text::{escape_json, wants_colour, write_stdout, yaml},
};

pub struct Stream {
    layout: Layout,
    /// Made at the first row, when the kinds are known.
    table: Option<Table>,
    pub namespaced: bool,
}

impl Stream {
    pub fn new(layout: Layout) -> Self {
        Stream { layout, table: None, namespaced: false }
    }

    /// Breaks when nobody reads any more.
    pub fn print(&mut self, rows: &[Row<'_>], now: Timestamp) -> Result<ControlFlow<()>> {
        if rows.is_empty() {
            return Ok(ControlFlow::Continue(()));
        }
        let items = rows.iter().map(|row| row.item(Some(now)));
        let text: String = match self.layout.format {
            Format::Table | Format::Wide => {
                let extras = Extras { time: true, namespace: self.namespaced, result: true };
                self.table
                    .get_or_insert_with(|| Table::new(self.layout, extras, wants_colour(&io::stdout())))
                    .render(rows, now)
            }
            Format::Name => rows.iter().filter_map(|row| row.name_line(true)).collect(),
            Format::Json => items
                .map(|item| Ok(format!("{}\n", escape_json(&serde_json::to_string(&item)?))))
                .collect::<Result<_>>()?,
            Format::Yaml => items.map(|item| Ok(format!("---\n{}", yaml(&item)?))).collect::<Result<_>>()?,
        };
        write_stdout(&text)
    }
}
