//! Tells when the Nodes and their Leases may be read: once every kind's list shows a state that lies in the past.
//!
//! A Node exists before its objects do. So one that joins mid-scan is in a later Node list whenever an object of its
//! was seen. All pages of a list show the state of its first, so the Nodes need not wait for the last.

use tokio::sync::watch;

pub struct Snapshots(watch::Sender<State>);

struct State {
    /// For each kind, whether the Nodes still wait for it.
    awaited: Vec<bool>,
    /// A list that starts again takes another.
    taken: usize,
}

impl Snapshots {
    pub fn of(kinds: usize) -> Self {
        Snapshots(watch::Sender::new(State { awaited: vec![true; kinds], taken: 0 }))
    }

    pub fn taken(&self, kind: usize) {
        self.0.send_modify(|state| state.taken += 1);
        self.ended(kind);
    }

    pub fn ended(&self, kind: usize) {
        self.0.send_modify(|state| state.awaited.iter_mut().skip(kind).take(1).for_each(|awaited| *awaited = false));
    }

    /// Waits for every kind, and returns the [`count`](Self::count) at that moment.
    pub async fn all(&self) -> usize {
        self.0.subscribe().wait_for(|state| !state.awaited.contains(&true)).await.map_or(0, |state| state.taken)
    }

    pub fn count(&self) -> usize {
        self.0.borrow().taken
    }
}
