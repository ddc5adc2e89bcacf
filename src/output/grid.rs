//! Lays cells out in kubectl's look.

use comfy_table::{Cell, ColumnConstraint, Table, Width, presets::NOTHING};

use super::text::escape;

const GAP: u16 = 3;

pub fn cell(text: &str) -> Cell {
    Cell::new(if text.is_empty() { "<none>".into() } else { escape(text) })
}

/// Makes no column narrower than its entry in `widths`, and widens those to fit. Without rows it prints no header.
pub fn grid(headers: Option<&[&str]>, rows: Vec<Vec<Cell>>, widths: &mut Vec<u16>, colour: bool) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let mut table = Table::new();
    table.load_style(NOTHING).force_no_tty().add_rows(rows).style_text_only();
    if colour {
        table.enforce_styling();
    }
    if let Some(headers) = headers {
        table.set_header(headers);
    }

    let needed = table.column_max_content_widths();
    widths.resize(needed.len(), 0);
    for ((column, widest), needed) in table.column_iter_mut().zip(widths).zip(needed) {
        *widest = needed.max(*widest);
        column
            .set_padding((0, GAP))
            .set_constraint(ColumnConstraint::LowerBoundary(Width::Fixed(widest.saturating_add(GAP))));
    }
    table.lines().map(|line| format!("{}\n", line.trim_end())).collect()
}
