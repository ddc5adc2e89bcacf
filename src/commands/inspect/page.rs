//! Lays out the page of each node. What hurts comes first, and what to do comes last.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use textwrap::{Options, WordSplitter};

use super::{
    inspection::Findings,
    words::{self, Advice, Adviser, Wording},
};
use crate::{
    commands::fleet::{Fleet, Visit},
    diagnosis::{Choice, Diagnosis, Item, Status, Unanswered, objects::Reference},
    orphan::Status::{Ambiguous, Heartbeating, NeedsReview, Orphaned, Protected, Terminating, Unattributed},
    output::{Screen, count, escape},
};

/// Longer lines of prose are hard to read, however wide the terminal is.
const WIDEST: usize = 80;
/// What to do starts in this column, if it fits beside the words that say when.
const ACTION_COLUMN: usize = 27;
const MOST_SIGNS: usize = 3;
const SECTIONS: [(&str, Status); 10] = [
    ("Blocked", Status::Blocked),
    ("Stranded", Status::Stranded),
    ("At risk if the Node is removed", Status::AtRisk),
    ("Terminating", Status::Catalogued(Terminating)),
    ("Needs review", Status::Catalogued(NeedsReview)),
    ("Heartbeating", Status::Catalogued(Heartbeating)),
    ("Ambiguous", Status::Catalogued(Ambiguous)),
    ("Protected", Status::Catalogued(Protected)),
    ("Unattributed", Status::Catalogued(Unattributed)),
    ("Mentions", Status::Mention),
];

pub fn pages(fleet: &Fleet<Findings<'_>>, screen: Screen) -> String {
    let mut page = Page { text: String::new(), width: screen.width.unwrap_or(WIDEST).min(WIDEST) };
    for visit in &fleet.visits {
        page.cluster(visit);
    }
    page.text
}

struct Page {
    text: String,
    width: usize,
}

impl Page {
    fn cluster(&mut self, visit: &Visit<Findings<'_>>) {
        let Findings { inspection, report } = &visit.found;
        let context = visit.context().map(|context| format!("[{context}] ")).unwrap_or_default();
        for unanswered in &report.unanswered {
            if let Unanswered::NotHeldUp(object, pods) = unanswered {
                self.gap();
                self.entry(0, &words::not_held_up(object, pods));
            }
        }
        if report.nodes.is_empty() {
            return;
        }
        for node in &report.nodes {
            let wording = Wording { node: node.name, now: inspection.reading.snapshot.now };
            self.gap();
            self.prose(0, 2, &format!("{context}{}", wording.heading(node, &inspection.place)));
            self.node(node, &report.subjects, &wording);
        }
        self.gap();
        self.prose(0, 0, &format!("{}.", inspection.not_searched()));
        self.choices(&report.nodes, &Adviser { kubectl: &visit.kubectl, fits: &inspection.reading.fits });
    }

    fn node(&mut self, node: &Diagnosis<'_>, subjects: &HashSet<&Reference>, wording: &Wording<'_>) {
        for sentence in wording.state(node).iter().chain(&wording.cautions(node)) {
            self.prose(2, 2, &format!("{sentence}."));
        }
        // What a Pod's causes have shown already is not listed again.
        let pods = node.items.iter().filter(|item| item.is_a_pod());
        let mut shown =
            HashSet::<_>::from_iter(pods.flat_map(|item| item.chain()).filter(|link| link.deleted.is_none()));
        shown.extend(
            node.items.iter().filter_map(|item| item.claim_of_volume()).filter(|claim| claim.deleted.is_none()),
        );
        let is_new = |item: &&Item<'_>| matches!(item.status, Status::Catalogued(_)) || !shown.contains(item.object);
        for (title, status) in SECTIONS {
            let mut entries = Vec::new();
            let mut others = 0;
            for item in node.items.iter().map(|item| &**item).filter(|item| item.status == status).filter(is_new) {
                // A Pod's neighbours would push it, and the node's state, off the screen.
                if item.is_a_pod() && !subjects.is_empty() && !subjects.contains(item.object) {
                    others += 1;
                } else {
                    entries.push(wording.entry(item));
                }
            }
            if others > 0 {
                entries.push(vec![format!("{}, which the node's own page shows", count(others, "other Pod"))]);
            }
            self.section(title, entries);
        }
        let signs = wording.signs(node);
        let mut entries = Vec::from_iter(signs.iter().take(MOST_SIGNS).map(|sign| vec![format!("{sign}.")]));
        if signs.len() > MOST_SIGNS {
            entries.push(vec![format!("-o json has {} more.", signs.len() - MOST_SIGNS)]);
        }
        self.section("Signs of life", entries);

        if node.given_up > 0 {
            self.gap();
            self.prose(
                0,
                2,
                &format!("Given up by recover, and kept under Retain: {}", count(node.given_up, "volume")),
            );
        }
        let orphans = node.items.iter().filter(|item| item.status == Status::Catalogued(Orphaned));
        let kinds = Vec::from_iter(BTreeSet::from_iter(orphans.map(|item| item.object.kind.label())));
        if !kinds.is_empty() {
            self.gap();
            let orphans = node.count(Status::Catalogued(Orphaned));
            self.prose(0, 2, &format!("Orphaned, and harmless: {orphans} ({})", kinds.join(", ")));
        }
    }

