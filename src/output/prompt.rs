//! The question that `prune` asks.

use std::io::{self, IsTerminal};

use dialoguer::{Confirm, console::Term};

use super::{
    Layout, Report,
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
    let answer = Confirm::new()
        .with_prompt(format!("Delete {}?", count(orphans, "orphaned object")))
        .default(false)
        // A stray key must not be enough.
        .wait_for_newline(true)
        .interact_on(&terminal);
    if answer.is_err() {
        terminal.show_cursor()?;
        terminal.write_line("")?;
    }
    answer.map_err(Into::into)
}
