//! What the user has agreed to. A later plan is made from a new snapshot, and gives up or moves no other
//! storage, and fences no other node. Its jobs can take in the Pods and twins that have appeared since.

use std::collections::{HashMap, HashSet};

use super::{
    hold::Hold,
    jobs::{Job, Plan},
    verdict::Verdict,
};

pub struct Approval {
    /// The essence of each Node, as the user was shown it.
    nodes: HashMap<Box<str>, Option<(Box<str>, bool)>>,
    /// For the id of each job, how many replicas were to keep their data.
    jobs: HashMap<Box<str>, usize>,
}

impl Approval {
    pub fn of(plan: &Plan<'_>) -> Self {
        let standings = plan.jobs.iter().flat_map(|job| job.verdict().standings());
        Approval {
            nodes: standings.map(|standing| (standing.name.into(), standing.essence())).collect(),
            jobs: plan.jobs.iter().map(|job| (job.id().into(), intact(job))).collect(),
        }
    }

    pub fn narrow_to(&mut self, ids: &HashSet<&str>) {
        self.jobs.retain(|id, _| ids.contains(&**id));
    }

    pub fn covers(&self, id: &str) -> bool {
        self.jobs.contains_key(id)
    }

    pub fn is_empty(&self) -> bool {
        self.jobs.is_empty()
    }

    pub(super) fn still_fits<'a>(&self, verdict: &Verdict<'a>) -> Result<(), Hold<'a>> {
        for standing in verdict.standings() {
            if self.nodes.get(standing.name).is_some_and(|shown| *shown != standing.essence()) {
                return Err(Hold::NodeChanged);
            }
        }
        Ok(())
    }

    /// Another replica's machine can die while the prompt is open.
    pub(super) fn loses_no_more<'a>(&self, job: &Job<'a>) -> Result<(), Hold<'a>> {
        let shown = self.jobs.get(job.id()).copied().unwrap_or_default();
        if job.replicas().is_some() && intact(job) < shown { Err(Hold::FewerReplicas) } else { Ok(()) }
    }
}

fn intact(job: &Job<'_>) -> usize {
    job.replicas().map_or(0, |replicas| replicas.intact)
}
