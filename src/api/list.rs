//! Reads a paged list, whole or not at all.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    sync::atomic::Ordering::Relaxed,
};

use http::StatusCode;
use jiff::Timestamp;
use kube::api::ListParams;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use super::{
    cluster::Cluster,
    collection::{Collection, NODE_LEASES, NODES},
    page::{MOST_OBJECTS, NO_VERSION, Page, PageOf},
    page_size::{PageSize, USUAL_PAGE},
    shapes::Shape,
};
use crate::{
    clock::{self, Moment},
    transport::{ApiError, Cause, OVER_LIMIT},
};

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
        let Listing { cluster, from, .. } = self;
        let mut params = self.params.clone();
        let transport = &cluster.transport;
        let hasher = RandomState::new();
        let mut items = Vec::new();
        let mut tokens = HashSet::new();
        let mut empty_pages = 0;
        let mut start = None;
        let size = &Mutex::new(self.first_page(shape));
        loop {
            let limit = size.lock().limit();
            let call_of = |limit| from.list(&ListParams { limit, ..params.clone() }, shape);
            let call = &call_of(limit);
            let call_of = &call_of;
            let bad_reply = |why: &str| Err(transport.error(call, Cause::BadReply(why.into())));
            let reading = transport.retrying(call, |attempt| async move {
                let call = call_of(size.lock().limit());
                let asked = Moment::now();
                let time = transport.now();
                let page = attempt.fetch_with(&call, PageOf::new(keep.clone())).await;
                Ok((asked, time, page.inspect_err(|error| size.lock().failed(error))?))
            });
            let (asked, time, (Page { metadata, items: page }, bytes)) = match reading.await {
                Err(error) if size.lock().limit() < limit => {
                    log::debug!("{error} (asking for smaller pages)");
                    continue;
                }
                page => page?,
            };
            let (as_of, time) = *start.get_or_insert((asked, time));
            size.lock().arrived(clock::instant() - asked.instant, bytes);

            if metadata.resource_version.is_empty() && *from == NODES {
                return bad_reply(NO_VERSION);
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

    fn first_page(&self, shape: Shape) -> PageSize {
        match (self.cluster.chunk_size, shape) {
            (Some(chosen), _) => PageSize::fixed(chosen),
            (None, _) if shape == Shape::Names || self.from == NODE_LEASES => PageSize::growing(true),
            (None, Shape::Metadata | Shape::OnlyMetadata | Shape::Names) => PageSize::growing(false),
            // Whole objects vary too much in size for one page to vouch for the next.
            (None, Shape::Whole) => PageSize::fixed(USUAL_PAGE),
        }
    }
}

/// Appends the shorter to the longer, which saves memory and loses the order.
fn joined<T>(one: Vec<T>, other: Vec<T>) -> Vec<T> {
    let (mut longer, shorter) = if one.len() < other.len() { (other, one) } else { (one, other) };
    longer.extend(shorter);
    longer
}
