//! Reads a paged list, whole or not at all.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    sync::atomic::Ordering::Relaxed,
    time::Duration,
};

use http::StatusCode;
use jiff::Timestamp;
use kube::api::ListParams;
use serde::de::DeserializeOwned;

use super::{
    cluster::Cluster,
    collection::{Collection, NODE_LEASES},
    page::{MOST_OBJECTS, Page, PageOf},
    shapes::Shape,
};
use crate::{
    clock::{self, Moment},
    transport::{ApiError, Cause, OVER_LIMIT},
};

/// kubectl asks for pages of this size too.
pub const FIRST_PAGE: u32 = 500;
/// The names of Nodes and their Leases are always small, and Kubernetes supports this many Nodes.
const FIRST_PAGE_OF_SMALL: u32 = 5_000;
const LARGEST_PAGE: u32 = 10_000;
/// A page that was this quick and this small is followed by one that is [`GROWTH`] times as large.
const QUICK_PAGE: Duration = Duration::from_millis(500);
const SMALL_PAGE_BYTES: usize = 1 << 20;
const GROWTH: u32 = 10;
const MOST_EMPTY_PAGES: usize = 1_000;
const MOST_RESTARTS: usize = 3;

pub struct List<T> {
    pub items: Vec<T>,
    pub resource_version: String,
    /// When the first page was asked for. Every page shows the cluster as it was just after that.
    pub as_of: Moment,
    /// The same moment by the server's clock.
    pub time: Timestamp,
    pub shape: Shape,
}

/// One list, before it is sent. It sets no `resourceVersion`, so the server must answer with the current state.
pub struct Listing<'a> {
    pub cluster: &'a Cluster,
    pub from: Collection<'a>,
    pub params: ListParams,
    pub shape: Shape,
}

impl<'a> Listing<'a> {
    pub fn new(cluster: &'a Cluster, from: Collection<'a>, params: ListParams, shape: Shape) -> Self {
        Listing { cluster, from, params, shape }
    }

    /// Reads each item as a `Wire`, and holds only what `keep` makes of that.
    pub async fn read<Wire: DeserializeOwned + 'static, T: Send + 'static>(
        self,
        keep: impl Fn(Wire) -> T + Clone + Send + Sync + 'static,
    ) -> Result<List<T>, ApiError> {
        let mut restarts = 0;
        loop {
            match self.shape.or_plainer(|shape| self.pages(shape, &keep), |list| list.items.is_empty()).await {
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
        let (transport, hasher) = (&cluster.transport, RandomState::new());
        let (mut items, mut tokens, mut empty_pages, mut start) = (Vec::new(), HashSet::new(), 0, None);
        let are_small = shape == Shape::Names || *from == NODE_LEASES;
        // Whole objects vary too much in size for one page to vouch for the next.
        let may_grow = cluster.chunk_size.is_none() && (are_small || shape == Shape::Metadata);
        let first_page = if are_small { FIRST_PAGE_OF_SMALL } else { FIRST_PAGE };
        params.limit = Some(cluster.chunk_size.unwrap_or(first_page)).filter(|&limit| limit > 0);
        loop {
            let call = &from.list(&params, shape);
            let bad_reply = |why: &str| Err(transport.error(call, Cause::BadReply(why.into())));
            let reading = transport.retrying(call, |attempt| async move {
                Ok((Moment::now(), transport.now(), attempt.fetch_with(call, PageOf::new(keep.clone())).await?))
            });
            let (asked, time, (Page { metadata, items: page }, bytes)) = reading.await?;
            let (as_of, time) = *start.get_or_insert((asked, time));
            if may_grow && clock::instant() - asked.instant < QUICK_PAGE && bytes < SMALL_PAGE_BYTES {
                params.limit = params.limit.map(|limit| (limit * GROWTH).min(LARGEST_PAGE));
            }

            cluster.listed.fetch_add(page.len(), Relaxed);
            empty_pages += usize::from(page.is_empty());
            if items.len() + page.len() > MOST_OBJECTS || empty_pages > MOST_EMPTY_PAGES {
                return bad_reply(&format!("{OVER_LIMIT} {MOST_OBJECTS} objects or {MOST_EMPTY_PAGES} empty pages"));
            }
            items = joined(items, page);
            if metadata.continue_token.is_empty() {
                return Ok(List { items, resource_version: metadata.resource_version, as_of, time, shape });
            }
            if !tokens.insert(hasher.hash_one(&metadata.continue_token)) {
                return bad_reply("a continue token repeats, so the list would never end; try --chunk-size=0");
            }
            params.continue_token = Some(metadata.continue_token);
        }
    }
}

/// Appends the shorter to the longer, which saves memory and loses the order.
fn joined<T>(one: Vec<T>, other: Vec<T>) -> Vec<T> {
    let (mut longer, shorter) = if one.len() < other.len() { (other, one) } else { (one, other) };
    longer.extend(shorter);
    longer
}
