//! The table of objects.

use comfy_table::{Cell, Color};
use jiff::Timestamp;

use super::{
    column::Column,
    grid::{cell, grid},
    layout::{Format, Layout},
    row::Row,
};
use crate::orphan::{NODE_LEASE_NAMESPACE, Outcome, Status};

/// The columns that only some tables have.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    pub time: bool,
    pub context: bool,
    pub namespace: bool,
    pub result: bool,
}

/// A table can be rendered again with more rows. Its columns then only ever widen, as in `kubectl get --watch`.
pub struct Table {
    columns: Vec<(Column, &'static str)>,
    widths: Vec<u16>,
    headers_due: bool,
    colour: bool,
}

impl Table {
    pub fn new(layout: Layout, extras: Extras, colour: bool) -> Self {
        let wide = layout.format == Format::Wide;
        let columns = [
            (extras.time, Column::Time, "TIME"),
            (extras.context, Column::Context, "CONTEXT"),
            (true, Column::Kind, "KIND"),
            (extras.namespace, Column::Namespace, "NAMESPACE"),
            (true, Column::Name, "NAME"),
            (true, Column::Node, "NODE"),
            (true, Column::Status, "STATUS"),
            (extras.result, Column::Result, "RESULT"),
            (true, Column::Age, "AGE"),
            (wide, Column::Owners, "OWNERS"),
            (wide, Column::Finalizers, "FINALIZERS"),
            (wide, Column::Uid, "UID"),
            (true, Column::Reason, "REASON"),
        ];
        let columns: Vec<_> =
            columns.into_iter().filter_map(|(shown, column, header)| shown.then_some((column, header))).collect();
        Table { widths: vec![0; columns.len()], columns, headers_due: layout.headers, colour }
    }

    /// Reserves room for rows that are yet to come.
    pub fn reserve(&mut self, longest_kind: usize, longest_name: usize) {
        for ((column, _), widest) in self.columns.iter().zip(&mut self.widths) {
            let expected = match column {
                Column::Kind => longest_kind,
                Column::Name | Column::Node => longest_name,
                Column::Namespace => NODE_LEASE_NAMESPACE.len(),
                Column::Status => "Heartbeating".len(),
                Column::Result => "NodeReturned".len(),
                Column::Age => "4m59s".len(),
                _ => 0,
            };
            *widest = u16::try_from(expected).unwrap_or(0).max(*widest);
        }
    }

    pub fn render(&mut self, rows: &[Row<'_>], now: Timestamp) -> String {
        let headers: Vec<&str> = self.columns.iter().map(|(_, header)| *header).collect();
        let with_headers = !rows.is_empty() && std::mem::take(&mut self.headers_due);
        let cells = |&row: &Row<'_>| self.columns.iter().map(|&(column, _)| coloured_cell(column, row, now)).collect();
        grid(with_headers.then_some(&headers), rows.iter().map(cells).collect(), &mut self.widths, self.colour)
    }
}

fn coloured_cell(column: Column, row: Row<'_>, now: Timestamp) -> Cell {
    let cell = cell(&column.text(row, now).unwrap_or_default());
    match (column, row.status, row.outcome) {
        (Column::Status, Status::Orphaned, _) => cell.fg(Color::DarkYellow),
        (Column::Status, ..) => cell.fg(Color::DarkCyan),
        (Column::Result, _, Some(Outcome::Deleted)) => cell.fg(Color::DarkGreen),
        (Column::Result, _, Some(Outcome::Failed { .. })) => cell.fg(Color::DarkRed),
        _ => cell,
    }
}
