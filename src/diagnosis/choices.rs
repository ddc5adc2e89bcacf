//! What a person can do about a node. Which choice is right depends on a fact that the cluster cannot know.

use std::collections::BTreeSet;

use super::{
    constraint::{Constraint, Obstacle},
    item::{Item, Status, Subject},
    machines::Machine,
    model::Model,
    objects::{Disk, Node, Reference, Sequel},
};
use crate::orphan::{self, Rule};

/// What keeps the data sorts first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Choice<'a> {
    /// A run of `recover` was cut off, in a move to this Node or else in giving up a claim.
    Resume(Option<&'a str>),
    /// The machine has become this Ready Node, as the signs of life suggest.
    RenamedTo(&'a str),
    RestartKubelet,
    PoweredOff,
    /// Its disks are in another machine, which the user has to name.
    MovedElsewhere,
    DisksLost,
    LiftTaint,
    RestoreLabels,
    MountDisk,
    /// A Ready Node has lost the data of these claims, which its kubelet fails to mount.
    DiskEmpty(Vec<&'a Reference>),
    /// The selector or the `nodeName` in a template would send a new Pod to the node again.
    ChangeTemplate,
    /// A claim that has no volume yet can be given another node.
    Reschedule(&'a Reference),
    AwaitFinalizers,
    Prune,
    PruneByRule(&'a Rule),
    RemoveFinalizers(&'a Reference),
    SeeEveryNode,
}

impl Choice<'_> {
    /// Whether it cannot be taken for several nodes in one step.
    pub fn is_for_one_node(&self) -> bool {
        matches!(self, Choice::Resume(_) | Choice::RenamedTo(_) | Choice::DiskEmpty(_))
    }
}

/// `machine` is `None` for a Ready Node.
pub fn choices<'a>(
    model: &Model<'a>,
    name: &'a str,
    machine: Option<&Machine<'a>>,
    items: &[&Item<'a>],
) -> BTreeSet<Choice<'a>> {
    if model.is_hidden(name) {
        return [Choice::SeeEveryNode].into();
    }
    let node = model.nodes.get(name);
    let mut choices = match (machine, node) {
        (Some(machine), _) => for_machine(model, name, machine, items),
        (None, Some(node)) => for_ready_node(node, items),
        (None, None) => BTreeSet::new(),
    };
    if node.is_some_and(|node| node.object.deleted.is_some()) {
        choices.insert(Choice::AwaitFinalizers);
    }
    for (_, memo) in model.unfinished_on(name) {
        match &memo.sequel {
            Sequel::Move { to, .. } => {
                // The claim that is Lost meanwhile is not to be given up.
                choices.remove(&Choice::DisksLost);
                choices.insert(Choice::Resume(Some(to)));
            }
            Sequel::Recreate { .. } | Sequel::Restart { .. } => _ = choices.insert(Choice::Resume(None)),
            Sequel::Nothing => {}
        }
    }
    let is_silent = matches!(machine, Some(Machine::Silent));
    for item in items {
        choices.extend(for_item(model, item, is_silent));
    }
    choices
}

fn for_machine<'a>(
    model: &Model<'a>,
    name: &'a str,
    machine: &Machine<'a>,
    items: &[&Item<'a>],
) -> BTreeSet<Choice<'a>> {
    let node = model.nodes.get(name);
    let alone = BTreeSet::from([name]);
    let mut disks = Vec::from_iter(model.cut_off_with(name));
    disks.retain(|cut_off| cut_off.is_confined_to(&alone) && !model.is_given_up(cut_off.volume));
    let has_pods = model.links.pods_on(name).iter().any(|pod| !pod.belongs_to_its_node() && !pod.is_finished());
    let holds_something = has_pods || !model.links.attachments_to(name).is_empty();
    let is_fenced = node.is_some_and(Node::is_fenced);
    let does_harm = items.iter().any(|item| matches!(item.status, Status::Blocked | Status::Stranded));

    let mut choices = BTreeSet::new();
    if node.is_some() || does_harm || holds_something || machine.has_heartbeat() {
        choices.insert(Choice::RestartKubelet);
    }
    if machine.has_heartbeat() {
        return choices;
    }
    if holds_something && !is_fenced {
        choices.insert(Choice::PoweredOff);
    }
    if !disks.is_empty() {
        choices.insert(match Vec::from_iter(machine.successors())[..] {
            [successor] => Choice::RenamedTo(successor),
            _ => Choice::MovedElsewhere,
        });
    }
    let mut causes = items.iter().flat_map(|item| &item.causes);
    let has_lost_claim = causes.any(|cause| matches!(cause.constraint, Constraint::Lost(_)));
    let has_own_disk = disks.iter().any(|cut_off| cut_off.volume.disk != Disk::Other);
    if matches!(machine, Machine::Silent) && (has_own_disk || has_lost_claim) {
        choices.insert(Choice::DisksLost);
    }
    choices
}

fn for_ready_node<'a>(node: &'a Node, items: &[&Item<'a>]) -> BTreeSet<Choice<'a>> {
    let mut choices = BTreeSet::new();
    if node.out_of_service_taint().is_some() {
        choices.insert(Choice::LiftTaint);
    }
    let mut unmountable = BTreeSet::new();
    for cause in items.iter().flat_map(|item| &item.causes) {
        match (&cause.obstacle, cause.constraint) {
            (Some(Obstacle::LacksLabels(lacking, _)), _) if lacking.name() == node.name() => {
                choices.insert(Choice::RestoreLabels);
            }
            (Some(Obstacle::CannotMount(event)), Constraint::Volume(claim, _)) if *cause.nodes == [node.name()] => {
                choices.insert(Choice::MountDisk);
                if event.is_some() {
                    unmountable.insert(&claim.object);
                }
            }
            _ => {}
        }
    }
    if !unmountable.is_empty() {
        choices.insert(Choice::DiskEmpty(unmountable.into_iter().collect()));
    }
    choices
}

fn for_item<'a>(model: &Model<'a>, item: &Item<'a>, is_silent: bool) -> Vec<Choice<'a>> {
    let mut choices = Vec::new();
    for cause in item.causes.iter().filter(|_| item.status != Status::AtRisk) {
        match cause.constraint {
            Constraint::Selector(_) | Constraint::Template(..) => choices.push(Choice::ChangeTemplate),
            Constraint::SelectedNode(claim, node) if !model.nodes.is_ready(node) => {
                choices.push(Choice::Reschedule(&claim.object));
            }
            _ => {}
        }
    }
    match (&item.subject, item.status) {
        (_, Status::Catalogued(orphan::Status::Orphaned)) => choices.push(Choice::Prune),
        (Subject::Catalogued(finding), Status::Catalogued(orphan::Status::NeedsReview)) if is_silent => {
            choices.push(Choice::PruneByRule(&finding.object().kind.rule));
        }
        _ => {}
    }
    // The finalizers of a claim or a volume guard data, and those of a mention may have nothing to do with the node.
    let may_be_patched = match item.subject {
        Subject::Catalogued(_) | Subject::Attachment(..) | Subject::Capacity => true,
        Subject::Pod(_) => item.status == Status::Stranded,
        Subject::Volume(..) | Subject::Claim | Subject::VendorVolume(..) | Subject::Mention(_) => false,
    };
    if may_be_patched && is_silent && item.object.deleted.is_some() && !item.object.finalizers.is_empty() {
        choices.push(Choice::RemoveFinalizers(item.object));
    }
    choices
}
