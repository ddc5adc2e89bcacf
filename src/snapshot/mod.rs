//! Reads the [`Snapshot`] that a diagnosis works on. Only the Nodes are essential: another kind that fails is set
//! aside.
//!
//! The order is what makes it safe. A first list of the Nodes only chooses what else to read. The list that is judged
//! comes after everything else, and each name that is not in it is then asked for. If that turns up a Node, or trouble
//! whose Pods have not been read, the last steps are repeated.

mod catalogue;
mod details;
mod lists;
mod nodes;
mod pods;
mod reading;

use std::{collections::BTreeSet, sync::Arc};

pub use self::reading::Reading;
use self::{catalogue::Catalogue, lists::list, pods::Pods};
use crate::{
    api::{CLAIMS, Cluster, PODS, VOLUMES, field_is},
    diagnosis::{Question, Read, Source, wanted},
    scan::list_leases,
    transport::ApiError,
};

/// In a cluster where Nodes come and go all the time, each new list would show something new.
const MOST_ROUNDS: usize = 3;

pub async fn read(cluster: &Arc<Cluster>, question: &Question) -> Result<Reading, ApiError> {
    let mut reading = Reading::new();
    let mut reader = Reader { cluster, question, pods: Pods::default(), done: BTreeSet::new() };
    let catalogue = reader.read_whole_kinds(&mut reading).await?;

    let mut round = 1;
    let leases = loop {
        reader.read_what_is_wanted(&mut reading).await;
        // Two lists of Nodes at once would be most of the program's memory.
        reading.snapshot.nodes = Vec::new();
        let (nodes, leases) = futures::join!(nodes::list(cluster), list_leases(cluster, catalogue.scope()));
        let nodes = nodes?;
        reading.snapshot.nodes = nodes.value;
        reading.nodes_as_of = nodes.as_of;

        let wanted = wanted(&reading.snapshot, question);
        let is_any_back = nodes::ask_for(cluster, wanted.absent, &mut reading).await;
        let is_all_read = wanted.reads.iter().all(|read| reader.is_done(read));
        if (is_all_read && !is_any_back) || round == MOST_ROUNDS {
            if !is_all_read || question.is_overview {
                reading.snapshot.unread.insert(Source::Pods);
            }
            break leases;
        }
        round += 1;
    };
    catalogue.conclude(cluster, leases, &mut reading).await;
    reading.snapshot.now = cluster.transport.now();
    Ok(reading)
}

struct Reader<'a> {
    cluster: &'a Arc<Cluster>,
    question: &'a Question,
    pods: Pods,
    done: BTreeSet<Read>,
}

impl Reader<'_> {
    /// Reads the kinds that every question needs whole.
    async fn read_whole_kinds(&mut self, reading: &mut Reading) -> Result<Catalogue, ApiError> {
        let cluster = self.cluster;
        let nodes_then_catalogue = async {
            let nodes = nodes::list(cluster).await?.value;
            let catalogue = Catalogue::read(cluster, &nodes).await;
            Ok::<_, ApiError>((nodes, catalogue))
        };
        let (first, volumes, claims, capacities, attachments, pending) = futures::join!(
            nodes_then_catalogue,
            list(cluster, VOLUMES, Default::default()),
            list(cluster, CLAIMS, Default::default()),
            list(cluster, lists::CAPACITIES, Default::default()),
            list(cluster, lists::ATTACHMENTS, Default::default()),
            list(cluster, PODS, field_is("status.phase", "Pending")),
        );
        let (nodes, catalogue) = first?;
        reading.snapshot.nodes = nodes;
        reading.snapshot.volumes = reading.essential(volumes, Some(Source::Volumes));
        reading.snapshot.claims = reading.essential(claims, Some(Source::Claims));
        reading.snapshot.capacities = reading.essential(capacities, None);
        reading.snapshot.attachments = reading.essential(attachments, Some(Source::Attachments));
        reading.snapshot.pods = reading.essential(pending, Some(Source::Pods));
        reading.snapshot.catalogued = catalogue.objects();
        Ok(catalogue)
    }

    /// One read can call for another, as a Pod does for its ReplicaSet.
    async fn read_what_is_wanted(&mut self, reading: &mut Reading) {
        loop {
            let mut reads = wanted(&reading.snapshot, self.question).reads;
            reads.retain(|read| !self.is_done(read));
            if reads.is_empty() {
                return;
            }
            self.pods.read(self.cluster, &reads, reading).await;
            details::read(self.cluster, &reads, reading).await;
            self.done.append(&mut reads);
        }
    }

    fn is_done(&self, read: &Read) -> bool {
        self.done.contains(read) || self.pods.covers(read)
    }
}
