//! How many objects to ask for in the next page. It grows while the server keeps up, and shrinks when it does not.

use std::time::Duration;

use http::StatusCode;

use crate::transport::{ApiError, Cause};

/// kubectl asks for pages of this size too.
pub const USUAL_PAGE: u32 = 500;
/// The names of Nodes and their Leases are always small, and Kubernetes supports this many Nodes.
const FIRST_PAGE_OF_SMALL: u32 = 5_000;
const LARGEST_PAGE: u32 = 10_000;
/// A page that was this quick and this small is followed by one that is [`GROWTH`] times as large.
const QUICK_PAGE: Duration = Duration::from_millis(500);
const SMALL_PAGE_BYTES: usize = 1 << 20;
const GROWTH: u32 = 10;

pub struct PageSize {
    objects: u32,
    may_change: bool,
}

impl PageSize {
    pub fn fixed(objects: u32) -> Self {
        PageSize { objects, may_change: false }
    }

    pub fn growing(are_small: bool) -> Self {
        PageSize { objects: if are_small { FIRST_PAGE_OF_SMALL } else { USUAL_PAGE }, may_change: true }
    }

    /// Zero objects means no paging.
    pub fn limit(&self) -> Option<u32> {
        Some(self.objects).filter(|&objects| objects > 0)
    }

    pub fn arrived(&mut self, took: Duration, bytes: usize) {
        if self.may_change && took < QUICK_PAGE && bytes < SMALL_PAGE_BYTES {
            self.objects = (self.objects * GROWTH).min(LARGEST_PAGE);
        }
    }

    /// After a timeout, here or at the server, the rest of the list comes in pages of the usual size.
    pub fn failed(&mut self, error: &ApiError) {
        if self.may_change && (matches!(error.cause, Cause::TimedOut(_)) || error.is(StatusCode::GATEWAY_TIMEOUT)) {
            *self = PageSize::fixed(USUAL_PAGE);
        }
    }
}