    fn section(&mut self, title: &str, entries: Vec<Vec<String>>) {
        if !entries.is_empty() {
            self.gap();
            self.prose(0, 0, title);
        }
        for phrases in entries {
            self.entry(2, &phrases);
        }
    }

    /// The first phrase is the subject, and the others stand under it.
    fn entry(&mut self, indent: usize, phrases: &[String]) {
        for (place, phrase) in phrases.iter().enumerate() {
            self.prose(if place == 0 { indent } else { indent + 2 }, indent + 4, phrase);
        }
    }

    /// The nodes that have the same choice share its command, so that a rack takes one.
    fn choices(&mut self, nodes: &[Diagnosis<'_>], adviser: &Adviser<'_>) {
        let mut shared = BTreeMap::<(&Choice<'_>, Option<&str>), Vec<&str>>::new();
        for node in nodes {
            for choice in &node.choices {
                let own = choice.is_for_one_node().then_some(node.name);
                shared.entry((choice, own)).or_default().push(node.name);
            }
        }
        let mut last_heading = "";
        for ((choice, _), names) in shared {
            let heading = words::heading_of(choice);
            if heading != last_heading {
                self.gap();
                self.prose(0, 0, heading);
                last_heading = heading;
            }
            self.advice(&adviser.advice(choice, &names, names.len() < nodes.len()));
        }
    }

    fn advice(&mut self, Advice { when, action, command }: &Advice) {
        let start = format!("  {when:width$}  ", width = ACTION_COLUMN - 4);
        match (action, command) {
            (Some(action), None) if start.len() == ACTION_COLUMN && self.width == WIDEST => {
                self.fill(&start, ACTION_COLUMN, action)
            }
            (None, Some(command)) if start.len() + command.len() <= self.width => {
                self.line(&format!("{start}{command}"))
            }
            _ => {
                self.prose(
                    2,
                    4,
                    &action.as_ref().map_or_else(|| format!("{when}:"), |action| format!("{when}: {action}")),
                );
                // A command stays on one line, so that it can be pasted.
                if let Some(command) = command {
                    self.line(&format!("    {command}"));
                }
            }
        }
    }

    fn gap(&mut self) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
    }

    fn prose(&mut self, indent: usize, later_indent: usize, text: &str) {
        self.fill(&" ".repeat(indent), later_indent, text);
    }

    /// Lines break only at spaces, so that a name can be copied.
    fn fill(&mut self, start: &str, later_indent: usize, text: &str) {
        let start = escape(start);
        let later = " ".repeat(later_indent);
        let options = Options::new(self.width).initial_indent(&start).subsequent_indent(&later);
        let options = options.break_words(false).word_splitter(WordSplitter::NoHyphenation);
        self.text += &textwrap::fill(&escape(text), options);
        self.text.push('\n');
    }

    fn line(&mut self, text: &str) {
        self.text += &escape(text);
        self.text.push('\n');
    }
}
