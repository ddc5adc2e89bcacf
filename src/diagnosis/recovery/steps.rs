//! The steps of a job, as the user is shown them.

use super::jobs::{Job, Maker, Promise};
use crate::diagnosis::objects::{Pod, Reference, Sequel, Volume};

/// These are in the order in which they are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
pub enum Action {
    Retain,
    Reserve,
    Taint,
    Delete,
    Move,
    Recreate,
}

pub struct Step<'a> {
    pub action: Action,
    pub object: Reference,
    /// The volume whose data the step is about.
    pub volume: Option<&'a Volume>,
    pub detail: Detail<'a>,
}

#[derive(Clone, Copy)]
pub enum Detail<'a> {
    Retained,
    Unclaimed,
    /// It may stand for the disk of the volume with this name.
    TwinOf(&'a str),
    /// It is made, to stand for the disk of the volume with this name.
    GuardOf(&'a str),
    Promised(Promise<'a>),
    Taint,
    Pod(&'a Pod),
    Attachment,
    Claim(Maker<'a>),
    NewClaim,
    MovedTo(&'a str),
    /// An earlier run has deleted the object, and was cut off.
    Resumed,
}

impl<'a> Step<'a> {
    fn new(action: Action, object: &Reference, detail: Detail<'a>) -> Self {
        Step { action, object: object.clone(), volume: None, detail }
    }

    fn on_volume(action: Action, volume: &'a Volume, detail: Detail<'a>) -> Self {
        Step { volume: Some(volume), ..Step::new(action, &volume.object, detail) }
    }

    pub fn delete_pod(pod: &'a Pod) -> Self {
        Step::new(Action::Delete, &pod.object, Detail::Pod(pod))
    }
}

impl<'a> Job<'a> {
    pub fn steps(&self) -> Vec<Step<'a>> {
        let retain = |volume: &&'a Volume| Step::on_volume(Action::Retain, volume, Detail::Retained);
        let delete = |pod: &&'a Pod| Step::delete_pod(pod);
        let mut steps = Vec::new();
        for reservation in self.twins() {
            steps.push(Step::on_volume(Action::Reserve, reservation.twin, Detail::TwinOf(reservation.original)));
        }
        for guard in self.guards() {
            steps.push(Step::new(Action::Reserve, &guard.object, Detail::GuardOf(&guard.original.object.name)));
        }
        for promise in self.promises() {
            steps.push(Step::on_volume(Action::Reserve, promise.volume, Detail::Promised(*promise)));
        }
        match self {
            Job::Fence(fence) => {
                steps.extend(fence.volumes.iter().map(retain));
                if let Some(node) = fence.node {
                    steps.push(Step::new(Action::Taint, &node.object, Detail::Taint));
                } else {
                    steps.extend(fence.pods.iter().map(delete));
                    for attachment in &fence.attachments {
                        steps.push(Step::new(Action::Delete, &attachment.object, Detail::Attachment));
                    }
                }
            }
            Job::Spare(spare) if spare.volume.claim.is_some() => steps.push(retain(&spare.volume)),
            Job::Spare(spare) => steps.push(Step::on_volume(Action::Reserve, spare.volume, Detail::Unclaimed)),
            Job::GiveUp(job) => {
                steps.extend(job.volume.iter().chain(&job.other_volumes).map(retain));
                steps.extend(job.pods_before.iter().map(delete));
                let claim = Step::new(Action::Delete, &job.claim.object, Detail::Claim(job.maker));
                steps.push(Step { volume: job.volume, ..claim });
                steps.extend(job.pods_after.iter().map(delete));
                if matches!(job.maker, Maker::Recover) {
                    steps.push(Step::new(Action::Recreate, &job.claim.object, Detail::NewClaim));
                }
            }
            Job::Move(job) => {
                steps.push(retain(&job.volume));
                steps.push(Step::on_volume(Action::Move, job.volume, Detail::MovedTo(job.to.name())));
            }
            Job::Provide(_) | Job::Protect(_) => {}
            Job::Resume(job) => {
                let detail = match &job.memo.sequel {
                    Sequel::Move { to, .. } => Detail::MovedTo(to),
                    Sequel::Recreate { .. } | Sequel::Restart { .. } | Sequel::Nothing => Detail::Resumed,
                };
                steps.push(Step::new(Action::ending(&job.memo.sequel), &job.memo.deleted(), detail));
                steps.extend(job.pods.iter().map(delete));
            }
        }
        steps
    }

    /// Every object that it changes or deletes, or that goes with those and that nothing makes again.
    pub fn touched(&self) -> Vec<&'a Reference> {
        let mut volumes = Vec::from_iter(self.twins().iter().map(|reservation| &reservation.twin));
        volumes.extend(self.promises().iter().map(|promise| &promise.volume));
        let mut pods = Vec::new();
        let mut others = Vec::new();
        match self {
            Job::Fence(fence) => {
                volumes.extend(&fence.volumes);
                pods.extend(fence.pods.iter().filter(|pod| fence.node.is_none() || pod.controller.is_none()));
                if let Some(node) = fence.node {
                    others.push(&node.object);
                }
                others.extend(fence.attachments.iter().map(|attachment| &attachment.object));
                others.extend(fence.claims.iter().map(|claim| &claim.object));
            }
            Job::Spare(spare) => volumes.push(&spare.volume),
            Job::GiveUp(job) => {
                volumes.extend(job.volume.iter().chain(&job.other_volumes).chain(&job.bearer));
                pods.extend(job.pods_before.iter().chain(&job.pods_after));
                others.push(&job.claim.object);
            }
            Job::Move(job) => {
                volumes.push(&job.volume);
                volumes.extend(&job.bearer);
                if let Some(claim) = job.claim {
                    others.push(&claim.object);
                }
            }
            Job::Provide(_) | Job::Protect(_) => {}
            Job::Resume(job) => {
                volumes.push(&job.bearer);
                pods.extend(&job.pods);
                if let Some(claim) = job.claim {
                    others.push(&claim.object);
                }
            }
        }
        others.extend(volumes.into_iter().map(|volume: &&'a Volume| &volume.object));
        others.extend(pods.into_iter().map(|pod: &&'a Pod| &pod.object));
        others
    }
}

impl Action {
    /// The step that is not done until `sequel` is.
    pub fn ending(sequel: &Sequel) -> Self {
        match sequel {
            Sequel::Move { .. } => Action::Move,
            Sequel::Recreate { .. } => Action::Recreate,
            Sequel::Restart { .. } | Sequel::Nothing => Action::Delete,
        }
    }
}
