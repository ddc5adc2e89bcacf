//! The reason for an item, as phrases. The first says what state the object is in, and the others say why.

use super::wording::{Wording, labels, some_of};
use crate::{
    diagnosis::{
        Cause, Constraint, Item, Mention, Obstacle, PodTrouble, Replicas, Stall, Status, Subject,
        objects::{OUT_OF_SERVICE, Pod, Reference, Volume},
    },
    duration::age,
    orphan::{EFFECTS, Entry},
};

/// These finalizers are all that keeps a claim or a volume that is in use from being deleted.
const PROTECTIONS: [&str; 2] = ["kubernetes.io/pvc-protection", "kubernetes.io/pv-protection"];

impl Wording<'_> {
    /// The reason, with the object's name before it.
    pub fn entry(&self, item: &Item<'_>) -> Vec<String> {
        let mut phrases = self.reason(item);
        if let Some(first) = phrases.first_mut() {
            *first = format!("{}: {first}", item.object);
        }
        phrases
    }

    pub fn reason(&self, item: &Item<'_>) -> Vec<String> {
        let mut phrases = match &item.subject {
            Subject::Pod(trouble) => return self.pod(item, trouble),
            Subject::Catalogued(finding) => return vec![finding.reason().into()],
            Subject::Attachment(finding, users) => {
                let starts = ["attaches", "of"].into_iter().chain(std::iter::repeat("used by"));
                let chain = Vec::from_iter(starts.zip(users).map(|(start, user)| format!("{start} {user}"))).join(", ");
                return [finding.reason().into(), chain].into_iter().filter(|phrase| !phrase.is_empty()).collect();
            }
            Subject::Volume(volume, claim, nodes) => {
                let holder = claim.map_or("with no claim".into(), |claim| format!("bound to {}", claim.object));
                vec![format!("{}, which only {} can reach", terms(volume), self.nodes(nodes)), holder]
            }
            Subject::Claim => item.causes.iter().map(|cause| self.claim(cause)).collect(),
            Subject::Capacity => vec!["offers storage that no Node can reach; it holds no data".into()],
            Subject::VendorVolume(vendor, volume) => {
                let volume = volume.map_or("a volume that no longer exists".into(), |volume| volume.object.to_string());
                vec![
                    format!("records data of {volume} on this node"),
                    format!("take care, because {}", vendor.entry.risk),
                ]
            }
            Subject::Mention(mention) => mentioned(mention),
        };
        if let Some(since) = item.object.terminating_since() {
            phrases.push(format!("Terminating since {}", self.moment(since)));
            phrases.extend(finalizers(item.object));
        }
        phrases
    }

    fn pod(&self, item: &Item<'_>, trouble: &PodTrouble<'_>) -> Vec<String> {
        let PodTrouble { pod, stall, workload, replicas, .. } = trouble;
        let maker = workload.map(|owner| format!("{} {}", owner.kind, owner.name));
        let state = match (pod.object.terminating_since(), item.status) {
            (Some(since), _) => format!("Terminating for {}", age(since, self.now)),
            (None, Status::AtRisk) => pod.phase.to_string(),
            (None, _) if *stall == Stall::Waiting && pod.node.is_some() => "cannot start".into(),
            (None, _) if *stall == Stall::Waiting => {
                format!("Pending for {}", age(pod.object.created.unwrap_or(self.now), self.now))
            }
            (None, _) => format!("last seen {}", pod.phase),
        };
        let first = match (stall, maker) {
            (Stall::NodeGone, None) => format!("{state}, still bound to this node, and has no controller"),
            (Stall::NodeGone, Some(maker)) => format!("{state}, still bound to this node, made by {maker}"),
            (Stall::Bare, _) | (_, None) => format!("{state}, with no controller to make it again"),
            (Stall::Waiting, Some(maker)) => format!("{state}, made by {maker}"),
            (Stall::NotReplaced, Some(maker)) => format!("{state}, and {maker} makes no new one until it is gone"),
            (Stall::NeverEvicted, Some(maker)) => {
                format!("{state}, and tolerates the outage, so {maker} makes no new one")
            }
            (Stall::Confined, Some(maker)) => format!("{state}, and no other Node could take a new one from {maker}"),
        };

        let mut phrases = vec![first];
        for cause in &item.causes {
            phrases.push(self.cause(cause));
            if let Some(found) = cause.obstacle.as_ref() {
                phrases.push(obstacle(found));
            }
        }
        let is_pinned =
            |cause: &Cause<'_>| matches!(cause.constraint, Constraint::Selector(_) | Constraint::Template(..));
        if !pod.host_paths.is_empty() && item.causes.iter().any(is_pinned) {
            phrases.push(format!("its data in the hostPath {} stays behind on that machine", some_of(&pod.host_paths)));
        }
        if let Some(replicas) = replicas {
            phrases.push(survivors(*replicas));
        }
        if pod.object.deleted.is_some() {
            phrases.extend(finalizers(&pod.object));
        }
        phrases
    }

    fn cause(&self, Cause { constraint, nodes, .. }: &Cause<'_>) -> String {
        let only = if nodes.is_empty() { "no Node".into() } else { format!("only {}", self.nodes(nodes)) };
        match constraint {
            Constraint::Selector(_) => format!("its node selector or affinity pins it to {only}"),
            Constraint::Template(..) => format!("nodeName in its template pins it to {only}"),
            Constraint::Volume(claim, volume) => {
                let claim = &claim.object.name;
                let name = &volume.object.name;
                format!("needs claim {claim}, on volume {name} ({}), which {only} can reach", terms(volume))
            }
            Constraint::SelectedNode(claim, _) => {
                format!("needs claim {}, whose volume is to be made on {}", claim.object.name, self.nodes(nodes))
            }
            Constraint::Lost(claim) => format!("needs claim {}, which is Lost: its volume is gone", claim.object.name),
            Constraint::Attachment(claim, volume, attachment) => format!(
                "needs claim {}, on volume {}, which VolumeAttachment {} still holds on {}",
                claim.object.name,
                volume.object.name,
                attachment.object.name,
                self.nodes(nodes),
            ),
            Constraint::Device(device) => {
                format!("needs ResourceClaim {}, whose devices {only} can reach", device.object.name)
            }
        }
    }

    fn claim(&self, Cause { constraint, nodes, .. }: &Cause<'_>) -> String {
        match constraint {
            Constraint::Volume(_, volume) => format!("is bound to {}", volume.object),
            Constraint::Lost(_) => "is Lost: its volume, which was made on this node, is gone".into(),
            _ => format!("waits for a volume to be made on {}", self.nodes(nodes)),
        }
    }
}

