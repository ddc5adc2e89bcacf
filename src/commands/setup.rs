//! What every one-shot command does first: connect, and say which kinds it has to leave out.

use std::sync::Arc;

use anyhow::Result;

use crate::{
    cluster::Cluster,
    connect::{Flags, Session},
    orphan::{Origin, Rule},
    transport::{ApiError, Patience, Transport},
};

pub async fn connect(flags: &Flags, chunk_size: Option<u32>) -> Result<Arc<Cluster>> {
    Ok(Cluster::new(Transport::new(Session::open(flags).await?, Patience::Retry), chunk_size))
}

pub fn note_absent(absent: &[Rule]) {
    for rule in absent.iter().filter(|rule| rule.origin != Origin::Known) {
        log::info!("Skipping {rule}, which is not installed in this cluster");
    }
}

/// Several kinds can fail for one cause.
pub fn note_failures<'a>(errors: impl Iterator<Item = &'a ApiError>) {
    let errors: std::collections::BTreeSet<String> = errors.map(ToString::to_string).collect();
    errors.iter().for_each(|error| log::error!("{error}"));
}
