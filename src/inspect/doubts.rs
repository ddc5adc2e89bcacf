//! Looks for any sign that a missing node's machine, or a stranded volume's data, is still alive. Where there is one,
//! the page gives it in place of a command.

use std::{
    collections::{BTreeMap, HashMap},
    net::Ipv4Addr,
};

use super::{
    facts::{Data, Facts, LiveNode, Uses, Volume},
    selector::choices,
    storage::Storage,
    ties::{Tie, Ties},
};
use crate::orphan::{Finding, Guard};

/// Each map here is by [`short_name`], since one machine's name can be spelled in many ways.
pub struct NodeDoubts<'a> {
    ties: &'a Ties<'a>,
    leases_were_read: bool,
    /// The missing nodes whose kubelet still renews its Lease.
    heartbeating: BTreeMap<String, &'a str>,
    /// What a volume shows of its machine, by each name that the volume has for it.
    used: HashMap<String, String>,
    /// The live Nodes, by their names and by the values of their labels.
    namesakes: HashMap<String, Namesake<'a>>,
}

struct Namesake<'a> {
    node: &'a str,
    /// The label that has the name, unless the Node's own name is the one.
    label: Option<&'a (String, String)>,
}

impl<'a> NodeDoubts<'a> {
    pub fn new(facts: &'a Facts, storage: &Storage<'a>) -> Self {
        let is_beating = |finding: &&Finding| finding.lease().is_some_and(|lease| lease.expires() >= facts.now);
        let findings = facts.findings.iter().map(|finding| &**finding);
        let heartbeating = findings.filter(is_beating).filter_map(|finding| finding.object().node());
        let heartbeating = heartbeating.map(|node| (short_name(node), node)).collect();

        let mut used = HashMap::new();
        for volume in &facts.volumes {
            let Some((names, sign)) = sign_of_life(volume, storage) else { continue };
            used.extend(names.into_iter().map(|name| (short_name(name), format!("{} {sign}", volume.object))));
        }

        let mut namesakes = HashMap::new();
        for LiveNode { name: node, labels, .. } in &facts.nodes {
            namesakes.extend(labels.iter().map(|label| (short_name(&label.1), Namesake { node, label: Some(label) })));
            namesakes.insert(short_name(node), Namesake { node, label: None });
        }
        NodeDoubts { ties: storage.ties, leases_were_read: facts.leases_were_read, heartbeating, used, namesakes }
    }

    /// Why the machine of the missing `node` may be alive.
    pub fn about(&self, node: &str) -> Option<String> {
        let (Ties { live, missing, .. }, name) = (self.ties, &short_name(node));
        // A name that only selectors have may be the hostname of any other missing node.
        let stranger = self.heartbeating.values().next().filter(|_| !missing.contains(node));
        if live.count() == 0 {
            Some(format!("This may be wrong: {}", Guard::NoNodes))
        } else if self.heartbeating.contains_key(name) {
            Some("Its kubelet still renews its Lease, so the machine is alive; restart the kubelet".into())
        } else if let Some(usage) = self.used.get(name) {
            Some(format!("The machine may be alive, since {usage}"))
        } else if let Some(stranger) = stranger {
            Some(format!("This may be the hostname of {stranger}, which still renews its Lease; inspect that first"))
        } else if let Some(Namesake { node, label }) = self.namesakes.get(name) {
            let label = label.map(|(key, value)| format!(", with the label {key}={value},")).unwrap_or_default();
            Some(format!("The live Node {node}{label} may be the same machine, and may hold its data"))
        } else {
            (!self.leases_were_read).then(|| "The Leases could not be read, so its kubelet may be alive".into())
        }
    }
}

/// A name in lower case and without its DNS suffix. The dots of an IPv4 address begin no suffix.
fn short_name(name: &str) -> String {
    let first = |parts| Vec::from_iter(name.split('.').take(parts)).join(".");
    if first(4).parse::<Ipv4Addr>().is_ok() { first(4) } else { first(1).to_ascii_lowercase() }
}

/// If `volume` shows that its machine lives on as another Node, returns that machine's old names, and the sign.
fn sign_of_life<'a>(volume: &'a Volume, storage: &Storage<'a>) -> Option<(Vec<&'a String>, String)> {
    let Volume { selector, data, .. } = volume;
    let made_on = storage.claim_of(volume).and_then(|claim| claim.selected_node.as_ref());
    let made_on = made_on.filter(|node| !storage.ties.live.contains(node));
    let mut values = selector.terms.iter().flat_map(|term| choices(&term.labels)).flat_map(|(_, values)| values);
    // A disk that is a whole zone's, or has copies, outlives the node that it was made on.
    let names_one_node = || storage.ties.of_storage(selector).nodes().len() == 1;
    if storage.ties.matches_any(selector) {
        let names = vec![made_on?];
        let is_one_machines = (*data == Data::OnTheNode && values.next().is_some()) || names_one_node();
        is_one_machines.then(|| (names, "was made on it, and now matches a live Node".into()))
    } else {
        let (usage, made_on) =
            (live_use(volume, storage)?, made_on.filter(|_| *data != Data::Elsewhere || names_one_node()));
        Some((values.chain(made_on).collect(), format!("is tied to it and {usage}")))
    }
}

/// Says how a live Node has to do with a stranded volume. That Node may be the missing one, under a new label.
fn live_use<'a>(volume: &'a Volume, storage: &Storage<'a>) -> Option<String> {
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
    let named = tie.nodes();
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
            // Nothing here shows that a node has died, and a Node whose label has changed would look the same. The
            // other cases do not rule a running Pod out either, so their advice asks for that check first.
            Uses::ButRunningPods if has_idle_claim && !is_confirmed => {
                Some("a running Pod may still use it, which --everywhere finds out".into())
            }
            Uses::ButRunningPods | Uses::All => None,
        }
    }
}
