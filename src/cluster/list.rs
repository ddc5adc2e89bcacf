//! Reads that are complete or fail: a whole paged list, or the objects of one name.

use std::{
    collections::HashSet,
    convert::identity,
    hash::{BuildHasher, RandomState},
    sync::atomic::Ordering::Relaxed,
    time::Duration,
};

use http::StatusCode;
use kube::api::ListParams;
use serde::de::DeserializeOwned;
use tokio::time::Instant;

use super::{
    collection::{Collection, Shape, field_is},
    handle::Cluster,
    page::{MOST_OBJECTS, Page, PageOf},
};
use crate::transport::{ApiError, Attempt, Cause, OVER_LIMIT};

pub const USUAL_PAGE: u32 = 500;
pub const LOOKUPS_AT_ONCE: usize = 16;
const MOST_EMPTY_PAGES: usize = 1_000;
const MOST_RESTARTS: usize = 3;

pub struct List<T> {
    pub items: Vec<T>,
    pub resource_version: String,
}

/// `keep` reduces each item as it arrives. No `resourceVersion` is set, so the read is consistent.
pub async fn list<Wire: DeserializeOwned + 'static, T: Send + 'static>(
    cluster: &Cluster,
    from: Collection<'_>,
    params: ListParams,
    shape: Shape,
    keep: impl Fn(Wire) -> T + Clone + Send + Sync + 'static,
) -> Result<List<T>, ApiError> {
    let mut restarts = 0;
    loop {
        match pages(cluster, from, params.clone(), shape, keep.clone()).await {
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
    cluster: &Cluster,
    from: Collection<'_>,
    mut params: ListParams,
    shape: Shape,
    keep: impl Fn(Wire) -> T + Clone + Send + Sync + 'static,
) -> Result<List<T>, ApiError> {
    let (started, keep) = (Instant::now(), &keep);
    let (hasher, mut tokens) = (RandomState::new(), HashSet::new());
    let (mut items, mut empty_pages) = (Vec::new(), 0);
    params.limit = Some(cluster.chunk_size.unwrap_or(USUAL_PAGE)).filter(|&limit| limit > 0);
    loop {
        let call = &from.list(&params, shape);
        let bad_reply = |why: String| cluster.transport.error(call, Cause::BadReply(why));
        let Page { metadata, items: page } = cluster
            .transport
            .retrying(call, |attempt| async move { attempt.fetch_with(call, PageOf::new(keep.clone())).await })
            .await?;
        cluster.listed.fetch_add(page.len(), Relaxed);
        empty_pages += usize::from(page.is_empty());
        if items.len() + page.len() > MOST_OBJECTS || empty_pages > MOST_EMPTY_PAGES {
            return Err(bad_reply(format!("{OVER_LIMIT} {MOST_OBJECTS} objects or {MOST_EMPTY_PAGES} empty pages")));
        }
        items.extend(page);

        if metadata.continue_token.is_empty() {
            return Ok(List { items, resource_version: metadata.resource_version });
        }
        if cluster.chunk_size.is_none() && tokens.is_empty() {
            params.limit = Some(later_page_size(metadata.remaining_item_count.unwrap_or(0), started.elapsed()));
        }
        if !tokens.insert(hasher.hash_one(&metadata.continue_token)) {
            return Err(bad_reply("a continue token repeats, so the list would never end; try --chunk-size=0".into()));
        }
        params.continue_token = Some(metadata.continue_token);
    }
}

/// A page costs the server more the longer the whole list is, so pages of one size take quadratic
/// time. This fits the rest into ten pages, unless those would take over a second each.
fn later_page_size(remaining: u32, first_page_took: Duration) -> u32 {
    let per_second = f64::from(USUAL_PAGE) / first_page_took.as_secs_f64();
    remaining.div_ceil(10).min(per_second as u32).max(USUAL_PAGE)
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
    let mut page = attempt.fetch_with(&list, PageOf::new(identity::<T>)).await?;
    if page.items.len() > 1 || !page.metadata.continue_token.is_empty() {
        return Err(attempt.error(&list, Cause::BadReply("it ignores the field selector".into())));
    }
    Ok(page.items.pop())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_grow_only_in_a_long_list_of_small_objects() {
        for (remaining, millis, size) in
            [(0, 0, 500), (5_000, 10, 500), (54_500, 30, 5_450), (54_500, 250, 2_000), (54_500, 3_000, 500)]
        {
            assert_eq!(later_page_size(remaining, Duration::from_millis(millis)), size);
        }
    }
}
