//! What `list-orphans` and `prune` print.

use std::{collections::BTreeMap, io};

use anyhow::Result;
use serde::Serialize;
use strum::VariantNames;

use super::{
    column::Column,
    coverage::Coverage,
    layout::{Format, Layout},
    records::Document,
    row::{ReportItem, Row},
    screen::Screen,
    table::{Extras, Table},
    text::{json, write_out, yaml},
};
use crate::orphan::{Guard, Outcome, Status};

pub struct Report<'a> {
    pub rows: Vec<Row<'a>>,
    pub coverage: Coverage,
    /// The guards that hold, each with its context if there are several.
    pub guards: Vec<(Option<&'a str>, Guard)>,
    pub namespaced: bool,
    /// Whether this is `prune`'s account, which has results.
    pub pruned: bool,
}

#[derive(Serialize)]
struct Summary<'a> {
    #[serde(flatten)]
    coverage: &'a Coverage,
    guards: Vec<GuardItem<'a>>,
    statuses: BTreeMap<&'static str, usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    results: Option<BTreeMap<&'static str, usize>>,
}

#[derive(Serialize)]
struct GuardItem<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<&'a str>,
    guard: &'static str,
    resource: Option<String>,
    reason: String,
}

impl Report<'_> {
    pub fn sorted_by(mut self, column: Option<Column>) -> Self {
        column.inspect(|column| column.sort(&mut self.rows, self.coverage.time));
        self
    }

    pub fn print(&self, layout: Layout, stdout: &mut impl io::Write) -> Result<()> {
        let text = match layout.format {
            Format::Table | Format::Wide => self.table(layout, Screen::stdout(layout)),
            // Names get piped into `kubectl delete`, and `prune` would delete none.
            Format::Name if !self.guards.is_empty() => String::new(),
            Format::Name => self.rows.iter().filter_map(|row| row.name_line(self.pruned)).collect(),
            Format::Json => json(&self.document())?,
            Format::Yaml => yaml(&self.document())?,
        };
        write_out(stdout, &text).map(drop)
    }

    pub(super) fn table(&self, layout: Layout, screen: Screen) -> String {
        let extras = Extras {
            time: false,
            context: self.coverage.has_several(),
            namespace: self.namespaced,
            result: self.pruned,
        };
        Table::new(layout, extras).render(&self.rows, self.coverage.time, screen)
    }

    /// How many rows have each result.
    pub fn results(&self) -> Vec<(&'static str, usize)> {
        self.count_each(Outcome::VARIANTS, |row| row.outcome.map(Into::into))
    }

    fn count_each(
        &self,
        names: &[&'static str],
        name_of: fn(&Row<'_>) -> Option<&'static str>,
    ) -> Vec<(&'static str, usize)> {
        names.iter().map(|&name| (name, self.rows.iter().filter(|row| name_of(row) == Some(name)).count())).collect()
    }

    fn document(&self) -> Document<Vec<ReportItem<'_>>, Summary<'_>> {
        Document {
            items: self.rows.iter().map(|row| row.item(None)).collect(),
            summary: Summary {
                coverage: &self.coverage,
                guards: self.guards.iter().map(guard_item).collect(),
                statuses: BTreeMap::from_iter(self.count_each(Status::VARIANTS, |row| Some(row.status.into()))),
                results: self.pruned.then(|| BTreeMap::from_iter(self.results())),
            },
        }
    }
}

fn guard_item<'a>((context, guard): &(Option<&'a str>, Guard)) -> GuardItem<'a> {
    GuardItem {
        context: *context,
        guard: guard.into(),
        resource: guard.rule().map(ToString::to_string),
        reason: guard.to_string(),
    }
}
