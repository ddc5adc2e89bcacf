//! The overview's table, and the items and summary of JSON and YAML.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Serialize, Serializer};

use super::{
    inspection::Findings,
    words::{Advice, Adviser, Wording},
};
use crate::{
    commands::fleet::{Fleet, Visit},
    diagnosis::{Diagnosis, Item, Status, Subject, objects::Reference},
    orphan,
    output::{Coverage, Heading, Layout, Record, print_document, print_records},
};

pub fn print_overview(fleet: &Fleet<Findings<'_>>, layout: Layout) -> Result<()> {
    print_records(nodes(fleet).map(|(visit, node)| (visit.context(), Counts::new(node))), &fleet.coverage, layout)
}

pub fn print_items(fleet: &Fleet<Findings<'_>>, layout: Layout) -> Result<()> {
    let nodes = nodes(fleet).map(|(visit, node)| NodeRecord::new(visit, node)).collect();
    print_document(Items(fleet), &Summary { coverage: &fleet.coverage, nodes }, layout)
}

type InCluster<'a> = (&'a Visit<Findings<'a>>, &'a Diagnosis<'a>);

fn nodes<'a>(fleet: &'a Fleet<Findings<'a>>) -> impl Iterator<Item = InCluster<'a>> {
    fleet.visits.iter().flat_map(|visit| visit.found.report.nodes.iter().map(move |node| (visit, node)))
}

fn wording<'a>((visit, node): InCluster<'a>) -> Wording<'a> {
    Wording { node: node.name, now: visit.found.inspection.reading.snapshot.now }
}

/// Makes each record only as it is written.
struct Items<'a>(&'a Fleet<Findings<'a>>);

impl Serialize for Items<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let items = nodes(self.0).flat_map(|node| node.1.items.iter().map(move |item| ItemRecord::new(node, item)));
        serializer.collect_seq(items)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ObjectRecord<'a> {
    api_version: &'a str,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
}

impl<'a> From<&'a Reference> for ObjectRecord<'a> {
    fn from(Reference { kind, namespace, name, .. }: &'a Reference) -> Self {
        ObjectRecord { api_version: &kind.api_version, kind: &kind.name, namespace: namespace.as_deref(), name }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ItemRecord<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<&'a str>,
    node: &'a str,
    #[serde(flatten)]
    object: ObjectRecord<'a>,
    status: &'static str,
    reason: String,
    deletion_timestamp: Option<Timestamp>,
    finalizers: &'a [Box<str>],
    causes: Vec<ObjectRecord<'a>>,
    #[serde(flatten)]
    particulars: Option<Particulars<'a>>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Particulars<'a> {
    Volume { capacity: Option<&'a str>, reclaim_policy: Option<&'a str> },
    Pod { workload: Option<WorkloadRecord<'a>> },
    Mention { path: Option<&'a String> },
}

#[derive(Serialize)]
struct WorkloadRecord<'a> {
    kind: &'a str,
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    replicas: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    intact: Option<usize>,
}

impl<'a> ItemRecord<'a> {
    fn new((visit, node): InCluster<'a>, item: &'a Item<'a>) -> Self {
        let particulars = match &item.subject {
            Subject::Volume(volume, ..) => Some(Particulars::Volume {
                capacity: volume.capacity.as_deref(),
                reclaim_policy: volume.reclaim_policy.as_deref(),
            }),
            Subject::Pod(trouble) => {
                let workload = trouble.workload.map(|owner| WorkloadRecord {
                    kind: &owner.kind,
                    name: &owner.name,
                    replicas: trouble.replicas.map(|replicas| replicas.total),
                    intact: trouble.replicas.map(|replicas| replicas.intact),
                });
                Some(Particulars::Pod { workload })
            }
            Subject::Mention(mention) => Some(Particulars::Mention { path: mention.places.paths.first() }),
            _ => None,
        };
        ItemRecord {
            context: visit.context(),
            node: node.name,
            object: item.object.into(),
            status: item.status.name(),
            reason: wording((visit, node)).reason(item).join("; "),
            deletion_timestamp: item.object.deleted,
            finalizers: &item.object.finalizers,
            causes: item.chain().into_iter().map(Into::into).collect(),
            particulars,
        }
    }
}

#[derive(Serialize)]
struct Summary<'a> {
    #[serde(flatten)]
    coverage: &'a Coverage,
    nodes: Vec<NodeRecord<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct NodeRecord<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    context: Option<&'a str>,
    #[serde(flatten)]
    counts: Counts<'a>,
    since: Option<Timestamp>,
    reason: String,
    notes: Vec<String>,
    signs_of_life: Vec<String>,
    remedies: Vec<Remedy>,
}

#[derive(Serialize)]
struct Remedy {
    when: String,
    command: Option<String>,
}

impl<'a> NodeRecord<'a> {
    fn new(visit: &'a Visit<Findings<'a>>, node: &'a Diagnosis<'a>) -> Self {
        let wording = wording((visit, node));
        let adviser = Adviser { kubectl: &visit.kubectl, fits: &visit.found.inspection.reading.fits };
        let remedy = |choice| {
            let Advice { when, action, command } = adviser.advice(choice, &[node.name], false);
            Remedy { when: action.map_or_else(|| when.clone(), |action| format!("{when}: {action}")), command }
        };
        NodeRecord {
            context: visit.context(),
            counts: Counts::new(node),
            since: node.since,
            reason: wording.state(node).join(". "),
            notes: wording.cautions(node),
            signs_of_life: wording.signs(node),
            remedies: node.choices.iter().map(remedy).collect(),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Counts<'a> {
    node: &'a str,
    state: &'static str,
    blocked: usize,
    stranded: usize,
    at_risk: usize,
    terminating: usize,
    review: usize,
    orphaned: usize,
    mentions: usize,
    given_up: usize,
}

impl<'a> Counts<'a> {
    fn new(node: &Diagnosis<'a>) -> Self {
        Counts {
            node: node.name,
            state: node.state.into(),
            blocked: node.count(Status::Blocked),
            stranded: node.count(Status::Stranded),
            at_risk: node.count(Status::AtRisk),
            terminating: node.count(Status::Catalogued(orphan::Status::Terminating)),
            review: node.count(Status::Catalogued(orphan::Status::NeedsReview)),
            orphaned: node.count(Status::Catalogued(orphan::Status::Orphaned)),
            mentions: node.count(Status::Mention),
            given_up: node.given_up,
        }
    }
}

impl Record for Counts<'_> {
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
