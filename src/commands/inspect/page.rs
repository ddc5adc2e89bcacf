//! The page for one node. What hurts comes first, and each section ends with what to do.

use textwrap::{Options, WordSplitter};

use super::{
    advice::{Adviser, explain, explain_state, has_command, inspect_command},
    inspection::Inspection,
};
use crate::{
    commands::fleet::{Fleet, Visit},
    inspect::{Diagnosis, Item, Remedy, State, Status},
    orphan::Status::{Ambiguous, Heartbeating, NeedsReview, Orphaned, Protected, Terminating, Unattributed},
    output::{Screen, escape},
};

/// Longer lines of prose are hard to read, however wide the terminal is.
const WIDEST: usize = 80;
const SECTIONS: [(&str, Status); 10] = [
    ("Blocked", Status::Blocked),
    ("Stranded", Status::Stranded),
    ("Terminating", Status::Catalogued(Terminating)),
    ("Needs review", Status::Catalogued(NeedsReview)),
    ("Orphaned", Status::Catalogued(Orphaned)),
    ("Heartbeating", Status::Catalogued(Heartbeating)),
    ("Ambiguous", Status::Catalogued(Ambiguous)),
    ("Protected", Status::Catalogued(Protected)),
    ("Unattributed", Status::Catalogued(Unattributed)),
    ("Mentions", Status::Mention),
];

pub fn pages(fleet: &Fleet<Inspection>, screen: Screen) -> String {
    let (width, mut pages) = (screen.width.unwrap_or(WIDEST).min(WIDEST), Vec::new());
    for visit in &fleet.visits {
        let mut adviser = Adviser::new(&visit.flags, &visit.found.fits);
        for node in &visit.found.nodes {
            let mut page = Page { text: String::new(), width, node, is_everywhere: visit.found.is_everywhere };
            page.heading(visit.context());
            SECTIONS.iter().for_each(|(title, status)| page.section(title, *status, &mut adviser));
            page.ending(visit);
            pages.push(page.text);
        }
    }
    pages.join("\n\n")
}

struct Page<'a> {
    text: String,
    width: usize,
    node: &'a Diagnosis,
    is_everywhere: bool,
}

impl Page<'_> {
    fn heading(&mut self, context: Option<&str>) {
        let Diagnosis { node, state, reason, doubt, notes, .. } = self.node;
        let context = context.map(|context| format!("[{context}] ")).unwrap_or_default();
        self.prose(0, 2, &format!("{context}{node} is {}: {reason}", <&str>::from(state)));
        doubt.iter().for_each(|doubt| self.prose(2, 2, &format!("{doubt}. So no command is advised.")));
        notes.iter().for_each(|note| self.prose(2, 4, note));
        explain_state(*state).into_iter().for_each(|advice| self.prose(2, 2, advice));
    }

    fn section(&mut self, title: &str, status: Status, adviser: &mut Adviser<'_>) {
        let items = Vec::from_iter(self.node.items.iter().filter(|item| item.status == status));
        if items.is_empty() {
            return;
        }
        self.text += &format!("\n{title}\n");
        for Item { object, phrases, .. } in &items {
            let Some((first, causes)) = phrases.split_first() else { continue };
            self.prose(2, 6, &format!("{object}: {first}"));
            causes.iter().for_each(|cause| self.prose(4, 6, cause));
        }
        if self.node.state == State::Missing && self.node.doubt.is_none() {
            self.remedies(status, items.iter().flat_map(|item| &item.remedies).collect(), adviser);
        }
    }

    /// Remedies that are explained in the same words share them.
    fn remedies(&mut self, status: Status, mut remedies: Vec<&Remedy>, adviser: &mut Adviser<'_>) {
        remedies.sort();
        let (mut said, mut is_any_above) = (String::new(), false);
        remedies.dedup();
        for &remedy in &remedies {
            let (words, command) = (explain(remedy, self.is_everywhere), adviser.command(remedy, &self.node.node));
            if said != words && (command.is_some() || !has_command(remedy)) {
                self.text.push('\n');
                self.prose(2, 2, &words);
                said = words;
            }
            command.iter().for_each(|command| self.command(4, command));
            is_any_above |= command.is_none() && has_command(remedy);
        }
        if is_any_above && status != Status::Blocked && remedies.iter().all(|remedy| has_command(remedy)) {
            self.text.push('\n');
            self.prose(2, 2, "What has no command here is covered by one further up.");
        }
    }

    fn ending(&mut self, visit: &Visit<Inspection>) {
        self.text.push('\n');
        self.prose(0, 0, &format!("Not searched: {}.", visit.found.not_searched().join("; ")));
        let command = inspect_command(&self.node.node, " --everywhere", &visit.flags);
        if let Some(command) = command.filter(|_| !self.is_everywhere) {
            self.prose(0, 0, "To search every kind:");
            self.command(2, &command);
        }
    }

    /// Lines break only at spaces, so that a name can be copied.
    fn prose(&mut self, indent: usize, later_indent: usize, text: &str) {
        let (first, later) = (" ".repeat(indent), " ".repeat(later_indent));
        let options = Options::new(self.width).initial_indent(&first).subsequent_indent(&later);
        let options = options.break_words(false).word_splitter(WordSplitter::NoHyphenation);
        self.text += &(textwrap::fill(&escape(text), options) + "\n");
    }

    /// A command stays on one line, so that it can be pasted.
    fn command(&mut self, indent: usize, command: &str) {
        self.text += &format!("{:indent$}{}\n", "", escape(command));
    }
}
