//! The overview's table, and the items and summary of JSON and YAML.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::inspection::{COUNTED, Inspection};
use crate::{
    commands::fleet::Fleet,
    inspect::{Diagnosis, Item, Status},
    output::{Coverage, Heading, Layout, Record, print_document, print_records},
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ItemRecord<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<&'a str>,
    node: &'a str,
    api_version: &'a str,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
    status: &'static str,
    reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<&'a str>,
    deletion_timestamp: Option<Timestamp>,
    finalizers: &'a [String],
}

#[derive(Serialize)]
struct NodeRecord<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<&'a str>,
    node: &'a str,
    state: &'static str,
    reason: &'a str,
    notes: Vec<&'a String>,
    blocked: usize,
    stranded: usize,
    terminating: usize,
    review: usize,
    orphaned: usize,
    mentions: usize,
}

#[derive(Serialize)]
struct Summary<'a> {
    #[serde(flatten)]
    coverage: &'a Coverage,
    nodes: Vec<NodeRecord<'a>>,
}

pub fn print_overview(fleet: &Fleet<Inspection>, layout: Layout) -> Result<()> {
    print_records(nodes(fleet).map(|node| (node.0, NodeRecord::new(node))), &fleet.coverage, layout)
}

pub fn print_items(fleet: &Fleet<Inspection>, layout: Layout) -> Result<()> {
    let items = nodes(fleet).flat_map(|node| node.1.items.iter().map(move |item| ItemRecord::new(node, item)));
    let summary = Summary { coverage: &fleet.coverage, nodes: nodes(fleet).map(NodeRecord::new).collect() };
    print_document(Vec::from_iter(items), &summary, layout)
}

/// A node comes with its context, if there are several.
type InContext<'a> = (Option<&'a str>, &'a Diagnosis);

fn nodes(fleet: &Fleet<Inspection>) -> impl Iterator<Item = InContext<'_>> {
    fleet.visits.iter().flat_map(|visit| visit.found.nodes.iter().map(|node| (visit.context(), node)))
}

impl<'a> ItemRecord<'a> {
    fn new((context, node): InContext<'a>, Item { object, status, phrases, path, .. }: &'a Item) -> Self {
        ItemRecord {
            context,
            node: &node.node,
            api_version: &object.api_version,
            kind: &object.kind,
            namespace: object.namespace.as_deref(),
            name: &object.name,
            status: status.name(),
            reason: phrases.join("; "),
            path: path.as_deref(),
            deletion_timestamp: object.deleted,
            finalizers: &object.finalizers,
        }
    }
}

impl<'a> NodeRecord<'a> {
    fn new((context, node): InContext<'a>) -> Self {
        let [blocked, stranded, terminating, review, orphaned] = COUNTED.map(|status| node.count(status));
        NodeRecord {
            context,
            node: &node.node,
            state: node.state.into(),
            reason: &node.reason,
            notes: node.doubt.iter().chain(&node.notes).collect(),
            blocked,
            stranded,
            terminating,
            review,
            orphaned,
            mentions: node.count(Status::Mention),
        }
    }
}

impl Record for NodeRecord<'_> {
    const HEADINGS: &'static [Heading] = &[
        Heading::cut("NODE", 16),
        Heading::whole("STATE"),
        Heading::whole("BLOCKED"),
        Heading::whole("STRANDED"),
        Heading::whole("TERMINATING"),
        Heading::whole("REVIEW"),
        Heading::whole("ORPHANED"),
    ];

    fn cells(&self) -> Vec<String> {
        let counts = [self.blocked, self.stranded, self.terminating, self.review, self.orphaned];
        [self.node.into(), self.state.into()].into_iter().chain(counts.map(|count| count.to_string())).collect()
    }

    fn name(&self) -> Option<String> {
        None
    }
}
