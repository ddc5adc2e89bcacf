//! Reads the Leases that kubelets renew.

use std::cell::Cell;

use futures::{StreamExt, TryStreamExt, stream};
use http::StatusCode;

use super::{
    api::Api,
    call::{NODE_LEASES, Shape},
    error::ApiError,
    scan::{LOOKUPS_AT_ONCE, Reach},
    wire::{Lease, Page},
};
use crate::orphan::{Heartbeat, Heartbeats, NODE_LEASE_NAMESPACE};

#[derive(Default)]
pub struct LeaseReader {
    was_allowed: Cell<bool>,
    has_warned: Cell<bool>,
}

impl LeaseReader {
    pub async fn read(&self, api: &Api, reach: Reach<'_>) -> Result<Heartbeats, ApiError> {
        match heartbeats(api, reach).await {
            Ok(heartbeats) => {
                self.was_allowed.set(true);
                Ok(heartbeats)
            }
            // A server that has just restarted forbids everything for a moment,
            // so a permission that was there counts as gone only at the second refusal.
            Err(error) if error.is(StatusCode::FORBIDDEN) && !self.was_allowed.replace(false) => {
                if !self.has_warned.replace(true) {
                    log::warn!(
                        "going on without heartbeats, which need the \"list\" permission on \
                         {NODE_LEASES} in {NODE_LEASE_NAMESPACE}"
                    );
                }
                Ok(Heartbeats::new())
            }
            Err(error) => Err(error),
        }
    }
}

async fn heartbeats(api: &Api, reach: Reach<'_>) -> Result<Heartbeats, ApiError> {
    let now = api.now();
    let beating = |lease: Lease| {
        let spec = lease.spec?;
        Some((lease.metadata.name, Heartbeat::of_lease(spec.renew_time?, spec.lease_duration_seconds, now)?))
    };
    let found: Vec<_> = match reach {
        Reach::Everything => {
            let keep = |page: Page<Lease>| Ok(page.into_items()?.into_iter().map(beating).collect());
            api.list(&NODE_LEASES.list(Shape::Whole), keep).await?.items
        }
        Reach::Nodes(nodes) => {
            let leases = stream::iter(nodes).map(|node| api.named(NODE_LEASES, node, Shape::Whole));
            leases.buffer_unordered(LOOKUPS_AT_ONCE).map_ok(|lease| lease.and_then(beating)).try_collect().await?
        }
    };
    Ok(found.into_iter().flatten().collect())
}
