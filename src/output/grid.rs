//! Lays cells out in kubectl's look, and on a terminal within its width.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use comfy_table::{Color, ColumnConstraint, ContentArrangement, Table, Width, presets::NOTHING};
use dialoguer::console::measure_text_width;

use super::{
    fit::{Fitted, Heading, Widths},
    screen::Screen,
    shorten::shorten,
    text::escape,
};

/// When rows come a few at a time, a reason is printed again after about a screenful of them.
const ROWS_A_NOTE_SERVES: usize = 20;
/// A name is cut so that it also differs from about this many in earlier rows.
const NAMES_REMEMBERED: usize = 200;

pub struct Cell {
    text: String,
    pub colour: Option<Color>,
}

impl Cell {
    pub fn new(text: &str) -> Self {
        Cell { text: if text.is_empty() { "<none>".into() } else { escape(text).into() }, colour: None }
    }
}

/// A grid can be rendered again with more rows. Its columns then only ever widen, as in `kubectl get --watch`.
pub struct Grid {
    headings: Vec<Heading>,
    has_header: bool,
    /// The width that each column would need to be shown whole.
    needed: Vec<usize>,
    /// The columns of the last rows, which had room for them.
    shown: Vec<Heading>,
    /// The reasons that have been printed below earlier rows, in the order of their numbers.
    notes: Vec<String>,
    rows_served: usize,
    /// The names that had to be cut lately, by the place of their column and, for objects, by their kind.
    long_names: HashMap<(usize, String), BTreeSet<String>>,
}

impl Grid {
    pub fn new(headings: Vec<Heading>, has_header: bool) -> Self {
        let needed = headings.iter().map(|heading| if has_header { heading.title.len() } else { 0 }).collect();
        Grid {
            headings,
            has_header,
            needed,
            shown: Default::default(),
            notes: Default::default(),
            rows_served: 0,
            long_names: Default::default(),
        }
    }

    /// Makes each column at least this wide.
    pub fn reserve(&mut self, widths: impl Iterator<Item = usize>) {
        for (needed, width) in self.needed.iter_mut().zip(widths) {
            *needed = width.max(*needed);
        }
    }

    /// Without rows it prints nothing, not even the header.
    pub fn render(&mut self, mut rows: Vec<Vec<Cell>>, screen: Screen) -> String {
        if rows.is_empty() {
            return String::new();
        }
        for row in rows.iter() {
            self.reserve(row.iter().map(|cell| measure_text_width(&cell.text)));
        }
        if self.rows_served >= ROWS_A_NOTE_SERVES {
            self.notes = Vec::new();
            self.rows_served = 0;
        }
        self.rows_served += rows.len();

        let fit = Widths::new(&self.headings, &self.needed, screen.width);
        let notes_before = self.notes.len();
        for column in fit.columns.iter() {
            self.fit_cells(&mut rows, column);
        }
        let shown = Vec::from_iter(fit.columns.iter().map(|column| column.heading));
        let is_new_shape = std::mem::replace(&mut self.shown, shown) != self.shown;

        let mut text = lay_out(&rows, &fit, self.has_header && is_new_shape, screen.has_colour);
        let notes = self.notes.iter().enumerate().skip(notes_before);
        text += &wrapped(notes.map(|(place, reason)| vec![mark(place), reason.clone()]), screen);
        let left_out =
            Vec::from_iter(self.headings.iter().filter(|one| !self.shown.contains(one)).map(|one| one.title));
        if is_new_shape && !left_out.is_empty() {
            text += &wrapped([vec![format!("No room for {}; -o wide shows everything.", left_out.join(", "))]], screen);
        }
        text
    }

    /// A reason that is too long becomes a note, and any other text is cut.
    fn fit_cells(&mut self, rows: &mut [Vec<Cell>], column: &Fitted) {
        // Only objects of one kind can be mistaken for each other.
        let kinds = self.headings.iter().position(|heading| heading.title == Heading::KIND.title);
        let kinds = kinds.filter(|_| column.heading == Heading::NAME);
        let mut long: BTreeMap<String, Vec<&mut String>> = BTreeMap::new();
        for row in rows.iter_mut().filter(|row| measure_text_width(&row[column.place].text) > column.width) {
            let kind = kinds.map(|place| row[place].text.clone()).unwrap_or_default();
            long.entry(kind).or_default().push(&mut row[column.place].text);
        }
        for (kind, texts) in long {
            if column.heading == Heading::REASON {
                for text in texts {
                    *text = self.note(text);
                }
                return;
            }
            let names = self.long_names.entry((column.place, kind)).or_default();
            if names.len() > NAMES_REMEMBERED {
                names.clear();
            }
            names.extend(texts.iter().map(|text| text.to_string()));
            let short = shorten(names, column.width);
            for text in texts {
                *text = short[text.as_str()].clone();
            }
        }
    }

    fn note(&mut self, reason: &str) -> String {
        mark(self.notes.iter().position(|note| note == reason).unwrap_or_else(|| {
            self.notes.push(reason.into());
            self.notes.len() - 1
        }))
    }
}

fn mark(place: usize) -> String {
    format!("[{}]", place + 1)
}

fn lay_out(rows: &[Vec<Cell>], fit: &Widths, with_header: bool, has_colour: bool) -> String {
    let cell =
        |Cell { text, colour }: &Cell| colour.iter().fold(comfy_table::Cell::new(text), |cell, hue| cell.fg(*hue));
    let mut table = Table::new();
    table.load_style(NOTHING).force_no_tty().style_text_only();
    table.add_rows(rows.iter().map(|row| fit.columns.iter().map(|column| cell(&row[column.place]))));
    if has_colour {
        table.enforce_styling();
    }
    if with_header {
        table.set_header(fit.columns.iter().map(|column| column.heading.title));
    }
    for (column, Fitted { width, .. }) in table.column_iter_mut().zip(&fit.columns) {
        let least = ColumnConstraint::LowerBoundary(Width::Fixed(narrowed(width + fit.gap)));
        column.set_padding((0, narrowed(fit.gap))).set_constraint(least);
    }
    lines(&table)
}

/// Breaks the last cell of each row between words, so that it fits the screen.
fn wrapped(rows: impl IntoIterator<Item = Vec<String>>, screen: Screen) -> String {
    let mut table = Table::new();
    let width = narrowed(screen.width.unwrap_or(usize::MAX));
    table.load_style(NOTHING).force_no_tty().set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
    table.add_rows(rows);
    for column in table.column_iter_mut() {
        column.set_padding((0, 1));
    }
    if table.is_empty() { String::new() } else { lines(&table) }
}

fn lines(table: &Table) -> String {
    table.lines().map(|line| format!("{}\n", line.trim_end())).collect()
}

fn narrowed(width: usize) -> u16 {
    width.try_into().unwrap_or(u16::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_come_one_at_a_time_stay_distinct() {
        let mut grid = Grid::new(vec![Heading::NAME], false);
        let screen = Screen { has_colour: false, width: Some(13) };
        let names = (1..=9).map(|subnet| format!("ip-10-{subnet}-123-51.eu-west-1.compute.internal"));
        let rows = BTreeSet::from_iter(names.map(|name| grid.render(vec![vec![Cell::new(&name)]], screen)));
        assert_eq!(rows.len(), 9, "{rows:?}");
    }
}
