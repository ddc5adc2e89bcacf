//! Chooses what else to read. A snapshot that is still growing is used only for this, and never to judge.

use std::collections::BTreeSet;

use super::{
    model::{Model, is_on_machines},
    objects::Pod,
    question::{Directory, Question, Target, TargetKind},
    snapshot::Snapshot,
};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Read {
    Pod {
        namespace: Box<str>,
        name: Box<str>,
    },
    PodsOn(Box<str>),
    /// The Pods of a namespace that have claims.
    PodsIn(Box<str>),
    /// Every Pod that has a claim.
    PodsEverywhere,
    WorkloadsIn(WorkloadKind, Box<str>),
    StatefulSetsEverywhere,
    DevicesIn(Box<str>),
    FailedMounts,
    /// The removals of Nodes, and what their kubelets have said since.
    KubeletEvents,
    VendorVolumes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString, strum::IntoStaticStr)]
pub enum WorkloadKind {
    ReplicaSet,
    StatefulSet,
    Job,
}

pub struct Wanted {
    pub reads: BTreeSet<Read>,
    /// The names that look missing, each of which the server is to be asked for.
    pub absent: BTreeSet<Box<str>>,
}

pub fn wanted(snapshot: &Snapshot, question: &Question) -> Wanted {
    let model = Model::new(snapshot);
    let directory = Directory::new(&model);
    let named = directory.meant_by(question);
    let mut nodes = named.clone();
    // A Pod can be bound to a name as it was typed, where that was taken for a hostname.
    nodes.extend(question.nodes.iter().map(String::as_str).filter(|name| !directory.nodes.contains_key(name)));
    let absent = directory.absent.iter().chain(&nodes).filter(|name| model.nodes.get(name).is_none());
    let absent = absent.map(|name| Box::from(*name)).collect();
    if question.is_overview || !question.objects.is_empty() {
        let in_trouble = snapshot.nodes.iter().filter(|node| !node.is_ready() || node.object.deleted.is_some());
        nodes.extend(in_trouble.map(|node| node.name()).chain(directory.absent.iter().copied()));
        nodes.extend(nodes_that_fail_to_mount(&model));
    }

    let mut reads = BTreeSet::from_iter(nodes.iter().map(|node| Read::PodsOn(Box::from(*node))));
    if question.is_for_recovery {
        reads.extend([Read::PodsEverywhere, Read::StatefulSetsEverywhere]);
        reads.extend([Read::FailedMounts, Read::KubeletEvents, Read::VendorVolumes]);
        return Wanted { reads, absent };
    }
    for Target { kind, namespace, name } in &question.objects {
        let namespace = namespace.as_str().into();
        reads.insert(match kind {
            TargetKind::Pod => Read::Pod { namespace, name: name.as_str().into() },
            TargetKind::PersistentVolumeClaim => Read::PodsIn(namespace),
        });
    }
    if snapshot.volumes.iter().any(is_on_machines) {
        reads.insert(Read::FailedMounts);
    }
    if !question.is_overview && nodes.iter().any(|node| !model.nodes.is_ready(node)) {
        reads.extend(signs_of_life(&model, &nodes));
    }
    for pod in snapshot.pods.iter().filter(|pod| !pod.is_finished() && !pod.belongs_to_its_node()) {
        let is_on_one = pod.node.as_deref().is_some_and(|node| nodes.contains(node));
        let is_confined = !pod.claims.is_empty() || !pod.devices.is_empty() || !pod.selector.admits_every_node();
        if is_on_one || (pod.waits_to_start() && is_confined) {
            reads.extend(around(&model, pod));
        }
        if is_on_one && !question.is_overview && pod.is_made_by("StatefulSet") && !pod.claims.is_empty() {
            reads.insert(Read::PodsIn(pod.namespace().into()));
        }
    }
    Wanted { reads, absent }
}

/// A Pod that ran before its machine lost the disk is not Pending, so only the kubelet's Event leads to it.
fn nodes_that_fail_to_mount<'a>(model: &Model<'a>) -> impl Iterator<Item = &'a str> {
    let is_own_disk = |name: &str| model.links.volume(name).is_some_and(is_on_machines);
    let events = model.snapshot.failed_mounts.iter().filter(move |event| event.volume().is_some_and(is_own_disk));
    events.map(|event| &*event.host).filter(|host| model.nodes.is_ready(host))
}

/// A machine can be joined to any name that is not Ready, so the disks of all of them are looked at.
fn signs_of_life(model: &Model<'_>, nodes: &BTreeSet<&str>) -> Vec<Read> {
    let mut reads = vec![Read::VendorVolumes];
    if nodes.iter().any(|node| model.nodes.get(node).is_none()) || !model.naming.departed.is_empty() {
        reads.push(Read::KubeletEvents);
    }
    for cut_off in model.cut_off.values() {
        for claim in model.links.same_disk_as(cut_off.volume).into_iter().filter_map(|same| model.links.claim_of(same))
        {
            reads.push(Read::PodsIn(claim.object.key().0.into()));
        }
    }
    reads
}

fn around(model: &Model<'_>, pod: &Pod) -> Vec<Read> {
    let namespace = || Box::from(pod.namespace());
    let is_on_node_that_is_down =
        pod.node.as_deref().and_then(|node| model.nodes.get(node)).is_some_and(|node| !node.is_ready());
    let mut reads = Vec::new();
    match pod.controller.as_ref().and_then(|owner| owner.kind.parse().ok()) {
        Some(WorkloadKind::Job) if !is_on_node_that_is_down => {}
        Some(kind) => reads.push(Read::WorkloadsIn(kind, namespace())),
        None => {}
    }
    if !pod.devices.is_empty() && (pod.waits_to_start() || is_on_node_that_is_down) {
        reads.push(Read::DevicesIn(namespace()));
    }
    reads
}
