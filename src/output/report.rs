//! What `list-orphans` and `prune` print.

use std::{collections::BTreeMap, io};

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::{
    layout::{Format, Layout},
    records::Document,
    row::Item,
    row::Row,
    table::{Extras, Table},
    text::{json, wants_colour, write_stdout, yaml},
};
use crate::orphan::{Guard, Outcome, Status};

pub struct Report<'a> {
    pub rows: Vec<Row<'a>>,
    pub examined: usize,
    /// Whether every kind could be read.
    pub complete: bool,
    /// Those that hold.
    pub guards: Vec<Guard>,
    pub namespaced: bool,
    /// Whether this is `prune`'s account, which has results.
    pub pruned: bool,
    pub now: Timestamp,
}

#[derive(Serialize)]
struct Summary {
    examined: usize,
    complete: bool,
    guards: Vec<GuardItem>,
    statuses: BTreeMap<&'static str, usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    results: Option<BTreeMap<&'static str, usize>>,
}

#[derive(Serialize)]
struct GuardItem {
    guard: &'static str,
    resource: Option<String>,
    reason: String,
}

impl From<&Guard> for GuardItem {
    fn from(guard: &Guard) -> Self {
        GuardItem { guard: guard.name(), resource: guard.rule().map(ToString::to_string), reason: guard.to_string() }
    }
}

impl Report<'_> {
    pub fn print(&self, layout: Layout) -> Result<()> {
        let text = match layout.format {
            Format::Table | Format::Wide => self.table(layout, wants_colour(&io::stdout())),
            // Names get piped into `kubectl delete`, and `prune` would delete none.
            Format::Name if !self.guards.is_empty() => String::new(),
            Format::Name => self.rows.iter().filter_map(|row| row.name_line(self.pruned)).collect(),
            Format::Json => json(&self.document())?,
            Format::Yaml => yaml(&self.document())?,
        };
        write_stdout(&text).map(drop)
    }

    pub(super) fn table(&self, layout: Layout, colour: bool) -> String {
        let extras = Extras { time: false, namespace: self.namespaced, result: self.pruned };
        Table::new(layout, extras, colour).render(&self.rows, self.now)
    }

    /// How many rows have each result.
    pub fn results(&self) -> [(&'static str, usize); 7] {
        let outcomes = || self.rows.iter().filter_map(|row| row.outcome);
        Outcome::NAMES.map(|name| (name, outcomes().filter(|outcome| outcome.name() == name).count()))
    }

    fn document(&self) -> Document<Vec<Item<'_>>, Summary> {
        let with = |status: Status| self.rows.iter().filter(|row| row.finding.status == status).count();
        Document {
            items: self.rows.iter().map(|row| row.item(None)).collect(),
            summary: Summary {
                examined: self.examined,
                complete: self.complete,
                guards: self.guards.iter().map(Into::into).collect(),
                statuses: Status::ALL.map(|status| (status.name(), with(status))).into(),
                results: self.pruned.then(|| self.results().into()),
            },
        }
    }
}
