//! Tables in kubectl's look.

use comfy_table::{Cell, Color, ColumnConstraint, Table as Grid, Width, presets::NOTHING};
use jiff::Timestamp;

use super::{
    layout::{Format, Layout},
    row::Row,
    text::escape,
};
use crate::{
    duration,
    orphan::{NODE_LEASE_NAMESPACE, Outcome, Status},
};

const NONE: &str = "<none>";
const GAP: u16 = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Column {
    Time,
    Kind,
    Namespace,
    Name,
    Node,
    Status,
    Result,
    Age,
    Owners,
    Finalizers,
    Uid,
    Reason,
}

/// The columns that only some tables have.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    pub time: bool,
    pub namespace: bool,
    pub result: bool,
}

/// Can be rendered again with more rows. Columns then only ever widen, as in `kubectl get --watch`.
pub struct Table {
    columns: Vec<(Column, &'static str, u16)>,
    headers_due: bool,
    colour: bool,
}

impl Table {
    pub fn new(layout: Layout, extras: Extras, colour: bool) -> Self {
        let wide = layout.format == Format::Wide;
        let columns = [
            (extras.time, Column::Time, "TIME"),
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
        let columns =
            columns.into_iter().filter_map(|(shown, column, header)| shown.then_some((column, header, 0))).collect();
        Table { columns, headers_due: layout.headers, colour }
    }

    /// Reserves room for rows that are yet to come.
    pub fn reserve(&mut self, longest_kind: usize, longest_name: usize) {
        for (column, _, widest) in &mut self.columns {
            let expected = match column {
                Column::Kind => longest_kind,
                Column::Name | Column::Node => longest_name,
                Column::Namespace => NODE_LEASE_NAMESPACE.len(),
                Column::Status => Status::Heartbeating.name().len(),
                Column::Result => Outcome::NodeReturned.name().len(),
                Column::Age => "4m59s".len(),
                _ => 0,
            };
            *widest = u16::try_from(expected).unwrap_or(0).max(*widest);
        }
    }

    pub fn render(&mut self, rows: &[Row<'_>], now: Timestamp) -> String {
        if rows.is_empty() {
            return String::new();
        }
        let mut grid = Grid::new();
        grid.load_style(NOTHING).force_no_tty().style_text_only();
        if self.colour {
            grid.enforce_styling();
        }
        if std::mem::take(&mut self.headers_due) {
            grid.set_header(self.columns.iter().map(|(_, header, _)| header));
        }
        grid.add_rows(rows.iter().map(|&row| self.columns.iter().map(move |&(column, ..)| cell(column, row, now))));

        let widths = grid.column_max_content_widths();
        for ((column, (.., widest)), width) in grid.column_iter_mut().zip(&mut self.columns).zip(widths) {
            *widest = width.max(*widest);
            let least = ColumnConstraint::LowerBoundary(Width::Fixed(widest.saturating_add(GAP)));
            column.set_padding((0, GAP)).set_constraint(least);
        }
        grid.lines().map(|line| format!("{}\n", line.trim_end())).collect()
    }
}

fn cell(column: Column, row: Row<'_>, now: Timestamp) -> Cell {
    let object = &row.finding.object;
    let text: Option<String> = match column {
        Column::Time => Some(format!("{now:.0}")),
        Column::Kind => Some(object.kind.name.clone()),
        Column::Namespace => object.namespace.as_deref().map(Into::into),
        Column::Name => Some(object.name.to_string()),
        Column::Node => object.node().map(Into::into),
        Column::Status => Some(row.finding.status.name().into()),
        Column::Result => row.outcome.map(|outcome| outcome.name().into()),
        Column::Age => {
            object.created.map(|at| duration::human(now.duration_since(at).as_secs().try_into().unwrap_or(0)))
        }
        Column::Owners => Some(
            object.owners.iter().map(|owner| format!("{}/{}", owner.kind, owner.name)).collect::<Vec<_>>().join(","),
        ),
        Column::Finalizers => Some(object.finalizers.join(",")),
        Column::Uid => Some(object.uid.to_string()),
        Column::Reason => Some(row.reason()),
    };
    let cell = Cell::new(escape(text.as_deref().filter(|text| !text.is_empty()).unwrap_or(NONE)));
    match (column, row.finding.status, row.outcome) {
        (Column::Status, Status::Orphaned, _) => cell.fg(Color::DarkYellow),
        (Column::Status, ..) => cell.fg(Color::DarkCyan),
        (Column::Result, _, Some(Outcome::Deleted)) => cell.fg(Color::DarkGreen),
        (Column::Result, _, Some(Outcome::Failed { .. })) => cell.fg(Color::DarkRed),
        _ => cell,
    }
}
