//! How the server and the network misbehave, and when the plugin's process is paused.

use std::{sync::Arc, time::Duration};

use fastrand::Rng;
use parking_lot::Mutex;
use tokio::{sync::mpsc, time::Instant};

use crate::testing::{Fault, NODES, Seen, secs};

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

pub fn up_to(rng: &mut Rng, most: Duration) -> Duration {
    Duration::from_millis(rng.u64(..=most.as_millis() as u64))
}

/// Decides the fault of each request. Each history has its own mix, so that no sort of fault hides the others.
pub struct Weather {
    rng: Rng,
    calm_from: Instant,
    down_until: Arc<Mutex<Instant>>,
    pauses: mpsc::UnboundedSender<Duration>,
    /// One request in so many meets a slow answer, throttling, a slow webhook, an error, or a pause of the process.
    odds: [u8; 5],
    access: Access,
}

/// The live Node that a gateway hides, until the storm is over.
pub const HIDDEN: &str = "veiled";

/// Who refuses a GET of a Node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Whole,
    RoleWithoutGet,
    GatewayRefusesTheHidden,
    GatewayRefusesEvery,
}

impl Weather {
    pub fn new(
        mut rng: Rng,
        access: Access,
        calm_from: Instant,
        down_until: Arc<Mutex<Instant>>,
        pauses: mpsc::UnboundedSender<Duration>,
    ) -> Self {
        let odds = [3, 12, 1, 12, 6].map(|odds| if rng.u8(..3) == 0 { odds } else { 0 });
        Weather { access, rng, calm_from, down_until, pauses, odds }
    }

    pub fn fault(&mut self, seen: &Seen) -> Fault {
        let rng = &mut self.rng;
        let is_stormy = seen.at < self.calm_from;
        let [is_slow, is_throttled, has_webhook, fails, pauses] =
            self.odds.map(|odds| is_stormy && odds > 0 && rng.u8(..odds) == 0);
        if pauses && seen.resource == NODES {
            self.pauses.send(up_to(rng, secs(45))).unwrap();
        }
        let of_role = Fault::of_role_without_get(seen);
        let is_hidden = self.access == Access::GatewayRefusesTheHidden && seen.about() == Some(HIDDEN);
        match seen.verb {
            _ if seen.at < *self.down_until.lock() => Fault::HangUp,
            _ if self.access == Access::RoleWithoutGet && !matches!(of_role, Fault::None) => of_role,
            "get" if is_stormy && (is_hidden || self.access == Access::GatewayRefusesEvery) => Fault::Forbidden,
            _ if is_throttled => Fault::Throttle(pick(rng, &[None, Some(1), Some(45)])),
            _ if fails => [Fault::Status(503), Fault::Status(500), Fault::HangUp][rng.usize(..3)].clone(),
            "list" if is_slow => Fault::Late(up_to(rng, secs(15))),
            "get" if is_slow => Fault::Late(up_to(rng, secs(4))),
            "delete" if has_webhook => Fault::Slow(up_to(rng, secs(8))),
            _ => Fault::None,
        }
    }
}
