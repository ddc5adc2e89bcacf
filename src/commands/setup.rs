//! What every one-shot command does first: connect, and say what it has covered and left out.

use std::sync::Arc;

use anyhow::Result;

use crate::{
    api::Cluster,
    connect::{Flags, Session},
    orphan::{Origin, Rule},
    output::Coverage,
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

/// Logs each error once, since several kinds can fail for one cause.
pub fn note_failures<'a>(errors: impl Iterator<Item = &'a ApiError>) {
    let errors: std::collections::BTreeSet<String> = errors.map(ToString::to_string).collect();
    for error in errors.iter() {
        log::error!("{error}");
    }
}

pub fn coverage(cluster: &Cluster, examined: usize, complete: bool) -> Coverage {
    let session = cluster.transport.session();
    let context = session.context().map(Into::into);
    let server = Some(session.server.clone());
    Coverage { examined, complete, time: cluster.transport.now(), context, server, error: None, contexts: Vec::new() }
}