fn obstacle(obstacle: &Obstacle<'_>) -> String {
    match obstacle {
        Obstacle::LacksLabels(node, unmet) => format!("but the Node {} lacks the label {}", node.name(), labels(unmet)),
        Obstacle::OutOfService(node) => format!("but the Node {} has the taint {OUT_OF_SERVICE}", node.name()),
        Obstacle::CannotMount(Some(event)) => format!("but the kubelet cannot mount it: {}", event.message),
        Obstacle::CannotMount(None) => "but the kubelet has not mounted it".into(),
    }
}

pub fn survivors(Replicas { total, intact }: Replicas) -> String {
    match (total, intact) {
        (1, 0) => "NO REPLICA keeps its data: this is the only one".into(),
        (_, 0) => format!("NO REPLICA keeps its data: 0 of {total}"),
        (_, 1) => format!("1 of {total} replicas keeps its data"),
        _ => format!("{intact} of {total} replicas keep their data"),
    }
}

/// Its size and its reclaim policy.
fn terms(volume: &Volume) -> String {
    Vec::from_iter([&volume.capacity, &volume.reclaim_policy].into_iter().filter_map(Option::as_deref)).join(", ")
}

fn finalizers(object: &Reference) -> Vec<String> {
    let phrase = |name: &str| {
        if PROTECTIONS.contains(&name) {
            format!("waits on the finalizer {name}, which goes once nothing uses the object")
        } else {
            format!("waits on the finalizer {name}")
        }
    };
    object.finalizers.iter().map(|name| phrase(name)).collect()
}

fn mentioned(Mention { object, places, .. }: &Mention) -> Vec<String> {
    let mut phrase = format!("names it at {}", places.paths.join(", "));
    if places.count > places.paths.len() {
        phrase += &format!(" and {} more", places.count - places.paths.len());
    }
    let mut phrases = vec![phrase];
    if let Some(effect) = EFFECTS.of_leftover(&object.kind.resource, &object.name) {
        phrases.push(String::from(effect));
    }
    if let Some(entry) = Entry::of(&object.kind.resource).filter(|entry| !entry.risk.is_empty()) {
        phrases.push(format!("take care, because {}", entry.risk));
    }
    phrases
}

/// Says that no node holds `object` up, and what the scheduler has to say of its `pods`.
pub fn not_held_up(object: &Reference, pods: &[&Pod]) -> Vec<String> {
    let mut phrases = vec![format!("No node in trouble holds up {object}")];
    for pod in pods {
        let place = pod.node.as_ref().map(|node| format!(" on the Ready Node {node}")).unwrap_or_default();
        let state = format!("{} is {}{place}", pod.object, pod.phase);
        phrases.push(match &pod.unschedulable {
            Some(reason) if pod.node.is_none() => format!("{state}. The scheduler says: {reason}"),
            _ => state,
        });
    }
    phrases
}
