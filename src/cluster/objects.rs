//! Reads the objects of one kind: all that are selected, or those of a few nodes.

use std::{collections::HashSet, sync::Arc};

use futures::{StreamExt, TryStreamExt, stream};
use http::StatusCode;
use kube::api::ListParams;

use super::{
    collection::{Collection, field_is},
    handle::Cluster,
    list::{Listing, get},
    shapes::Shape,
    wire::{Inspected, Item, is_in_metadata, is_plain},
};
use crate::{
    orphan::{Filter, Kind, NodeSource, Object, Rule},
    transport::ApiError,
};

const LONGEST_LABEL_VALUE: usize = 63;

/// Which objects a command is about.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub rules: Vec<Rule>,
    pub selector: Option<String>,
    pub namespace: Option<String>,
    pub filter: Filter,
    pub ignore_heartbeat: bool,
    /// Whether it follows from a plan, and not from flags.
    pub is_planned: bool,
}

#[derive(Clone, Copy)]
pub enum Reach<'a> {
    Everything,
    Nodes(&'a HashSet<Box<str>>),
}

impl Scope {
    /// Whether the server is asked for only some of a kind's objects.
    pub fn narrows(&self, kind: &Kind) -> bool {
        self.selector.is_some() || self.collection(kind) != Some(everywhere(kind))
    }

    /// Finds the mistakes in a selection that only the server can show.
    pub fn check<'a>(&self, served: impl Iterator<Item = &'a Arc<Kind>>, absent: &[Rule]) -> anyhow::Result<()> {
        // A built-in kind may be absent, but a `--rule` that names nothing is a typo.
        if let Some(rule) = absent.iter().find(|rule| rule.is_explicit()) {
            anyhow::bail!("the server has no resource {rule}; `kubectl api-resources -o name` lists those for --rule");
        }
        let unscoped: Vec<&str> = served.filter(|kind| !kind.namespaced).map(|kind| &*kind.name).collect();
        if self.namespace.is_some() && !self.is_planned && !unscoped.is_empty() {
            log::warn!("--namespace does not narrow what is cluster-scoped: {}", unscoped.join(", "));
        }
        Ok(())
    }

    /// `None` when `--namespace` excludes the only namespace that the kind is collected in.
    fn collection<'a>(&'a self, kind: &'a Kind) -> Option<Collection<'a>> {
        let asked = self.namespace.as_deref().filter(|_| kind.namespaced);
        match (kind.rule.only_namespace(), asked) {
            (Some(only), Some(asked)) if only != asked => None,
            (only, asked) => Some(Collection::of(kind, only.or(asked))),
        }
    }

    fn select(&self, mut params: ListParams) -> ListParams {
        let terms: Vec<String> = self.selector.clone().into_iter().chain(params.label_selector).collect();
        params.label_selector = (!terms.is_empty()).then(|| terms.join(","));
        params
    }
}

fn everywhere(kind: &Kind) -> Collection<'_> {
    Collection::of(kind, kind.rule.only_namespace())
}

/// `on_snapshot` is as in [`Listing`].
pub async fn selected(
    cluster: &Cluster,
    scope: &Scope,
    kind: &Arc<Kind>,
    reach: Reach<'_>,
    on_snapshot: &(dyn Fn() + Sync),
) -> Result<Vec<Object>, ApiError> {
    let Some(from) = scope.collection(kind) else { return Ok(Vec::new()) };
    if let Reach::Nodes(nodes) = reach
        && !must_list_in_full(cluster, kind)
    {
        let lookups: Vec<_> = nodes.iter().map(|node| of_node(cluster, scope, kind, from, node)).collect();
        match stream::iter(lookups).buffer_unordered(cluster.at_once()).try_concat().await {
            // Only the fields that a kind declares can be selected by, and the server says which only by refusing.
            Err(error) if error.is_bad_field_selector() => {
                _ = cluster.unselectable.lock().insert(kind.rule.to_string())
            }
            result => return result,
        }
    }
    list_objects(
        kind,
        Listing { on_snapshot, ..Listing::new(cluster, from, scope.select(ListParams::default()), Shape::Metadata) },
    )
    .await
}

/// Whether even one node's objects take a list of them all.
pub fn must_list_in_full(cluster: &Cluster, kind: &Kind) -> bool {
    cluster.unselectable.lock().contains(&kind.rule.to_string())
}

/// Whatever `--selector` says, and in every namespace if RBAC allows that.
pub async fn unselected(cluster: &Cluster, scope: &Scope, kind: &Arc<Kind>) -> Result<Vec<Object>, ApiError> {
    let nearby = scope.collection(kind).filter(|nearby| *nearby != everywhere(kind));
    match (
        list_objects(kind, Listing::new(cluster, everywhere(kind), ListParams::default(), Shape::Metadata)).await,
        nearby,
    ) {
        (Err(error), Some(nearby)) if error.is_servers(StatusCode::FORBIDDEN) => {
            log::warn!("judging by one namespace only: {error}");
            list_objects(kind, Listing::new(cluster, nearby, ListParams::default(), Shape::Metadata)).await
        }
        (result, _) => result,
    }
}

/// Whether the kind can be listed at all.
pub async fn try_listing(cluster: &Cluster, scope: &Scope, kind: &Kind) -> Result<(), ApiError> {
    let Some(from) = scope.collection(kind) else { return Ok(()) };
    let call = from.list(&ListParams::default().limit(1), Shape::Whole);
    cluster.transport.fetch::<serde::de::IgnoredAny>(&call).await.map(drop)
}

async fn of_node(
    cluster: &Cluster,
    scope: &Scope,
    kind: &Arc<Kind>,
    from: Collection<'_>,
    node: &str,
) -> Result<Vec<Object>, ApiError> {
    let params = match &kind.rule.source {
        NodeSource::Name
            if is_plain(&kind.rule) && scope.selector.is_none() && (!kind.namespaced || from.namespace.is_some()) =>
        {
            let item: Option<Item> = get(cluster, from, node, Shape::Metadata).await?;
            return Ok(item.map(|item| item.into_object(kind)).into_iter().collect());
        }
        NodeSource::Name => field_is("metadata.name", node),
        // No label can hold such a name, and the server rejects a selector that tries.
        NodeSource::Label(_) if !is_label_value(node) => return Ok(Vec::new()),
        NodeSource::Label(key) => ListParams::default().labels(&format!("{key}={node}")),
        NodeSource::Field(path) => field_is(path, node),
    };
    // An extension server may ignore a selector.
    let mut objects = list_objects(kind, Listing::new(cluster, from, scope.select(params), Shape::Metadata)).await?;
    objects.retain(|object| object.node() == Some(node));
    Ok(objects)
}

async fn list_objects(kind: &Arc<Kind>, mut listing: Listing<'_>) -> Result<Vec<Object>, ApiError> {
    let (kind, now) = (kind.clone(), listing.cluster.transport.now());
    if is_plain(&kind.rule) {
        return Ok(listing.read(move |item: Item| item.into_object(&kind)).await?.items);
    }
    if !is_in_metadata(&kind.rule) {
        listing.shape = Shape::Whole;
    }
    Ok(listing.read(move |item: Inspected| item.into_object(&kind, now)).await?.items.into_iter().flatten().collect())
}

fn is_label_value(text: &str) -> bool {
    let alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.len() <= LONGEST_LABEL_VALUE
        && text.starts_with(alphanumeric)
        && text.ends_with(alphanumeric)
        && text.chars().all(|c| alphanumeric(c) || "-_.".contains(c))
}
