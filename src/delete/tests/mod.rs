//! Deadlines, retries and pacing, as `prune` meets them, in virtual time.

mod evidence;
mod pacing;
mod trouble;

use std::{sync::Arc, time::Duration};

use futures::StreamExt;
use tokio::time::{Instant, sleep};

use super::*;
use crate::{
    api::Cluster,
    orphan::Outcome,
    scan::{Scan, Scope, full_scan},
    stop::Stop,
    testing::{FEATURES, Fault, LEASES, NODES, NRTS, Network, Server, said, samples::rule, secs},
    transport::{ApiError, Patience},
};

struct Pruned {
    outcomes: Vec<Outcome>,
    took: Duration,
}

impl Pruned {
    fn count(&self, name: &str) -> usize {
        self.outcomes.iter().filter(|outcome| <&str>::from(*outcome) == name).count()
    }

    fn only_reason(&self) -> String {
        let [outcome] = &self.outcomes[..] else { panic!("{:?}", self.outcomes) };
        outcome.reason().unwrap()
    }
}

async fn scan(cluster: &Arc<Cluster>) -> Result<Arc<Scan>, ApiError> {
    let scope = Scope { rules: vec![rule("nrt"), rule("nodefeature")], ..Scope::default() };
    Ok(full_scan(cluster, &scope.into(), None).await?.into())
}

async fn prune_with(server: &Server, concurrency: Option<usize>, stop: Stop) -> Result<Pruned, ApiError> {
    let cluster = server.cluster(Patience::Retry);
    let started = Instant::now();
    let scan = scan(&cluster).await?;
    let how = Deletion { dry_run: DryRun::None, concurrency };
    let deletes = delete_all(cluster, scan.guards().permit(), how, Some(scan), stop);
    Ok(Pruned { outcomes: deletes.map(|(_, outcome)| outcome).collect().await, took: started.elapsed() })
}

async fn prune(server: &Server) -> Pruned {
    prune_with(server, None, Stop::default()).await.unwrap()
}

fn with_orphans(resource: &str, number: usize) -> Server {
    let server = Server::with(&["a"], &["a"]);
    for i in 0..number {
        server.add(resource, &format!("gone-{i:03}"));
    }
    server
}

/// The Node `b` returns just after the first check has found it absent, and that answer meets `fault`.
fn returning_after_the_check(fault: Fault) -> Server {
    let server = Server::with(&["a"], &["a", "b"]);
    let mut fault = Some(fault);
    let cluster = server.clone();
    server.script(move |seen| {
        let Some(fault) = fault.take_if(|_| seen.is("get", NODES) && seen.name.as_deref() == Some("b")) else {
            return Fault::None;
        };
        let cluster = cluster.clone();
        tokio::spawn(async move { cluster.add(NODES, "b") });
        fault
    });
    server
}
