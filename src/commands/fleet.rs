//! Runs a command that only reads, in one cluster or in several. One that fails stops no other.

use std::sync::Arc;

use anyhow::Result;
use futures::future::join_all;

use super::setup::connect;
use crate::{
    api::Cluster,
    cli::Contexts,
    connect::{Flags, Kubectl},
    output::{Coverage, logger::CONTEXT, progress},
    task::join_some,
};

const CLUSTERS_AT_ONCE: usize = 16;

pub struct Fleet<T> {
    pub visits: Vec<Visit<T>>,
    pub coverage: Coverage,
}

pub struct Visit<T> {
    /// The name of the context, if there are several.
    context: Option<String>,
    pub kubectl: Kubectl,
    pub found: T,
}

impl<T> Visit<T> {
    pub fn context(&self) -> Option<&str> {
        self.context.as_deref()
    }
}

impl<T> Fleet<T> {
    /// Runs `read` in each cluster. If there is only one, its error ends the command.
    pub async fn visit(
        flags: &Flags,
        contexts: &Contexts,
        chunk_size: Option<u32>,
        read: impl AsyncFn(Arc<Cluster>) -> Result<(T, Coverage)>,
    ) -> Result<Self> {
        if !contexts.are_several() {
            let cluster = connect(flags, chunk_size).await?;
            let (found, coverage) = progress::scanning(read(cluster.clone()), || cluster.listed()).await?;
            let kubectl = cluster.transport.session().kubectl().clone();
            return Ok(Fleet { visits: vec![Visit { context: None, kubectl, found }], coverage });
        }

        let all: Vec<Flags> =
            contexts.names(flags)?.into_iter().map(|name| Flags { context: Some(name), ..flags.clone() }).collect();
        // Every login comes first, so that no progress is drawn over a prompt.
        let clusters =
            join_all(all.iter().map(|flags| CONTEXT.scope(flags.context.clone(), connect(flags, chunk_size)))).await;
        let reachable: Vec<Arc<Cluster>> = clusters.iter().flatten().cloned().collect();
        let reads = all.iter().zip(clusters);
        let visit = async |cluster: Result<Arc<Cluster>>| -> Result<_> {
            let cluster = cluster?;
            Ok((cluster.transport.session().kubectl().clone(), read(cluster).await?))
        };
        let reads = reads.map(|(flags, cluster)| CONTEXT.scope(flags.context.clone(), visit(cluster)));
        let listed = || reachable.iter().map(|cluster| cluster.listed()).sum();
        let results = progress::scanning(join_some(CLUSTERS_AT_ONCE, reads), listed).await;

        let mut visits = Vec::new();
        let mut coverages = Vec::new();
        for (flags, result) in all.into_iter().zip(results) {
            let context = flags.context.clone();
            match result {
                Ok((kubectl, (found, coverage))) => {
                    visits.push(Visit { context, kubectl, found });
                    coverages.push(coverage);
                }
                Err(error) => {
                    CONTEXT.sync_scope(context.clone(), || log::error!("{error:#}"));
                    coverages.push(Coverage::of_failure(context.unwrap_or_default(), format!("{error:#}")));
                }
            }
        }
        Ok(Fleet { visits, coverage: Coverage::of_several(coverages) })
    }

    /// The same fleet, with what `view` makes of each cluster's findings.
    pub fn map<'a, U>(&'a self, view: impl Fn(&'a T) -> U) -> Fleet<U> {
        let visit = |visit: &'a Visit<T>| Visit {
            context: visit.context.clone(),
            kubectl: visit.kubectl.clone(),
            found: view(&visit.found),
        };
        Fleet { visits: self.visits.iter().map(visit).collect(), coverage: self.coverage.clone() }
    }

    /// Has `say` log under the name of each context.
    pub fn in_each(&self, say: impl Fn(&Visit<T>)) {
        for visit in self.visits.iter() {
            CONTEXT.sync_scope(visit.context.clone(), || say(visit));
        }
    }

    /// Has `say` log for each context, and then names those that failed, where they will be seen.
    pub fn sum_up(&self, say: impl Fn(&Visit<T>)) {
        self.in_each(say);
        let failed =
            self.coverage.contexts.iter().filter(|one| one.error.is_some()).filter_map(|one| one.context.as_deref());
        let failed: Vec<&str> = failed.collect();
        if !failed.is_empty() {
            log::error!(
                "{} of {} contexts could not be read: {}",
                failed.len(),
                self.coverage.contexts.len(),
                failed.join(", ")
            );
        }
    }
}
