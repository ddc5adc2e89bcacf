//! Reads that are complete or fail: a whole paged list, or the objects of one name.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    sync::atomic::Ordering::Relaxed,
    time::{Duration, Instant},
};

use http::StatusCode;
use serde::de::DeserializeOwned;

use super::{
    api::{Api, Attempt},
    call::{Call, Collection, Shape},
    error::{ApiError, Cause},
    wire::Page,
};

const USUAL_PAGE: u32 = 500;
const MOST_OBJECTS: usize = 1_000_000;
const MOST_EMPTY_PAGES: usize = 1_000;
const MOST_RESTARTS: usize = 3;

pub struct List<T> {
    pub items: Vec<T>,
    pub resource_version: String,
}

impl Api {
    /// `keep` reduces each page as it arrives.
    pub(super) async fn list<W, T>(
        &self,
        call: &Call,
        keep: impl Fn(Page<W>) -> Result<Vec<T>, String>,
    ) -> Result<List<T>, ApiError>
    where
        W: DeserializeOwned + Send + 'static,
    {
        for _ in 0..MOST_RESTARTS {
            match self.pages(call, &keep).await {
                // The 410 offers a token to go on with, but that would join two different states.
                Err(error) if error.is(StatusCode::GONE) => log::debug!("starting the list again: {error}"),
                result => return result,
            }
        }
        self.pages(call, &keep).await
    }

    async fn pages<W, T>(
        &self,
        call: &Call,
        keep: impl Fn(Page<W>) -> Result<Vec<T>, String>,
    ) -> Result<List<T>, ApiError>
    where
        W: DeserializeOwned + Send + 'static,
    {
        let bad_reply = |why: String| self.error(call, Cause::BadReply(why));
        let (started, mut limit) = (Instant::now(), self.chunk_size.unwrap_or(USUAL_PAGE));
        let (hasher, mut tokens) = (RandomState::new(), HashSet::new());
        let (mut items, mut empty_pages, mut token) = (Vec::new(), 0, None);
        loop {
            let request = call.clone().with("limit", (limit > 0).then_some(limit)).with("continue", token);
            let mut page: Page<W> = self.fetch(&request).await?;
            if self.chunk_size.is_none() && tokens.is_empty() {
                limit = later_page_size(page.metadata.remaining_item_count.unwrap_or(0), started.elapsed());
            }
            let next = std::mem::take(&mut page.metadata.continue_token);
            let resource_version = std::mem::take(&mut page.metadata.resource_version);
            let kept = keep(page).map_err(bad_reply)?;
            self.listed.fetch_add(kept.len(), Relaxed);
            empty_pages += usize::from(kept.is_empty());
            items.extend(kept);

            if next.is_empty() {
                return Ok(List { items, resource_version });
            }
            if !tokens.insert(hasher.hash_one(&next)) {
                return Err(bad_reply(
                    "a continue token repeats, so the list would never end; try --chunk-size=0".into(),
                ));
            }
            if items.len() > MOST_OBJECTS || empty_pages > MOST_EMPTY_PAGES {
                return Err(bad_reply(format!(
                    "the list exceeds the limit of {MOST_OBJECTS} objects or {MOST_EMPTY_PAGES} empty pages"
                )));
            }
            token = Some(next);
        }
    }

    pub(super) async fn named<T>(&self, from: Collection<'_>, name: &str, shape: Shape) -> Result<Option<T>, ApiError>
    where
        T: DeserializeOwned + Send + 'static,
    {
        self.retrying(&from.get(name, shape), |attempt| async move { attempt.named(from, name, shape).await }).await
    }
}

/// A page costs the server more the longer the whole list is, so pages of one size take quadratic
/// time. This fits the rest into ten pages, unless those would take over a second each.
fn later_page_size(remaining: u32, first_page_took: Duration) -> u32 {
    let per_second = f64::from(USUAL_PAGE) / first_page_took.as_secs_f64();
    remaining.div_ceil(10).min(per_second as u32).max(USUAL_PAGE)
}

impl Attempt<'_> {
    /// `None` only on the API server's own word.
    pub async fn named<T>(&self, from: Collection<'_>, name: &str, shape: Shape) -> Result<Option<T>, ApiError>
    where
        T: DeserializeOwned + Send + 'static,
    {
        let get = from.get(name, shape);
        if !self.api.get_forbidden.edit(|resources| resources.contains(&get.resource)) {
            match self.fetch(&get).await {
                Ok(object) => return Ok(Some(object)),
                Err(error) if error.is_absence_of(from, name) => return Ok(None),
                // nfd-gc's role can only list. That is slower, so it is not the first choice.
                Err(error) if error.is(StatusCode::FORBIDDEN) => {
                    self.api.get_forbidden.edit(|resources| resources.insert(get.resource));
                }
                Err(error) => return Err(error),
            }
        }

        let list = from.list_named(name, shape);
        let page: Page<T> = self.fetch(&list).await?;
        let whole = page.metadata.continue_token.is_empty();
        let bad_reply = |why: String| self.api.error(&list, Cause::BadReply(why));
        let mut items = page.into_items().map_err(bad_reply)?;
        if whole && items.len() <= 1 { Ok(items.pop()) } else { Err(bad_reply("it ignores the field selector".into())) }
    }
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
