//! A real control plane on loopback, a fault proxy, and ways to run the plugin against them.
//! The tests, the demo and the benchmark all use this.

pub mod admin;
pub mod assets;
pub mod control_plane;
pub mod objects;
pub mod pki;
pub mod probe;
pub mod process;
pub mod proxy;
pub mod selectors;
pub mod shell;
pub mod terminal;
pub mod workloads;

use std::{
    sync::LazyLock,
    thread::sleep,
    time::{Duration, Instant},
};

use tokio::runtime::Runtime;

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// Long enough for the longest backoff on a loaded machine. It catches hangs and measures nothing.
const PATIENCE: Duration = Duration::from_secs(180);

pub fn holds_in_time(mut condition: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + PATIENCE;
    while !condition() {
        if Instant::now() > deadline {
            return false;
        }
        sleep(Duration::from_millis(20));
    }
    true
}

#[track_caller]
pub fn eventually(what: &str, condition: impl FnMut() -> bool) {
    assert!(holds_in_time(condition), "gave up waiting until {what}");
}
