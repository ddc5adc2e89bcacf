//! What `inspect`, `discover`, `list-missing`, `recover` and `restore` print: rows of their own making.

use std::io;

use anyhow::Result;
use serde::Serialize;

use super::{
    fit::Heading,
    grid::{Cell, Grid},
    layout::{Format, Layout},
    screen::Screen,
    text::{escape, json, write_out, write_stdout, yaml},
};

pub trait Record: Serialize {
    const HEADINGS: &[Heading];

    fn cells(&self) -> Vec<String>;

    /// The record's line under `-o name`, if it has one.
    fn name(&self) -> Option<String>;
}

#[derive(Serialize)]
pub(super) struct Document<Items, Summary> {
    pub items: Items,
    pub summary: Summary,
}

#[derive(Serialize)]
struct InContext<'a, R> {
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<&'a str>,
    #[serde(flatten)]
    record: R,
}

/// Each record comes with its context, where there are several.
pub fn print_records<'a, R: Record>(
    records: impl Iterator<Item = (Option<&'a str>, R)>,
    summary: &impl Serialize,
    layout: Layout,
) -> Result<()> {
    write_records(&mut io::stdout().lock(), records, summary, layout)
}

pub fn write_records<'a, R: Record>(
    stdout: &mut impl io::Write,
    records: impl Iterator<Item = (Option<&'a str>, R)>,
    summary: &impl Serialize,
    layout: Layout,
) -> Result<()> {
    let items: Vec<_> = records.map(|(context, record)| InContext { context, record }).collect();
    let text = match layout.format {
        Format::Table | Format::Wide => table(&items, layout, Screen::stdout(layout)),
        Format::Name => {
            let mut names: Vec<String> =
                items.iter().filter_map(|item| Some(format!("{}\n", escape(&item.record.name()?)))).collect();
            names.dedup();
            names.concat()
        }
        Format::Json | Format::Yaml => document(items, summary, layout)?,
    };
    write_out(stdout, &text).map(drop)
}

/// The table of `records`, whatever format `layout` asks for.
pub fn render_records<R: Record>(records: impl Iterator<Item = R>, layout: Layout, screen: Screen) -> String {
    table(&Vec::from_iter(records.map(|record| InContext { context: None, record })), layout, screen)
}

fn table<R: Record>(items: &[InContext<'_, R>], layout: Layout, screen: Screen) -> String {
    let context = items.iter().any(|item| item.context.is_some()).then_some(Heading::CONTEXT);
    let cells = |item: &InContext<'_, R>| {
        item.context.into_iter().chain(item.record.cells().iter().map(String::as_str)).map(Cell::new).collect()
    };
    let mut grid = Grid::new(context.into_iter().chain(R::HEADINGS.iter().copied()).collect(), layout.headers);
    grid.render(items.iter().map(cells).collect(), screen)
}

/// Prints YAML if `layout` asks for it, and otherwise JSON.
pub fn print_document(items: impl Serialize, summary: &impl Serialize, layout: Layout) -> Result<()> {
    write_stdout(&document(items, summary, layout)?).map(drop)
}

fn document(items: impl Serialize, summary: &impl Serialize, layout: Layout) -> Result<String> {
    let document = Document { items, summary };
    if layout.format == Format::Yaml { yaml(&document) } else { json(&document) }
}
