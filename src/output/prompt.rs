//! The question that `prune` asks.

use std::io::{self, IsTerminal};

use dialoguer::{Input, console::Term};

use super::{
    layout::Layout,
    report::Report,
    text::{count, escape, wants_colour},
};

pub fn is_possible() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// The table is part of the question, so it goes to the terminal even when stdout is piped.
/// Ctrl-C gives [`io::ErrorKind::Interrupted`].
pub fn confirm(preview: &Report<'_>, layout: Layout, orphans: usize, cluster: &str) -> io::Result<bool> {
    let terminal = Term::stderr();
    terminal.write_str(&preview.table(layout, wants_colour(&io::stderr())))?;
    // On a line of its own, since dialoguer garbles a prompt that wraps.
    terminal.write_line(&format!("\nThis is {}.", escape(cluster)))?;
    // A whole line, because dialoguer's Confirm takes the y of "nay", or of anything pasted, for a yes.
    let answer = Input::<String>::new()
        .with_prompt(format!("Delete {}? [y/N]", count(orphans, "orphaned object")))
        .allow_empty(true)
        .interact_text_on(&terminal);
    if answer.is_err() {
        terminal.write_line("")?;
    }
    Ok(matches!(answer?.trim().to_lowercase().as_str(), "y" | "yes"))
}
