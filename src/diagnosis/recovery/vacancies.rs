//! Counts the free volumes that the new claims of `--disks-lost` can get.
//!
//! A claim that finds none starts no Pod, and takes the next volume of its class to be published. If the machine then
//! joins under a new name, that is one of its own disks, and most likely another claim's.

use std::collections::{HashMap, HashSet};

use super::{
    hold::Hold,
    jobs::{GiveUp, Maker},
};
use crate::diagnosis::{model::Model, objects::Node};

pub(super) struct Vacancies<'m, 'a> {
    model: &'m Model<'a>,
    /// How many volumes of each class are left.
    left: HashMap<&'a str, usize>,
}

impl<'m, 'a> Vacancies<'m, 'a> {
    pub fn new(model: &'m Model<'a>) -> Self {
        Vacancies { model, left: HashMap::new() }
    }

    /// Sets a volume aside for the claim that `job` leads to. One that is named or deleted already goes on without.
    pub fn take(&mut self, job: &GiveUp<'a>, is_named: bool) -> Result<(), Hold<'a>> {
        let model = self.model;
        let published = job.volume.filter(|volume| volume.is_published);
        let Some(class) = published.and_then(|volume| volume.class.as_deref()) else { return Ok(()) };
        if matches!(job.maker, Maker::Nobody) || model.nodes.all.iter().all(Node::is_cloud_instance) {
            return Ok(());
        }
        let left = self.left.entry(class).or_insert_with(|| count(model, job, class));
        if *left == 0 && !is_named && job.claim.object.deleted.is_none() {
            return Err(Hold::NoVacancy(class));
        }
        *left = left.saturating_sub(1);
        Ok(())
    }
}

/// The volumes of `class` on Ready Nodes that `job` leaves free, less one for each claim that is waiting already.
fn count<'a>(model: &Model<'a>, job: &GiveUp<'a>, class: &str) -> usize {
    let twins = HashSet::<&str>::from_iter(job.twins.iter().map(|reservation| &*reservation.twin.object.name));
    let mut free = Vec::from_iter(&model.snapshot.volumes);
    free.retain(|volume| volume.class.as_deref() == Some(class) && volume.claim.is_none());
    free.retain(|volume| volume.object.deleted.is_none() && !twins.contains(&*volume.object.name));
    free.retain(|volume| model.reaching(volume).any(Node::is_ready));

    let mut waiting = Vec::from_iter(&model.snapshot.claims);
    waiting.retain(|claim| claim.class.as_deref() == Some(class) && claim.volume.is_none());
    free.len().saturating_sub(waiting.len())
}
