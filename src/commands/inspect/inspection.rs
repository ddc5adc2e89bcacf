//! What was asked of one cluster, what was read there, and what that shows.

use std::{collections::BTreeSet, sync::Arc};

use anyhow::Result;

use super::everywhere::add_mentions;
use crate::{
    api::{Cluster, node_ages},
    cli::{Inspect, Topic},
    diagnosis::{Question, Report, Target, diagnose},
    snapshot::{self, Reading},
    transport::ApiError,
};

pub struct Inspection {
    pub question: Question,
    pub reading: Reading,
    /// The cluster, in words.
    pub place: String,
    pub is_everywhere: bool,
    /// Whether `--node-selector` was given and matches no Node.
    pub selects_nothing: bool,
}

impl Inspection {
    pub async fn of(cluster: &Arc<Cluster>, args: &Inspect) -> Result<Self> {
        let session = cluster.transport.session();
        let mut nodes = Vec::new();
        let mut objects = Vec::new();
        for subject in &args.nodes {
            match subject.clone() {
                Topic::Node(name) => nodes.push(name),
                Topic::Object(kind, name) => {
                    let namespace = args.namespace.as_deref().unwrap_or(session.namespace()).into();
                    objects.push(Target { kind, namespace, name });
                }
            }
        }
        let mut selects_nothing = false;
        if args.node_selector.is_some() {
            let mut selected = node_ages(cluster, args.node_selector.clone()).await?;
            selected.sort_unstable();
            selects_nothing = selected.is_empty();
            nodes.extend(selected.into_iter().map(|(name, _)| name.into_string()));
        }
        let is_overview = args.nodes.is_empty() && args.node_selector.is_none();
        let question = Question { is_overview, is_for_recovery: false, nodes, objects };

        let mut reading = snapshot::read(cluster, &question).await?;
        if args.everywhere {
            add_mentions(cluster, &question, &mut reading).await?;
        }
        let place = session.context().map_or_else(|| session.server.clone(), |name| format!("context \"{name}\""));
        Ok(Inspection { question, reading, place, is_everywhere: args.everywhere, selects_nothing })
    }

    pub fn not_searched(&self) -> String {
        let by_design = match (self.is_everywhere, self.question.is_overview) {
            (true, _) => "the text of Events, and the data of Secrets",
            (false, true) => "other kinds, and the running Pods of Ready Nodes",
            (false, false) => "other kinds, which --everywhere adds",
        };
        let failures = self.reading.failures.iter().chain(&self.reading.lesser_failures);
        let unread = Vec::from_iter(BTreeSet::from_iter(failures.map(ApiError::resource)));
        if unread.is_empty() {
            return format!("Not searched: {by_design}");
        }
        format!("Not searched: {by_design}; what could not be read: {}", unread.join(", "))
    }
}

pub struct Findings<'a> {
    pub inspection: &'a Inspection,
    pub report: Report<'a>,
}

impl<'a> Findings<'a> {
    pub fn of(inspection: &'a Inspection) -> Self {
        Findings { inspection, report: diagnose(&inspection.reading.snapshot, &inspection.question) }
    }
}
