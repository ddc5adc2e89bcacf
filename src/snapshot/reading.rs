//! A snapshot, with what went wrong in reading it.

use crate::{
    clock::Moment,
    diagnosis::{Snapshot, Source},
    orphan::Fits,
    transport::ApiError,
};

pub struct Reading {
    pub snapshot: Snapshot,
    /// When the Nodes were asked for.
    pub nodes_as_of: Moment,
    /// What the catalogue's objects show of their rules.
    pub fits: Fits,
    /// How many objects of the catalogue were read.
    pub catalogued: usize,
    /// Each of these makes the reading incomplete.
    pub failures: Vec<ApiError>,
    /// These are of kinds that only add detail.
    pub lesser_failures: Vec<ApiError>,
}

impl Reading {
    pub(super) fn new() -> Self {
        Reading {
            snapshot: Snapshot::default(),
            nodes_as_of: Moment::now(),
            fits: Fits::new(),
            catalogued: 0,
            failures: Vec::new(),
            lesser_failures: Vec::new(),
        }
    }

    pub fn examined(&self) -> usize {
        let Snapshot { volumes, claims, capacities, pods, .. } = &self.snapshot;
        self.catalogued + volumes.len() + claims.len() + capacities.len() + pods.len()
    }

    /// Takes the objects of a kind on which some item's status may depend.
    pub(super) fn essential<T>(&mut self, list: Result<Vec<T>, ApiError>, source: Option<Source>) -> Vec<T> {
        list.unwrap_or_else(|error| {
            if let Some(source) = source {
                self.snapshot.unread.insert(source);
            }
            self.failures.push(error);
            Vec::new()
        })
    }

    /// Takes the objects of a kind that only adds detail, and that older roles do not grant.
    pub(super) fn detail<T>(&mut self, list: Result<Vec<T>, ApiError>, source: Option<Source>) -> Vec<T> {
        list.unwrap_or_else(|error| {
            if let Some(source) = source {
                self.snapshot.unread.insert(source);
            }
            self.lesser_failures.push(error);
            Vec::new()
        })
    }
}
