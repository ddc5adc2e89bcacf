//! The state of a node, and what to know before acting on it. Each is a sentence without its full stop.

use super::wording::{Wording, labels, some_of};
use crate::{
    diagnosis::{
        Choice, Diagnosis, Machine, Note, Source, State,
        objects::{Node, OUT_OF_SERVICE},
    },
    orphan::EFFECTS,
};

impl Wording<'_> {
    pub fn heading(&self, node: &Diagnosis<'_>, place: &str) -> String {
        let state: &str = node.state.into();
        let since = node.since.map(|since| format!(" since {}", self.moment(since))).unwrap_or_default();
        format!("{} is {state}{since}, in {place} at {} UTC", node.name, self.now.strftime("%H:%M"))
    }

    pub fn state(&self, node: &Diagnosis<'_>) -> Vec<String> {
        let mut sentences = Vec::from_iter(node.notes.iter().map(|note| self.note(note)));
        match node.state {
            State::Missing => sentences.push("No Node has this name".into()),
            State::Hidden => sentences.push(
                "It is not in the list of Nodes, but the answer to a request for it is not the API server's own \
                 \"not found\". A gateway may be hiding it, so nothing is judged"
                    .into(),
            ),
            State::Ready if sentences.is_empty() && node.items.is_empty() => {
                sentences.push("It shows no sign of trouble, and no Pod or volume depends on it alone".into());
            }
            State::Ready if sentences.is_empty() => sentences.push("Its kubelet reports that it is healthy".into()),
            State::Ready | State::Terminating | State::NotReady | State::Rebuilt => {}
        }
        sentences
    }

    fn note(&self, note: &Note<'_>) -> String {
        match note {
            Note::Terminating => "The Node is being deleted".into(),
            Note::NotReady(node) => match node.outage.as_ref().and_then(|outage| outage.message.as_ref()) {
                Some(message) => format!("Its Ready condition says: {}", message.trim_end_matches('.')),
                None => "Its Ready condition is not true".into(),
            },
            Note::Rebuilt(older) => {
                format!(
                    "The Node is younger than {}, which may be from an earlier machine of this name",
                    some_of(older)
                )
            }
            Note::Evicts(time) if *time <= self.now => {
                format!("Kubernetes was due to start evicting its Pods at {}", self.moment(*time))
            }
            Note::Evicts(time) => format!("Kubernetes starts evicting its Pods at {}", self.moment(*time)),
            Note::OutOfService => format!("It has the taint {OUT_OF_SERVICE}, which keeps Pods off it"),
            Note::Unmatched(volume, unmet) => {
                format!("{} names it, but needs the label {}", volume.object, labels(unmet))
            }
        }
    }

    /// What deleting its Node would set off, a cordon, and why its disks may not be given up.
    pub fn cautions(&self, node: &Diagnosis<'_>) -> Vec<String> {
        let mut sentences = node.node.map(effects_of_deleting).unwrap_or_default();
        if node.node.is_some_and(Node::is_cordoned) {
            sentences.push("It is cordoned, so it takes no new Pods".into());
        }
        let has_disks =
            node.choices.iter().any(|choice| matches!(choice, Choice::RenamedTo(_) | Choice::MovedElsewhere));
        if has_disks && matches!(node.machine, Some(Machine::Alive(_))) {
            sentences.push("Its disks are kept for the signs of life below; recover's --claim overrules a hint".into());
        }
        if let Some(Machine::Unknown(unread)) = &node.machine {
            let sources = Vec::from_iter(unread.iter().map(|source| source_name(*source))).join(", ");
            sentences.push(format!("Its machine may be alive, since these were not all read: {sources}"));
        }
        sentences
    }
}

fn effects_of_deleting(node: &Node) -> Vec<String> {
    let start = if node.object.deleted.is_some() { "It waits on" } else { "Deleting the Node would run" };
    let mut sentences = Vec::new();
    for name in &node.object.finalizers {
        let effect = EFFECTS.of_finalizer(name).map_or("is not known to this plugin", |known| &known.effect);
        sentences.push(format!("{start} the finalizer {name}, which {effect}"));
    }
    if node.is_control_plane() && !node.object.finalizers.iter().any(|name| EFFECTS.removes_etcd_member(name)) {
        sentences.push(
            "It is a control-plane Node. If it runs etcd, deleting the Node leaves its member there, where it still \
             counts towards the quorum"
                .into(),
        );
    }
    sentences
}

pub fn source_name(source: Source) -> &'static str {
    match source {
        Source::Nodes => "Nodes",
        Source::Leases => "Leases",
        Source::Volumes => "volumes",
        Source::Claims => "claims",
        Source::Attachments => "VolumeAttachments",
        Source::Pods => "Pods",
        Source::Events => "Events",
        Source::VendorVolumes => "storage vendors' objects",
        Source::StatefulSets => "StatefulSets",
    }
}
