//! The table of objects.

use comfy_table::Color;
use jiff::Timestamp;

use super::{
    column::Column,
    fit::Heading,
    grid::{Cell, Grid},
    layout::{Format, Layout},
    row::Row,
    screen::Screen,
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

pub struct Table {
    columns: Vec<Column>,
    grid: Grid,
}

impl Table {
    pub fn new(layout: Layout, extras: Extras) -> Self {
        let wide = layout.format == Format::Wide;
        let columns = [
            (extras.time, Column::Time, Heading::whole("TIME")),
            (extras.context, Column::Context, Heading::CONTEXT),
            // A stream's rows have the least room, and their names need it more.
            (true, Column::Kind, if extras.time { Heading::cut("KIND", 12) } else { Heading::KIND }),
            (extras.namespace, Column::Namespace, Heading::NAMESPACE),
            (true, Column::Name, Heading::NAME),
            (true, Column::Node, Heading::NODE),
            (true, Column::Status, Heading::whole("STATUS")),
            (extras.result, Column::Result, Heading::whole("RESULT")),
            (true, Column::Age, Heading::AGE),
            (wide, Column::Owners, Heading::whole("OWNERS")),
            (wide, Column::Finalizers, Heading::whole("FINALIZERS")),
            (wide, Column::Uid, Heading::whole("UID")),
            (true, Column::Reason, Heading::REASON),
        ];
        let (columns, headings) =
            columns.into_iter().filter_map(|(shown, column, heading)| shown.then_some((column, heading))).unzip();
        Table { columns, grid: Grid::new(headings, layout.headers) }
    }

    /// Reserves room for rows that are yet to come.
    pub fn reserve(&mut self, longest_kind: usize, longest_name: usize) {
        self.grid.reserve(self.columns.iter().map(|column| match column {
            Column::Kind => longest_kind,
            Column::Name | Column::Node => longest_name,
            Column::Namespace => NODE_LEASE_NAMESPACE.len(),
            Column::Status => "Heartbeating".len(),
            Column::Result => "NodeReturned".len(),
            Column::Age => "4m59s".len(),
            _ => 0,
        }));
    }

    pub fn render(&mut self, rows: &[Row<'_>], now: Timestamp, screen: Screen) -> String {
        let cells = |&row: &Row<'_>| self.columns.iter().map(|&column| cell(column, row, now, screen)).collect();
        self.grid.render(rows.iter().map(cells).collect(), screen)
    }
}

fn cell(column: Column, row: Row<'_>, now: Timestamp, screen: Screen) -> Cell {
    let mut cell = Cell::new(&match column {
        Column::Time if screen.width.is_some() => now.strftime("%H:%M:%SZ").to_string(),
        _ => column.text(row, now).unwrap_or_default(),
    });
    cell.colour = match (column, row.status, row.outcome) {
        (Column::Status, Status::Orphaned, _) => Some(Color::DarkYellow),
        (Column::Status, ..) => Some(Color::DarkCyan),
        (Column::Result, _, Some(Outcome::Deleted)) => Some(Color::DarkGreen),
        (Column::Result, _, Some(Outcome::Failed { .. })) => Some(Color::DarkRed),
        _ => None,
    };
    cell
}
