//! The plugin on a cluster of real kubelets. Run it with `scripts/test-cluster`.

#![cfg(target_os = "linux")]

#[path = "../support/machines/mod.rs"]
mod machines;
#[path = "../support/mod.rs"]
#[expect(dead_code, reason = "the other tests use the rest")]
mod support;

mod agent;
mod at_risk;
mod chart;
mod host;
mod recover;
mod staging;
mod states;
mod watch;

mod prelude {
    pub use serde_json::{Value, json};

    pub use crate::{
        machines::{Cluster, journal::Journal},
        support::{eventually, objects::*, process::Process, workloads::*},
    };
}
