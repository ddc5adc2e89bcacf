//! How much of a Node a Pod asks for, and how much a Node has.

use std::collections::BTreeMap;

use parse_size::parse_size;

const COUNTED: [&str; 4] = ["cpu", "memory", "ephemeral-storage", "pods"];

pub(super) type Quantities = BTreeMap<Box<str>, Box<str>>;

/// Thousandths of each resource in [`COUNTED`].
#[derive(Clone, Copy, Default)]
pub struct Resources([u64; COUNTED.len()]);

impl Resources {
    pub(super) const ONE_POD: Self = Resources([0, 0, 0, 1000]);

    /// A quantity that cannot be read counts as `unreadable`.
    pub(super) fn new(quantities: &Quantities, unreadable: u64) -> Self {
        Resources(COUNTED.map(|name| quantities.get(name).map_or(0, |text| thousandths(text).unwrap_or(unreadable))))
    }

    pub(super) fn counts_all_of(quantities: &Quantities) -> bool {
        quantities.keys().all(|name| COUNTED.contains(&&**name))
    }

    pub fn plus(self, other: Self) -> Self {
        Resources(std::array::from_fn(|index| self.0[index].saturating_add(other.0[index])))
    }

    pub fn at_least(self, other: Self) -> Self {
        Resources(std::array::from_fn(|index| self.0[index].max(other.0[index])))
    }

    /// Whether these leave room for `wanted` beside `used`. As in the scheduler, only what is wanted matters.
    pub fn has_room(self, wanted: Self, used: Self) -> bool {
        (0..COUNTED.len()).all(|index| wanted.0[index] <= self.0[index].saturating_sub(used.0[index]))
    }
}

/// Reads a quantity as the API server writes one, which is with no fraction.
pub(super) fn thousandths(quantity: &str) -> Option<u64> {
    // The parser would take this `m` for mega.
    match quantity.strip_suffix('m') {
        Some(thousandths) => parse_size(thousandths).ok(),
        None => parse_size(quantity).ok()?.checked_mul(1000),
    }
}
