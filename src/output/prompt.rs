//! The question that `prune` and `recover` ask.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, IsTerminal},
};

use dialoguer::{
    Input,
    console::{Term, measure_text_width},
};

use super::{
    fit::Heading,
    grid::{Cell, Grid},
    layout::Layout,
    report::Report,
    screen::Screen,
    text::{count, escape},
};
use crate::{orphan::Orphan, stop::Stop};

const LINES_OF_QUESTION: usize = 2;
const OWNED_OBJECTS: &str = "Kubernetes also deletes whatever these objects own, and no backup holds that.";

pub fn is_possible() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// The table is part of the question, so it goes to the terminal even when stdout is piped.
/// Ctrl-C gives [`io::ErrorKind::Interrupted`].
pub async fn confirm(
    preview: &Report<'_>,
    layout: Layout,
    orphans: &[Orphan],
    mut notes: Vec<String>,
    cluster: &str,
    stop: &Stop,
) -> io::Result<bool> {
    notes.extend(finalizer_note(orphans).into_iter().chain([OWNED_OBJECTS.into(), format!("This is {cluster}.")]));
    let screen = Screen::stderr(layout);
    let mut table = preview.table(layout, screen);
    let (height, width) = Term::stderr().size();
    let lines = table.lines().chain(notes.iter().map(String::as_str));
    let lines: usize = lines.map(|line| measure_text_width(line).div_ceil(width.max(1).into())).sum();
    if lines + LINES_OF_QUESTION > height.into() {
        table = format!("{table}\n{}", counts(preview, screen));
    }
    ask(&table, &notes, &format!("Delete {}?", count(orphans.len(), "orphaned object")), stop).await
}

/// Shows `table` and `notes` on the terminal, and returns whether the answer is yes.
pub async fn ask(table: &str, notes: &[String], question: &str, stop: &Stop) -> io::Result<bool> {
    let terminal = Term::stderr();
    terminal.write_line(table)?;
    // The notes get lines of their own, since dialoguer garbles a prompt that wraps.
    for note in notes {
        terminal.write_line(&escape(note))?;
    }
    // A whole line is read, because dialoguer's Confirm takes the y of "nay", or of anything pasted, for a yes.
    let question = format!("{question} [y/N]");
    let ask = || Input::<String>::new().with_prompt(question).allow_empty(true).interact_text_on(&Term::stderr());
    // A signal ends this thread's read, except on Windows, where Ctrl-C would leave the prompt waiting.
    let answer: io::Result<String> = if cfg!(windows) {
        let asked = stop.cancels(tokio::task::spawn_blocking(ask)).await;
        asked.ok_or(io::ErrorKind::Interrupted.into()).and_then(|answer| Ok(answer??))
    } else {
        ask().map_err(Into::into)
    };
    if answer.is_err() {
        terminal.write_line("")?;
    }
    Ok(matches!(answer?.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// Counts the rows by kind and status, for when the table has scrolled away.
fn counts(preview: &Report<'_>, screen: Screen) -> String {
    let mut counts: BTreeMap<(String, &str), usize> = BTreeMap::new();
    for row in &preview.rows {
        *counts.entry((row.object.kind.label(), row.status.into())).or_default() += 1;
    }
    let rows = counts.iter().map(|((kind, status), number)| [kind, *status, &number.to_string()].map(Cell::new).into());
    Grid::new(vec![Heading::KIND, Heading::whole("STATUS"), Heading::whole("OBJECTS")], true)
        .render(rows.collect(), screen)
}

fn finalizer_note(orphans: &[Orphan]) -> Option<String> {
    let lists: Vec<_> =
        orphans.iter().map(|orphan| &orphan.object().finalizers).filter(|list| !list.is_empty()).collect();
    let names: BTreeSet<&str> = lists.iter().copied().flatten().map(|name| &**name).collect();
    (!lists.is_empty()).then(|| {
        let objects = count(lists.len(), "object");
        let names = Vec::from_iter(names).join(", ");
        format!("This runs the finalizers of {objects} ({names}). A backup cannot undo what they do.")
    })
}
