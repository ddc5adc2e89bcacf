//! What `discover` and `list-missing` print: rows that are no objects.

use anyhow::Result;
use serde::Serialize;

use super::{
    grid::{cell, grid},
    layout::{Format, Layout},
    text::{escape, json, write_stdout, yaml},
};

pub trait Record: Serialize {
    const HEADERS: &[&str];

    fn cells(&self) -> Vec<String>;

    /// For `-o name`.
    fn name(&self) -> String;
}

#[derive(Serialize)]
pub(super) struct Document<Items, Summary> {
    pub items: Items,
    pub summary: Summary,
}

pub fn print_records<R: Record>(items: &[R], summary: &impl Serialize, layout: Layout) -> Result<()> {
    let text = match layout.format {
        Format::Table | Format::Wide => {
            let rows = items.iter().map(|item| item.cells().iter().map(|text| cell(text)).collect()).collect();
            grid(layout.headers.then_some(R::HEADERS), rows, &mut Vec::new(), false)
        }
        Format::Name => {
            let mut names: Vec<String> = items.iter().map(|item| format!("{}\n", escape(&item.name()))).collect();
            names.dedup();
            names.concat()
        }
        Format::Json => json(&Document { items, summary })?,
        Format::Yaml => yaml(&Document { items, summary })?,
    };
    write_stdout(&text).map(drop)
}
