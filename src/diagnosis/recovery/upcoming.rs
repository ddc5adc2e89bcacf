//! Holds a run back for the claims that a StatefulSet has yet to make, since it starts its replicas in turn.
//!
//! Such a claim has no Pod by which to pick a Node, so the user sets a volume aside for its name.

use super::{
    hold::Hold,
    next_claims::promised_to_name,
    substitutes::{is_beside_lasting_data, is_let_go},
};
use crate::diagnosis::{
    model::Model,
    objects::{Demand, Volume, Workload},
    replicas::split_ordinal,
};

/// Refuses if a claim to come could have had one of the free volumes that are `unusable`.
pub(super) fn no_future_replica_needs<'a>(model: &Model<'a>, unusable: &[&'a Volume]) -> Result<(), Hold<'a>> {
    let at_risk = Vec::from_iter(unusable.iter().filter(|volume| is_beside_lasting_data(model, volume)));
    if at_risk.is_empty() {
        return Ok(());
    }
    for set in &model.snapshot.workloads {
        for template in &set.templates {
            let demand = &template.demand;
            let class = class_of(model, set, &set.claim_name(template, set.ordinals.start), demand);
            if at_risk.iter().any(|volume| volume.class.as_deref() == class && volume.meets(demand)) {
                for ordinal in set.ordinals.clone() {
                    is_provided_for(model, set, &set.claim_name(template, ordinal))?;
                }
            }
        }
    }
    Ok(())
}

/// Refuses if `kept` has been released by a claim that a StatefulSet will make again, whatever its policy.
pub(super) fn no_future_replica_had<'a>(model: &Model<'a>, kept: &'a Volume) -> Result<(), Hold<'a>> {
    let Some((namespace, name)) = kept.claim.as_ref().map(|old| old.key()) else { return Ok(()) };
    if kept.is_written_off() || !is_let_go(model, kept) || !is_beside_lasting_data(model, kept) {
        return Ok(());
    }
    for set in model.snapshot.workloads.iter().filter(|set| set.object.key().0 == namespace) {
        if replica_with(set, name).is_some_and(|ordinal| set.ordinals.contains(&ordinal)) {
            is_provided_for(model, set, name)?;
        }
    }
    Ok(())
}

/// A claim that exists is provided for elsewhere.
fn is_provided_for<'a>(model: &Model<'a>, set: &'a Workload, name: &str) -> Result<(), Hold<'a>> {
    let key = (set.object.key().0, name);
    if model.links.claim(key.0, name).is_some() || !promised_to_name(model, key).is_empty() {
        return Ok(());
    }
    Err(Hold::Upcoming(&set.object, name.into()))
}

/// The number of the replica that has a claim of this name.
fn replica_with(set: &Workload, claim: &str) -> Option<usize> {
    if let Some(pod) = set.pod_with_claim(claim) {
        return split_ordinal(pod).map(|(_, ordinal)| ordinal);
    }
    if &*set.object.kind.name != "StatefulSet" {
        return None;
    }
    set.split_ephemeral(claim).map(|(ordinal, _)| ordinal)
}

/// A template that names no class gets the default one, which the set's `first` claim shows.
fn class_of<'a>(model: &Model<'a>, set: &Workload, first: &str, demand: &'a Demand) -> Option<&'a str> {
    let key = (set.object.key().0, first);
    let of_first = || model.snapshot.claims.iter().find(|claim| claim.object.key() == key)?.demand.class.as_deref();
    demand.class.as_deref().or_else(of_first)
}
