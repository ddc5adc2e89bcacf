//! Reads the objects of one kind: all that are selected, or those of a few nodes.

use std::{collections::HashSet, sync::Arc};

use futures::{StreamExt, TryStreamExt, stream};
use http::StatusCode;
use kube::api::ListParams;

use super::{
    scope::{Scope, everywhere},
    wire::{Inspected, WireObject, is_in_metadata, is_plain},
};
use crate::{
    api::{AT_ONCE, Cluster, Collection, Listing, Shape, field_is},
    clock,
    orphan::{Filter, Kind, NodeSource, Nodes, Sighting, View, is_label_value},
    transport::ApiError,
};

/// Which objects to read of any kind, and which of them to hold whole.
#[derive(Clone)]
pub struct Query<'a> {
    pub cluster: &'a Cluster,
    pub scope: &'a Scope,
    pub filter: Arc<Filter>,
    /// Whether to ask for each node of the filter in turn, and not for the whole kind.
    pub by_node: bool,
    /// The Nodes whose objects are only counted, so that memory follows the orphans and not the whole cluster.
    pub alive: Arc<Nodes>,
}

impl<'a> Query<'a> {
    pub fn new(cluster: &'a Cluster, scope: &'a Scope, alive: Arc<Nodes>) -> Self {
        Query { cluster, scope, filter: scope.filter.clone().into(), by_node: false, alive }
    }

    pub async fn selected(&self, kind: &Arc<Kind>) -> Result<View, ApiError> {
        let sightings = match self.scope.collection(kind) {
            None => Vec::new(),
            Some(from) => match self.of_each_node(kind, from).await? {
                Some(sightings) => sightings,
                None => self.list(kind, from, self.scope.select(ListParams::default()), Shape::Metadata).await?,
            },
        };
        Ok(View::new(kind.clone(), sightings.into_iter().flatten(), clock::instant()))
    }

    /// Those of the `alive` Nodes that have an object, whatever `--selector` says and in any namespace that RBAC
    /// allows.
    pub async fn witnesses(&self, kind: &Arc<Kind>) -> Result<Vec<Arc<str>>, ApiError> {
        let list = |from| self.list(kind, from, ListParams::default(), Shape::Metadata);
        let nearby = self.scope.collection(kind).filter(|nearby| *nearby != everywhere(kind));
        let sightings = match (list(everywhere(kind)).await, nearby) {
            (Err(error), Some(nearby)) if error.is_servers(StatusCode::FORBIDDEN) => {
                log::warn!("judging by one namespace only: {error}");
                list(nearby).await?
            }
            (result, _) => result?,
        };
        Ok(View::new(kind.clone(), sightings.into_iter().flatten(), clock::instant()).other_nodes)
    }

    /// Returns `None` if the whole kind has to be listed instead.
    async fn of_each_node(&self, kind: &Arc<Kind>, from: Collection<'_>) -> Result<Option<Sightings>, ApiError> {
        let has_long_names = kind.rule.entry.is_some_and(|entry| entry.long_name_is_annotation);
        if !self.by_node || (has_long_names && !self.filter.nodes.iter().all(|node| is_label_value(node))) {
            return Ok(None);
        }
        let selectors = self.filter.nodes.iter().filter_map(|node| match &kind.rule.source {
            NodeSource::Name => Some(field_is("metadata.name", node)),
            // No label can hold a name that is no label value, and the server rejects a selector that tries.
            NodeSource::Label(key) => {
                is_label_value(node).then(|| ListParams::default().labels(&format!("{key}={node}")))
            }
            NodeSource::Field(path) => Some(field_is(path, node)),
        });
        // The answer is often empty, and in a cheaper shape that would have to be confirmed by a second request.
        let lookups: Vec<_> =
            selectors.map(|params| self.list(kind, from, self.scope.select(params), Shape::Whole)).collect();
        match stream::iter(lookups).buffer_unordered(AT_ONCE).try_concat().await {
            // Only the fields that a kind declares can be selected by, and the server says which only by refusing.
            Err(error) if error.is_bad_field_selector() => Ok(None),
            result => result.map(|sightings| Some(without_repeats(sightings))),
        }
    }

    async fn list(
        &self,
        kind: &Arc<Kind>,
        from: Collection<'_>,
        params: ListParams,
        shape: Shape,
    ) -> Result<Sightings, ApiError> {
        let kind = kind.clone();
        let alive = self.alive.clone();
        let filter = self.filter.clone();
        let now = self.cluster.transport.now();
        let sight = move |object| Sighting::new(object, &alive, &filter, now);
        let listing =
            Listing::new(self.cluster, from, params, if is_in_metadata(&kind.rule) { shape } else { Shape::Whole });
        let list = if is_plain(&kind.rule) {
            listing.read(move |item: WireObject| Some(sight(item.into_object(&kind)))).await
        } else {
            listing.read(move |item: Inspected| item.into_object(&kind, now).map(&sight)).await
        };
        Ok(list?.items)
    }
}

/// An object that is not per-node gives `None`.
type Sightings = Vec<Option<Sighting>>;

/// An extension server may ignore a selector, and answer every lookup with the same objects.
fn without_repeats(mut sightings: Sightings) -> Sightings {
    let mut seen = HashSet::new();
    sightings.retain(|sighting| match sighting {
        Some(Sighting::Whole(object)) => seen.insert((object.namespace.clone(), object.name.clone())),
        _ => true,
    });
    sightings
}
