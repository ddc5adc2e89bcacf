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
        Some(format!("This may be the hostname of {stranger}, which has no Node but still renews its Lease"))
    } else if let Some(namesake) = ties.live.near(node).pop() {
        Some(format!("The live Node {} may be the same machine, and may hold its data", namesake.name))
    } else {
        (!facts.leases_were_read).then(|| "The Leases could not be read, so its kubelet may be alive".into())
    }
}

pub fn about_volume<'a>(volume: &'a Volume, tie: &Tie<'_>, storage: &Storage<'a>) -> Option<String> {
    let (ties, claim) = (storage.ties, storage.claim_of(volume));
    let named = BTreeSet::from_iter(tie.missing_nodes().into_iter().chain(tie.live.iter().map(String::as_str)));
    let is_confirmed = named.iter().all(|node| ties.missing.contains(node));
    let users = claim.map(|claim| storage.users_of(claim)).unwrap_or_default();
    let running = users.iter().filter(|pod| pod.phase == "Running").filter_map(|pod| Some((pod, pod.node.as_ref()?)));
    let attached = storage.attachments_of(volume).iter().map(|attachment| &attachment.node);
    let mut hosts = attached.chain(claim.and_then(|claim| claim.selected_node.as_ref()));

    if let Some((pod, node)) = running.into_iter().find(|(_, node)| ties.live.contains(node)) {
        Some(format!("{} uses it on the live Node {node}", pod.object))
    } else if let Some(node) = hosts.find(|node| ties.live.contains(node)) {
        Some(format!("it was made on or is attached to the live Node {node}"))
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
            // A Node whose label has changed leaves just this picture, while its Pod runs on.
            Uses::ButRunningPods if claim.is_some() && users.is_empty() && !is_confirmed => {
                Some("a running Pod may still use it, which --everywhere finds out".into())
            }
            Uses::ButRunningPods | Uses::All => None,
        }
    }
}
