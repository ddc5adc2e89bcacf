//! What `watch` prints: rows as they happen.

use std::{io::Write, ops::ControlFlow, sync::Arc};

use anyhow::Result;
use jiff::Timestamp;

use super::{
    layout::{Format, Layout},
    row::Row,
    screen::Screen,
    table::{Extras, Table},
    text::{escape_json, write_out, yaml},
};
use crate::orphan::Kind;

pub struct Stream<W> {
    stdout: W,
    layout: Layout,
    /// The table is made after the first full scan, when the kinds are known.
    table: Option<Table>,
}

impl<W: Write> Stream<W> {
    pub fn new(stdout: W, layout: Layout) -> Self {
        Stream { stdout, layout, table: None }
    }

    /// Shapes the table for what a full scan has found, so that later rows line up.
    pub fn reserve(&mut self, kinds: &[Arc<Kind>], longest_name: usize) {
        let longest_kind = kinds.iter().map(|kind| kind.label().len()).max().unwrap_or(0);
        self.table(kinds.iter().any(|kind| kind.namespaced)).reserve(longest_kind, longest_name);
    }

    fn table(&mut self, namespace: bool) -> &mut Table {
        let extras = Extras { time: true, context: false, namespace, result: true };
        self.table.get_or_insert_with(|| Table::new(self.layout, extras))
    }

    /// Prints `rows`, and returns `Break` if nobody reads any more.
    pub fn print(&mut self, rows: &[Row<'_>], now: Timestamp) -> Result<ControlFlow<()>> {
        if rows.is_empty() {
            return Ok(ControlFlow::Continue(()));
        }
        let items = rows.iter().map(|row| row.item(Some(now)));
        let text: String = match self.layout.format {
            Format::Table | Format::Wide => {
                let screen = Screen::stdout(self.layout);
                self.table(true).render(rows, now, screen)
            }
            Format::Name => rows.iter().filter_map(|row| row.name_line(true)).collect(),
            Format::Json => items
                .map(|item| Ok(format!("{}\n", escape_json(&serde_json::to_string(&item)?))))
                .collect::<Result<_>>()?,
            Format::Yaml => items.map(|item| Ok(format!("---\n{}", yaml(&item)?))).collect::<Result<_>>()?,
        };
        write_out(&mut self.stdout, &text)
    }
}
