//! Reads the objects of one kind: all that are selected, or those of a few nodes.

use std::{collections::HashSet, sync::Arc};

use futures::{StreamExt, TryStreamExt, stream};
use http::StatusCode;
use kube::api::ListParams;

use super::{
    scope::{Scope, everywhere},
    wire::{Inspected, Item, is_in_metadata, is_plain},
};
use crate::{
    api::{AT_ONCE, Cluster, Collection, Listing, Shape, field_is},
    orphan::{Kind, NodeSource, Object},
    transport::ApiError,
};

const LONGEST_LABEL_VALUE: usize = 63;

/// The nodes whose objects are needed.
#[derive(Clone, Copy)]
pub enum Reach<'a> {
    Everything,
    Nodes(&'a HashSet<Box<str>>),
}

/// The objects that `scope` selects. There may be more than `reach` asks for.
pub async fn selected(
    cluster: &Cluster,
    scope: &Scope,
    kind: &Arc<Kind>,
    reach: Reach<'_>,
) -> Result<Vec<Object>, ApiError> {
    let Some(from) = scope.collection(kind) else { return Ok(Vec::new()) };
    if let Reach::Nodes(nodes) = reach {
        let lookups: Vec<_> = nodes.iter().map(|node| of_node(cluster, scope, kind, from, node)).collect();
        match stream::iter(lookups).buffer_unordered(AT_ONCE).try_concat().await {
            // Only the fields that a kind declares can be selected by, and the server says which only by refusing.
            Err(error) if error.is_bad_field_selector() => {}
            result => return result,
        }
    }
    list_objects(kind, Listing::new(cluster, from, scope.select(ListParams::default()), Shape::Metadata)).await
}

/// The objects of a kind whatever `--selector` says, and in every namespace if RBAC allows that.
pub async fn unselected(cluster: &Cluster, scope: &Scope, kind: &Arc<Kind>) -> Result<Vec<Object>, ApiError> {
    let list = |from| list_objects(kind, Listing::new(cluster, from, ListParams::default(), Shape::Metadata));
    match (list(everywhere(kind)).await, scope.collection(kind).filter(|nearby| *nearby != everywhere(kind))) {
        (Err(error), Some(nearby)) if error.is_servers(StatusCode::FORBIDDEN) => {
            log::warn!("judging by one namespace only: {error}");
            list(nearby).await
        }
        (result, _) => result,
    }
}

/// Succeeds if the kind can be listed at all.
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
        NodeSource::Name => field_is("metadata.name", node),
        // No label can hold such a name, and the server rejects a selector that tries.
        NodeSource::Label(_) if !is_label_value(node) => return Ok(Vec::new()),
        NodeSource::Label(key) => ListParams::default().labels(&format!("{key}={node}")),
        NodeSource::Field(path) => field_is(path, node),
    };
    // The answer is often empty, and in a cheaper shape that would have to be confirmed by a second request.
    let mut objects = list_objects(kind, Listing::new(cluster, from, scope.select(params), Shape::Whole)).await?;
    // An extension server may ignore a selector.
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
