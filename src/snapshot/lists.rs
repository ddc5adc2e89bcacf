//! The built-in kinds that a snapshot has, and ways to list them.

use std::convert::identity;

use kube::api::ListParams;
use serde::de::DeserializeOwned;

use crate::{
    api::{Cluster, Collection, Listing, Shape},
    transport::ApiError,
};

pub const EVENTS: Collection<'static> = Collection::built_in("", "events");
pub const CAPACITIES: Collection<'static> = Collection::built_in("storage.k8s.io", "csistoragecapacities");
pub const ATTACHMENTS: Collection<'static> = Collection::built_in("storage.k8s.io", "volumeattachments");

pub async fn list<T: DeserializeOwned + Send + 'static>(
    cluster: &Cluster,
    from: Collection<'_>,
    params: ListParams,
) -> Result<Vec<T>, ApiError> {
    let mut items = Listing::new(cluster, from, params, Shape::Whole).read(identity::<T>).await?.items;
    items.shrink_to_fit();
    Ok(items)
}

/// Holds only the objects that `keep` makes something of.
pub async fn list_some<Wire: DeserializeOwned + 'static, T: Send + 'static>(
    cluster: &Cluster,
    from: Collection<'_>,
    params: ListParams,
    keep: impl Fn(Wire) -> Option<T> + Clone + Send + Sync + 'static,
) -> Result<Vec<T>, ApiError> {
    // Most objects give `None`, which the box keeps down to one word.
    let list = Listing::new(cluster, from, params, Shape::Whole).read(move |wire| keep(wire).map(Box::new)).await?;
    Ok(list.items.into_iter().flatten().map(|kept| *kept).collect())
}
