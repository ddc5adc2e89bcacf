//! How much to ask for at once. Far from the server, larger pages and more requests hide the round trip.

use std::time::Duration;

pub const USUAL_PAGE: u32 = 500;
pub const USUAL_AT_ONCE: usize = 16;
/// Under the 100 streams that an HTTP/2 server is expected to allow.
const MOST_AT_ONCE: usize = 96;
/// About what an API server can delete in a second. More in flight would only queue there.
const DELETES_A_SECOND: f64 = 800.0;
const LARGEST_PAGE: u32 = 10_000;
/// As many Nodes as Kubernetes supports.
const PAGE_OF_SMALL: u32 = 5_000;
/// A busy server next door can take nearly this long, and larger pages would then only cost memory.
const FAR: Duration = Duration::from_millis(15);
const LONGEST_PAGE: Duration = Duration::from_secs(1);
const LARGEST_PAGE_BYTES: usize = 8 << 20;

/// Each delete is two requests.
pub fn at_once(distance: Duration) -> usize {
    (USUAL_AT_ONCE + (2.0 * distance.as_secs_f64() * DELETES_A_SECOND) as usize).min(MOST_AT_ONCE)
}

/// The size of other objects is unknown until a page has come, but a Node's name or Lease is always small.
pub fn first_page(are_small: bool, distance: Duration) -> u32 {
    if are_small && distance >= FAR { PAGE_OF_SMALL } else { USUAL_PAGE }
}

/// What the first page of a list has shown.
pub struct FirstPage {
    pub objects: usize,
    pub bytes: usize,
    /// Without the round trip. It also tells of objects whose bulk is left out of the reply.
    pub server_took: Duration,
    /// The server does not say under a selector.
    pub remaining: Option<u32>,
}

impl FirstPage {
    /// A page costs the server more the longer the whole list is, so the rest comes in ten pages at most. From afar a
    /// page may also keep the server busy for ten round trips. Either way it stays within a second, and a few MiB.
    pub fn later_pages(&self, distance: Duration) -> u32 {
        let within =
            |time: Duration| (self.objects as f64 * time.as_secs_f64() / self.server_took.as_secs_f64()) as u32;
        let from_afar = if distance >= FAR { within(distance * 10) } else { 0 };
        let wanted = self.remaining.unwrap_or(0).div_ceil(10).max(from_afar);
        let by_bytes = u32::try_from(LARGEST_PAGE_BYTES * self.objects / self.bytes.max(1)).unwrap_or(u32::MAX);
        wanted.min(within(LONGEST_PAGE)).min(by_bytes).clamp(USUAL_PAGE, LARGEST_PAGE)
    }
}

/// How many deletes are in flight. It starts as it would nearby, and doubles with each round that goes well.
pub struct Window {
    pub size: usize,
    is_fixed: bool,
}

impl Window {
    pub fn new(fixed: Option<usize>) -> Self {
        Window { size: fixed.unwrap_or(USUAL_AT_ONCE), is_fixed: fixed.is_some() }
    }

    /// One that took much longer than its two round trips has queued at the server.
    pub fn note(&mut self, took: Duration, distance: Duration) {
        let has_queued = took > 6 * distance + Duration::from_millis(200);
        if !self.is_fixed {
            self.size = if has_queued { self.size - 1 } else { self.size + 1 }.clamp(USUAL_AT_ONCE, at_once(distance));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_grow_only_for_small_objects_in_a_long_list_or_from_afar() {
        for (remaining, millis, bytes_each, distance, size) in [
            (None, 0, 700, 0, 500),
            (Some(5_000), 10, 700, 0, 500),
            (Some(5_000), 20, 700, 12, 500),
            (Some(54_500), 30, 700, 0, 5_450),
            (Some(54_500), 250, 700, 0, 2_000),
            (Some(54_500), 3_000, 700, 0, 500),
            (Some(5_000), 20, 700, 50, 10_000),
            (None, 50, 700, 50, 5_000),
            (Some(5_000), 600, 700, 50, 500),
            (Some(5_000), 20, 50_000, 50, 500),
        ] {
            let page = FirstPage {
                objects: 500,
                bytes: 500 * bytes_each,
                server_took: Duration::from_millis(millis),
                remaining,
            };
            assert_eq!(
                page.later_pages(Duration::from_millis(distance)),
                size,
                "{remaining:?} {millis} {bytes_each} {distance}"
            );
        }
    }
}
