//! Reads one object by its name, or a few by a field, in one request.

use std::convert::identity;

use http::StatusCode;
use kube::api::ListParams;
use serde::de::DeserializeOwned;

use super::{
    cluster::Cluster,
    collection::{Collection, NODES, field_is},
    page::{NO_VERSION, PageOf},
    shapes::Shape,
};
use crate::transport::{ApiError, Attempt, Cause};

/// Returns `None` for an object that the user cannot see. That is no proof that it does not exist.
pub async fn get<T: DeserializeOwned + Send + 'static>(
    cluster: &Cluster,
    from: Collection<'_>,
    name: &str,
) -> Result<Option<T>, ApiError> {
    let call = &from.get(name);
    let read = cluster.transport.retrying(call, |attempt| async move {
        match attempt.fetch_if_there(call, name).await {
            // Some roles, such as nfd-gc's, can only list.
            Err(error) if error.is(StatusCode::FORBIDDEN) => list_by_name(&attempt, from, name).await,
            result => result,
        }
    });
    read.await
}

/// Returns `None` only for an object that does not exist.
pub async fn get_surely<T: DeserializeOwned + Send + 'static>(
    cluster: &Cluster,
    from: Collection<'_>,
    name: &str,
) -> Result<Option<T>, ApiError> {
    let call = &from.get(name);
    cluster.transport.retrying(call, |attempt| async move { attempt.fetch_if_there(call, name).await }).await
}

/// Lists from the server's cache, which may lag a moment behind. It must never be the evidence for a delete.
pub async fn list_cached<Wire: DeserializeOwned + 'static, T: Send + 'static>(
    cluster: &Cluster,
    from: Collection<'_>,
    params: ListParams,
    keep: fn(Wire) -> T,
) -> Result<Vec<T>, ApiError> {
    let call = &from.list(&params.match_any(), Shape::Whole);
    let read =
        cluster.transport.retrying(call, |attempt| async move { attempt.fetch_with(call, PageOf::new(keep)).await });
    Ok(read.await?.0.items)
}

pub(super) async fn list_by_name<T: DeserializeOwned + Send + 'static>(
    attempt: &Attempt<'_>,
    from: Collection<'_>,
    name: &str,
) -> Result<Option<T>, ApiError> {
    let list = from.list(&field_is("metadata.name", name), Shape::Whole);
    let (mut page, _) = attempt.fetch_with(&list, PageOf::new(identity::<T>)).await?;
    if page.items.len() > 1 || !page.metadata.continue_token.is_empty() {
        return Err(attempt.error(&list, Cause::BadReply("it ignores the field selector".into())));
    }
    if page.metadata.resource_version.is_empty() && from == NODES {
        return Err(attempt.error(&list, Cause::BadReply(NO_VERSION.into())));
    }
    Ok(page.items.pop())
}
