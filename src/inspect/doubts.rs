//! Looks for any sign that a missing node's machine, or a stranded volume's data, is still alive. Where there is one,
//! the page gives it in place of a command.

use std::collections::{BTreeSet, HashSet};

use super::{
    facts::{Data, Facts, Uses, Volume},
    storage::Storage,
    ties::{Tie, Ties},
};
use crate::orphan::{Finding, Guard};

/// The missing nodes whose kubelet still renews its Lease.
pub fn heartbeating(facts: &Facts) -> HashSet<&str> {
    let is_beating = |finding: &&Finding| finding.lease().is_some_and(|lease| lease.expires() >= facts.now);
    let findings = facts.findings.iter().map(|finding| &**finding);
    findings.filter(is_beating).filter_map(|finding| finding.object().node()).collect()
}

pub fn about_node(node: &str, facts: &Facts, ties: &Ties<'_>, heartbeating: &HashSet<&str>) -> Option<String> {
    // A name that only selectors have may be the hostname of any other missing node.
    let stranger = heartbeating.iter().min().filter(|_| !ties.missing.contains(node));
    if ties.live.count() == 0 {
        Some(format!("This may be wrong: {}", Guard::NoNodes))
    } else if ties.missing.near(node).iter().any(|near| heartbeating.contains(&*near.name)) {
        Some(
            "Its kubelet still renews its Lease, so the machine is alive; restart the kubelet to register again".into(),
        )
    } else if let Some(stranger) = stranger {
        Some(format!(
            "This may be the hostname of {stranger}, which has no Node but still renews its Lease; settle that first"
        ))
    } else if let Some(namesake) = ties.live.near(node).pop() {
        Some(format!("The live Node {} may be the same machine, and may hold its data", namesake.name))
    } else {
        (!facts.leases_were_read).then(|| "The Leases could not be read, so its kubelet may be alive".into())
    }
}

/// Says how a live Node has to do with a stranded volume. That Node may be the missing one, under a new label.
pub fn live_use<'a>(volume: &'a Volume, storage: &Storage<'a>) -> Option<String> {
    let (live, claim) = (&storage.ties.live, storage.claim_of(volume));
    let mut users = claim.into_iter().flat_map(|claim| storage.users_of(claim));
    // A Pod is still Pending while its init containers run.
    let by_pod = users.find_map(|pod| {
        let node = pod.node.as_ref().filter(|node| live.contains(node))?;
        Some(format!("{} uses it on the live Node {node}", pod.object))
    });
    let attached = storage.attachments_of(volume).iter().map(|attachment| &attachment.node);
    let host = attached.chain(claim.and_then(|claim| claim.selected_node.as_ref())).find(|node| live.contains(node));
    by_pod.or(host.map(|node| format!("it was made on or is attached to the live Node {node}")))
}

pub fn about_volume<'a>(volume: &'a Volume, tie: &Tie<'_>, storage: &Storage<'a>) -> Option<String> {
    let named = BTreeSet::from_iter(tie.missing_nodes().into_iter().chain(tie.live.iter().map(String::as_str)));
    let is_confirmed = named.iter().all(|node| storage.ties.missing.contains(node));
    let has_idle_claim = storage.claim_of(volume).is_some_and(|claim| storage.users_of(claim).is_empty());
    if let Some(usage) = live_use(volume, storage) {
        Some(usage)
    } else if volume.data == Data::Elsewhere {
        Some("its source is not a disk of the node".into())
    } else if named.len() > 1 {
        Some(format!("it names several nodes: {}", Vec::from_iter(named).join(", ")))
    } else if tie.is_open {
        Some("it would also accept other Nodes, if they had the right labels".into())
    } else if tie.is_guess && !is_confirmed {
        Some("only the name of its label suggests that this is a node".into())
    } else {
        match storage.uses {
            Uses::Unread => Some("what uses it could not be read".into()),
            // Nothing here shows that a node has died, and a Node whose label has changed would look the same. A running
            // Pod is not ruled out in the other cases either, so the advice there asks for that check first.
            Uses::ButRunningPods if has_idle_claim && !is_confirmed => {
                Some("a running Pod may still use it, which --everywhere finds out".into())
            }
            Uses::ButRunningPods | Uses::All => None,
        }
    }
}
