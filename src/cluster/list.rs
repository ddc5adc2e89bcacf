//! Reads that are complete or fail: a whole paged list, or the objects of one name.

use std::{
    collections::HashSet,
    convert::identity,
    hash::{BuildHasher, RandomState},
    sync::atomic::Ordering::Relaxed,
};

use http::StatusCode;
use kube::api::ListParams;
use serde::de::DeserializeOwned;
use tokio::time::Instant;

use super::{
    collection::{Collection, NODE_LEASES, NODES, field_is},
    handle::Cluster,
    page::{MOST_OBJECTS, Page, PageOf},
    shapes::Shape,
    tuning::{FirstPage, first_page},
};
use crate::transport::{ApiError, Attempt, Cause, OVER_LIMIT};

const MOST_EMPTY_PAGES: usize = 1_000;
const MOST_RESTARTS: usize = 3;

pub struct List<T> {
    pub items: Vec<T>,
    pub resource_version: String,
}

/// One list, before it is sent. No `resourceVersion` is set, so the read is consistent.
pub struct Listing<'a> {
    pub cluster: &'a Cluster,
    pub from: Collection<'a>,
    pub params: ListParams,
    pub shape: Shape,
    /// Told when the server has fixed the state that the list shows, which is long before its last page.
    pub on_snapshot: &'a (dyn Fn() + Sync),
}

impl<'a> Listing<'a> {
    pub fn new(cluster: &'a Cluster, from: Collection<'a>, params: ListParams, shape: Shape) -> Self {
        Listing { cluster, from, params, shape, on_snapshot: &|| {} }
    }

    /// `keep` reduces each item as it arrives.
    pub async fn read<Wire: DeserializeOwned + 'static, T: Send + 'static>(
        self,
        keep: impl Fn(Wire) -> T + Clone + Send + Sync + 'static,
    ) -> Result<List<T>, ApiError> {
        // Teleport drops each row of a Table that carries no object.
        let is_suspect =
            |list: &List<T>| list.items.is_empty() && self.from == NODES && self.params == ListParams::default();
        self.cluster
            .shapes
            .read(self.from.to_string(), self.shape, |shape| self.whole(shape, keep.clone()), is_suspect)
            .await
    }

    async fn whole<Wire: DeserializeOwned + 'static, T: Send + 'static>(
        &self,
        shape: Shape,
        keep: impl Fn(Wire) -> T + Clone + Send + Sync + 'static,
    ) -> Result<List<T>, ApiError> {
        let mut restarts = 0;
        loop {
            match self.pages(shape, &keep).await {
                // The 410 offers a token to go on with, but that would join two different states.
                Err(error) if error.is(StatusCode::GONE) && restarts < MOST_RESTARTS => {
                    log::debug!("starting the list again: {error}");
                    restarts += 1;
                }
                result => return result,
            }
        }
    }

