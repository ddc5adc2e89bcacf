//! What stdout or stderr can show.

use std::{env, io::IsTerminal};

use dialoguer::console::Term;

use super::layout::{Format, Layout};

#[derive(Clone, Copy, Default)]
pub struct Screen {
    pub has_colour: bool,
    /// The width that a table must fit. It is `None` for a pipe or a file, and under `-o wide`.
    pub width: Option<usize>,
}

impl Screen {
    pub fn stdout(layout: Layout) -> Self {
        Screen::new(std::io::stdout().is_terminal(), &Term::stdout(), layout)
    }

    pub fn stderr(layout: Layout) -> Self {
        Screen::new(std::io::stderr().is_terminal(), &Term::stderr(), layout)
    }

    fn new(is_terminal: bool, terminal: &Term, layout: Layout) -> Self {
        let set = |name: &str| env::var_os(name).filter(|value| !value.is_empty());
        let size = terminal.size_checked().filter(|_| is_terminal && layout.format != Format::Wide);
        Screen {
            has_colour: is_terminal && set("NO_COLOR").is_none() && set("TERM").is_none_or(|term| term != "dumb"),
            width: size.map(|(_, width)| width.into()),
        }
    }
}
