//! Looks through every resource for those that are per-node, and counts their objects. It only reads.

use std::sync::Arc;

use futures::{StreamExt, stream};
use kube::api::ListParams;
use serde_json::value::RawValue;

use crate::{
    api::{AT_ONCE, Cluster, Collection, PageOf, Resource, Shape, every_resource, list_nodes},
    orphan::{self, Kind, NodeSource, Nodes, Origin, Rule, View},
    scan::{Query, Scope},
    transport::{ApiError, Patience},
};

const FIRST_SAMPLE: usize = 100;
/// A list is sorted by name, so the first objects may all be orphans, or all be one node's.
const LARGEST_SAMPLE: usize = 2_000;
const LARGEST_SAMPLE_BYTES: usize = 16 << 20;

pub struct Inventory {
    /// The per-node kinds, sorted by resource. One with no entry in the catalogue is a guess.
    pub kinds: Vec<Tally>,
    /// How many resources were looked at.
    pub examined: usize,
    /// The resources whose sample named no Node, but which have more objects, or deeper fields, than were searched.
    pub only_sampled: Vec<String>,
    pub nodes: usize,
    pub failures: Vec<ApiError>,
}

pub struct Tally {
    pub rule: Rule,
    pub objects: usize,
    pub without_node: usize,
}

/// `progress` is told how many resources are done, and of how many.
pub async fn inventory(cluster: &Cluster, progress: impl Fn(usize, usize)) -> Result<Inventory, ApiError> {
    let ((candidates, mut failures), listed) =
        futures::try_join!(candidates(cluster), list_nodes(cluster, Shape::Names))?;
    let nodes = listed.nodes.value;
    let examined = candidates.len();
    progress(0, examined);

    let mut counted = Vec::new();
    let mut only_sampled = Vec::new();
    let mut counting =
        stream::iter(candidates).map(|kind| count(cluster, kind, &nodes)).buffer_unordered(AT_ONCE).enumerate();
    while let Some((done, result)) = counting.next().await {
        progress(done + 1, examined);
        match result {
            Ok(Count::PerNode(view)) => counted.push(view),
            Ok(Count::OnlySampled(rule)) => only_sampled.push(rule.to_string()),
            Ok(Count::NotPerNode) => {}
            Err(error) => failures.push(error),
        }
    }

    // The Nodes are read again after the objects, so that a node that has joined meanwhile is not missing.
    let nodes = list_nodes(cluster, Shape::Names).await?.nodes.value;
    let tally = |view: View| {
        let without_node = view.objects.iter().filter(|object| !object.has_node_in(&nodes)).count();
        Tally { rule: view.kind.rule.clone(), objects: view.admitted + view.objects.len(), without_node }
    };
    let mut kinds: Vec<Tally> = counted.into_iter().map(tally).collect();
    kinds.sort_by_cached_key(|tally| tally.rule.to_string());
    only_sampled.sort();
    Ok(Inventory { kinds, examined, only_sampled, nodes: nodes.count(), failures })
}

/// Every resource that a `--rule` could name, and that can be listed and deleted.
async fn candidates(cluster: &Cluster) -> Result<(Vec<Kind>, Vec<ApiError>), ApiError> {
    // Events mention Nodes, but do not belong to them.
    let (resources, failures) =
        every_resource(cluster, |group| group.contains('.') && group != "events.k8s.io").await?;
    let candidate = |(group, resource): (String, Resource)| {
        let rule: Rule = format!("{}.{group}=name", resource.plural).parse().ok()?;
        let rule = rule.entry.map_or(rule, |entry| Rule::built_in(entry, Origin::Known));
        (resource.allows("list") && resource.allows("delete")).then(|| resource.under(rule))
    };
    Ok((resources.into_iter().filter_map(candidate).collect(), failures))
}

enum Count {
    PerNode(View),
    NotPerNode,
    OnlySampled(Rule),
}

async fn count(cluster: &Cluster, mut kind: Kind, nodes: &Arc<Nodes>) -> Result<Count, ApiError> {
    if kind.rule.entry.is_none() {
        match guess(&cluster.beside(Patience::OnlyThrottled), &kind, nodes).await? {
            Sample { guess: Some(source), .. } => kind.rule.source = source,
            Sample { is_all: true, .. } => return Ok(Count::NotPerNode),
            Sample { .. } => return Ok(Count::OnlySampled(kind.rule)),
        }
    }
    Query::new(cluster, &Scope::default(), nodes.clone()).selected(&kind.into()).await.map(Count::PerNode)
}

struct Sample {
    guess: Option<NodeSource>,
    /// Whether the sample had every object of the kind, in full.
    is_all: bool,
    bytes_each: usize,
}

async fn guess(cluster: &Cluster, kind: &Kind, nodes: &Arc<Nodes>) -> Result<Sample, ApiError> {
    let first = sample(cluster, kind, nodes, FIRST_SAMPLE, Shape::Whole).await?;
    if first.guess.is_some() || first.is_all {
        return Ok(first);
    }
    // Of large objects only the names and labels can be afforded.
    let is_small = first.bytes_each * LARGEST_SAMPLE <= LARGEST_SAMPLE_BYTES;
    let second =
        sample(cluster, kind, nodes, LARGEST_SAMPLE, if is_small { Shape::Whole } else { Shape::Metadata }).await?;
    Ok(Sample { is_all: second.is_all && is_small, ..second })
}

async fn sample(
    cluster: &Cluster,
    kind: &Kind,
    nodes: &Arc<Nodes>,
    size: usize,
    shape: Shape,
) -> Result<Sample, ApiError> {
    let read = |shape| async move {
        let call = &Collection::of(kind, None).list(&ListParams::default().limit(size as u32), shape);
        let reading = cluster.transport.retrying(call, |attempt| {
            let nodes = nodes.clone();
            let clues = move |text: Box<RawValue>| orphan::clues(&text, |name| nodes.contains(name));
            async move { attempt.fetch_with(call, PageOf::new(clues)).await }
        });
        reading.await
    };
    let (page, bytes) = shape.or_plainer(read, |(page, _)| page.items.is_empty()).await?;
    let bytes_each = bytes / page.items.len().max(1);
    let is_all = page.metadata.continue_token.is_empty() && page.items.iter().all(|(_, is_whole)| *is_whole);
    let clues: Vec<_> = page.items.into_iter().flat_map(|(clues, _)| clues).collect();
    Ok(Sample { guess: orphan::guess(&clues, nodes.count()), is_all, bytes_each })
}