    async fn pages<Wire: DeserializeOwned + 'static, T: Send + 'static>(
        &self,
        shape: Shape,
        keep: &(impl Fn(Wire) -> T + Clone + Send + Sync + 'static),
    ) -> Result<List<T>, ApiError> {
        let (Listing { cluster, from, .. }, mut params) = (self, self.params.clone());
        let (started, transport) = (Instant::now(), &cluster.transport);
        let (hasher, mut tokens) = (RandomState::new(), HashSet::new());
        let (mut list, mut empty_pages) = (List { items: Vec::new(), resource_version: String::new() }, 0);
        let are_small = shape == Shape::Names || *from == NODE_LEASES;
        // Whole objects vary too much in size for the first page to vouch for the rest.
        let may_grow = cluster.chunk_size.is_none() && (are_small || shape == Shape::Metadata);
        params.limit =
            Some(cluster.chunk_size.unwrap_or(first_page(are_small, transport.distance()))).filter(|&limit| limit > 0);
        loop {
            let call = &from.list(&params, shape);
            let bad_reply = |why: String| transport.error(call, Cause::BadReply(why));
            let reading = transport
                .retrying(call, |attempt| async move { attempt.fetch_with(call, PageOf::new(keep.clone())).await });
            let (Page { metadata, items }, bytes) = reading.await?;
            // Every page of the API server's has the first one's version. An extension server's may not.
            if std::mem::replace(&mut list.resource_version, metadata.resource_version) != list.resource_version
                || tokens.is_empty()
            {
                (self.on_snapshot)();
            }
            if may_grow && tokens.is_empty() {
                let (server_took, remaining) =
                    (started.elapsed().saturating_sub(transport.round_trip()), metadata.remaining_item_count);
                params.limit = Some(
                    FirstPage { objects: items.len(), bytes, server_took, remaining }.later_pages(transport.distance()),
                );
            }

            cluster.listed.fetch_add(items.len(), Relaxed);
            empty_pages += usize::from(items.is_empty());
            if list.items.len() + items.len() > MOST_OBJECTS || empty_pages > MOST_EMPTY_PAGES {
                return Err(bad_reply(format!(
                    "{OVER_LIMIT} {MOST_OBJECTS} objects or {MOST_EMPTY_PAGES} empty pages"
                )));
            }
            list.items = joined(list.items, items);
            if metadata.continue_token.is_empty() {
                return Ok(list);
            }
            if !tokens.insert(hasher.hash_one(&metadata.continue_token)) {
                return Err(bad_reply(
                    "a continue token repeats, so the list would never end; try --chunk-size=0".into(),
                ));
            }
            params.continue_token = Some(metadata.continue_token);
        }
    }
}

/// In no order, so that the longer is never copied.
fn joined<T>(one: Vec<T>, other: Vec<T>) -> Vec<T> {
    let (mut longer, shorter) = if one.len() < other.len() { (other, one) } else { (one, other) };
    longer.extend(shorter);
    longer
}

/// `None` only on the API server's own word.
pub async fn get<T: DeserializeOwned + Send + 'static>(
    cluster: &Cluster,
    from: Collection<'_>,
    name: &str,
    shape: Shape,
) -> Result<Option<T>, ApiError> {
    let call = &from.get(name, shape);
    cluster
        .transport
        .retrying(call, |attempt| async move { get_once(cluster, &attempt, from, name, shape).await })
        .await
}

pub async fn get_once<T: DeserializeOwned + Send + 'static>(
    cluster: &Cluster,
    attempt: &Attempt<'_>,
    from: Collection<'_>,
    name: &str,
    shape: Shape,
) -> Result<Option<T>, ApiError> {
    cluster.shapes.read(from.to_string(), shape, |shape| get_as(cluster, attempt, from, name, shape), |_| false).await
}

async fn get_as<T: DeserializeOwned + Send + 'static>(
    cluster: &Cluster,
    attempt: &Attempt<'_>,
    from: Collection<'_>,
    name: &str,
    shape: Shape,
) -> Result<Option<T>, ApiError> {
    let get = from.get(name, shape);
    if !cluster.get_forbidden.lock().contains(&get.resource) {
        match attempt.fetch(&get).await {
            Ok(object) => return Ok(Some(object)),
            Err(error) if error.is_absence_of(name) => return Ok(None),
            // nfd-gc's role can only list. That is slower, so it is not the first choice.
            Err(error) if error.is(StatusCode::FORBIDDEN) => _ = cluster.get_forbidden.lock().insert(get.resource),
            Err(error) => return Err(error),
        }
    }

    let list = from.list(&field_is("metadata.name", name), shape);
    let (mut page, _) = attempt.fetch_with(&list, PageOf::new(identity::<T>)).await?;
    if page.items.len() > 1 || !page.metadata.continue_token.is_empty() {
        return Err(attempt.error(&list, Cause::BadReply("it ignores the field selector".into())));
    }
    Ok(page.items.pop())
}
