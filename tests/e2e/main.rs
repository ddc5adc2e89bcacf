//! Drives the built binary against a real kube-apiserver. One crate, so that tests can share control planes.

#![cfg(unix)]

#[path = "../support/mod.rs"]
#[expect(dead_code, reason = "the cluster tests use the rest")]
mod support;

mod advice;
mod ambiguous;
mod backup;
mod catalog;
mod completion;
mod contexts;
mod contract;
mod deploy;
mod discover;
mod envtest;
mod events;
mod faults;
mod fields;
mod file_limits;
mod gateways;
mod generated;
mod guards;
mod heartbeats;
mod inspect;
mod installed;
mod kinds;
mod kubeconfig;
mod layout;
mod list_missing;
mod list_orphans;
mod metrics;
mod plans;
mod pool;
mod prune;
mod recover;
mod restore;
mod round_trip;
mod terminal;
mod usage;
mod watch;
mod widths;
mod wrong_deletes;

mod prelude {
    pub use nix::sys::signal::Signal;
    pub use serde_json::{Value, json};

    pub use crate::{
        pool::{Cluster, NFD_GC_ROLE},
        support::{
            eventually,
            objects::*,
            process::{Output, Process},
            proxy::{Action, Proxy},
            shell::Shell,
        },
    };

    /// As PowerShell saves it.
    pub fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(bytes).collect()
    }

    pub const ALWAYS: usize = usize::MAX;
}
