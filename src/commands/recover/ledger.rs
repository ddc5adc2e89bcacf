//! The account of a run: a row for each step and for each thing that is held back, kept from one plan to the next.

use std::{
    cell::{Ref, RefCell},
    collections::{BTreeMap, HashMap, HashSet},
    io,
};

use anyhow::Result;
use indicatif::ProgressBar;
use jiff::Timestamp;
use strum::IntoEnumIterator;

use super::{
    row::{Planned, Row, StepResult},
    words,
};
use crate::{
    delete::DryRun,
    diagnosis::{
        objects::Reference,
        recovery::{Action, Approval, Held, Job, Plan, Step},
    },
    output::{Coverage, Layout, Screen, progress, render_records, write_records},
    recover::{Observer, Setback},
};

/// A step, with the name and the uid of its object. An object that the step creates has no uid.
type Key = (Action, Box<str>, Box<str>);

fn key(action: Action, object: &Reference) -> Key {
    (action, object.name.clone(), object.uid.clone())
}

pub struct Ledger {
    rows: RefCell<Vec<Row>>,
    places: RefCell<HashMap<Key, usize>>,
    /// How many of the rows are from the plan that the user was shown.
    shown: usize,
    success: StepResult,
    bar: ProgressBar,
}

#[derive(serde::Serialize)]
struct Summary {
    #[serde(flatten)]
    coverage: Coverage,
    results: BTreeMap<&'static str, usize>,
}

impl Ledger {
    pub fn new(dry_run: DryRun) -> Self {
        let success = if dry_run == DryRun::None { StepResult::Done } else { StepResult::WouldDo };
        Ledger { rows: RefCell::default(), places: RefCell::default(), shown: 0, success, bar: ProgressBar::hidden() }
    }

    /// Takes in the plan that the user is shown.
    pub fn open(&mut self, plan: &Plan<'_>, now: Timestamp) {
        self.add_steps(plan);
        self.rows.get_mut().extend(plan.held.iter().map(|held| Row::held(held, now)));
        self.shown = self.rows.get_mut().len();
    }

    /// Takes in a later plan. An open step that it lacks is either held back now, or no longer needed.
    pub fn revise(&self, plan: &Plan<'_>, approval: &Approval, now: Timestamp) {
        let planned = self.add_steps(plan);
        let mut rows = self.rows.borrow_mut();
        for (_, &place) in self.places.borrow().iter().filter(|(key, _)| !planned.contains(key)) {
            let row = &mut rows[place];
            if row.is_settled() || !approval.covers(&row.job) {
                continue;
            }
            let is_a_fence = row.job == row.node;
            let holds_it = |held: &&Held<'_>| {
                *held.id == *row.job || (*held.node == *row.node && (held.id == held.node || is_a_fence))
            };
            match plan.held.iter().find(holds_it) {
                Some(held) => row.end(StepResult::HeldBack, Some(words::hold(held, now))),
                None if row.was_finalizing => row.end(self.success, None),
                None => {
                    row.end(StepResult::NotNeeded, Some("The cluster has changed, and no longer needs this".into()))
                }
            }
        }
    }

    fn add_steps(&self, plan: &Plan<'_>) -> HashSet<Key> {
        let mut keys = HashSet::new();
        for job in &plan.jobs {
            for step in job.steps() {
                self.added(job, &step);
                keys.insert(key(step.action, &step.object));
            }
        }
        keys
    }

    pub fn show_progress(&mut self) {
        let verb = if self.success == StepResult::Done { "Recovering" } else { "Checking" };
        self.bar = progress::bar(verb, self.places.get_mut().len());
    }

    pub fn rows(&self) -> Ref<'_, Vec<Row>> {
        self.rows.borrow()
    }

    /// How many of the steps that the user was shown are done.
    pub fn done(&self) -> usize {
        self.rows()[..self.shown].iter().filter(|row| row.is_settled()).count()
    }

    pub fn is_finished(&self) -> bool {
        self.rows().iter().all(Row::is_settled)
    }

    pub fn counts(&self) -> Vec<(&'static str, usize)> {
        let count = |outcome| self.rows().iter().filter(|row| row.outcome == Some(outcome)).count();
        StepResult::iter().map(|outcome| (outcome.into(), count(outcome))).collect()
    }

    pub fn preview(&self, layout: Layout, screen: Screen) -> String {
        render_records(in_order(&self.rows()).into_iter().map(Planned), layout, screen)
    }

    pub fn print(&self, coverage: Coverage, layout: Layout, stdout: &mut impl io::Write) -> Result<()> {
        self.bar.finish_and_clear();
        let summary = Summary { coverage, results: self.counts().into_iter().collect() };
        write_records(stdout, in_order(&self.rows()).into_iter().map(|row| (None, row)), &summary, layout)
    }
}

/// Each node's steps stand in the order in which they are taken, and what is held back comes last.
fn in_order(rows: &[Row]) -> Vec<&Row> {
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_key(|row| (row.action.is_none(), &row.node, row.action));
    rows
}

impl Observer for Ledger {
    fn added(&self, job: &Job<'_>, step: &Step<'_>) {
        let mut rows = self.rows.borrow_mut();
        self.places.borrow_mut().entry(key(step.action, &step.object)).or_insert_with(|| {
            rows.push(Row::step(job, step));
            self.bar.inc_length(1);
            rows.len() - 1
        });
    }

    fn ended(&self, action: Action, object: &Reference, result: Result<(), &Setback>) {
        let Some(&place) = self.places.borrow().get(&key(action, object)) else { return };
        let row = &mut self.rows.borrow_mut()[place];
        match result {
            Ok(()) => {
                self.bar.inc(u64::from(!row.is_settled()));
                row.end(self.success, None);
            }
            Err(Setback::Stopped) => row.outcome = None,
            Err(setback) => {
                let has_failed = setback.is_passing() || matches!(setback, Setback::Failed(_));
                row.end(
                    if has_failed { StepResult::Failed } else { StepResult::HeldBack },
                    Some(words::setback(setback)),
                );
                row.was_finalizing = matches!(setback, Setback::Finalizing(_));
            }
        }
    }
}
