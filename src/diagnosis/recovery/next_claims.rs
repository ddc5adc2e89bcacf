//! The claim that takes the place of one that goes, and whether it could be given a dead machine's disk.

use super::verdict::{Fact, Request};
use crate::diagnosis::{
    model::{Model, is_on_machines},
    objects::{Claim, Demand, Node, Volume},
};

pub(super) struct NextClaim<'a> {
    /// The claim whose place and name it takes.
    pub claim: &'a Claim,
    pub old_volume: Option<&'a Volume>,
    pub demand: &'a Demand,
    class: &'a str,
}

impl<'a> NextClaim<'a> {
    /// Returns `None` if it may wait for a volume. Only local-static-provisioner publishes a disk that has data, but
    /// a user can name a volume of any class.
    pub fn needing_a_promise(model: &Model<'a>, request: &Request, claim: &'a Claim) -> Option<Self> {
        let demand = demand_after(model, claim);
        let old_volume = model.links.volume_of(claim);
        let class = demand.class.as_deref().or(claim.demand.class.as_deref());
        let class = class.or(old_volume.and_then(|volume| volume.class.as_deref()))?;
        let is_published = |volume: &'a Volume| volume.publisher.is_some() && volume.class.as_deref() == Some(class);
        // A class that serves only ephemeral claims has no data to lose.
        let lasts = |volume: &'a Volume| {
            volume.may_have_data() && !model.links.claim_of(volume).is_some_and(Claim::is_ephemeral)
        };
        let mut published = model.snapshot.volumes.iter().filter(|volume| is_published(volume));
        let is_at_risk = published.any(|volume| !claim.is_ephemeral() || lasts(volume));
        let mut offered = request.new_volumes.iter().filter_map(|name| model.links.volume(name));
        let has_an_offer = offered.any(|volume| volume.class.as_deref() == Some(class));
        (has_an_offer || (is_at_risk && !is_all_cloud(model))).then_some(NextClaim { claim, old_volume, demand, class })
    }

    pub fn fits(&self, volume: &Volume) -> bool {
        volume.class.as_deref() == Some(self.class) && volume.meets(self.demand)
    }
}

/// A cloud instance does not join again under a new name, so such a cluster has no twins.
pub(super) fn is_all_cloud(model: &Model<'_>) -> bool {
    model.nodes.all.iter().all(Node::is_cloud_instance)
}

/// `claim` and the other claims of its Pods. A StatefulSet may not have made the Pod yet.
pub(super) fn claims_beside<'a>(model: &Model<'a>, claim: &'a Claim) -> Vec<&'a Claim> {
    let mut claims = vec![claim];
    for pod in model.links.pods_using(claim) {
        claims.extend(model.links.claims_of(pod));
    }
    let namespace = &claim.object.namespace;
    for set in model.snapshot.workloads.iter().filter(|set| set.object.namespace == *namespace) {
        let Some(pod) = set.pod_with_claim(&claim.object.name) else { continue };
        let neighbours = model.snapshot.claims.iter().filter(|other| other.object.namespace == *namespace);
        claims.extend(neighbours.filter(|other| set.pod_with_claim(&other.object.name) == Some(pod)));
    }
    claims.sort_by_key(|claim| claim.object.key());
    claims.dedup_by_key(|claim| claim.object.key());
    claims
}

/// The volume that is waiting for the claim after `claim`.
pub(super) fn promised_to<'a>(model: &Model<'a>, claim: &'a Claim) -> Option<&'a Volume> {
    promised_to_name(model, claim.object.key()).into_iter().find(|volume| volume.is_promised_to(claim))
}

/// The volumes that are waiting for the next claim of this name, and that meet as much as is known of its demand.
pub(super) fn promised_to_name<'a>(model: &Model<'a>, key: (&str, &str)) -> Vec<&'a Volume> {
    let of_last_claim = || model.links.claim(key.0, key.1).map(|claim| &claim.demand);
    let demand = next_demand(model, key).or_else(of_last_claim);
    let mut volumes = Vec::from_iter(&model.snapshot.volumes);
    volumes.retain(|volume| {
        let is_waiting = volume.claim.as_ref().is_some_and(|own| own.key() == key && own.uid.is_none());
        is_waiting && volume.object.deleted.is_none() && demand.is_none_or(|demand| volume.meets(demand))
    });
    volumes
}

/// The volume of `claim`, if a Ready Node can reach that.
pub(super) fn home_of<'a>(model: &Model<'a>, claim: &Claim) -> Option<&'a Volume> {
    model.links.volume_of(claim).filter(|volume| !model.cut_off.contains_key(&*volume.object.name))
}

/// The Node that this run moves the volume of `claim` to, if that is on a dead node or on the one that it moves from.
pub(super) fn destination_of<'a>(model: &Model<'a>, request: &'a Request, claim: &Claim) -> Option<&'a str> {
    let Fact::MovedTo(to) = &request.fact else { return None };
    let volume = model.links.volume_of(claim).filter(|volume| is_on_machines(volume))?;
    let is_named = |node: &Node| request.names_node(node.name());
    (home_of(model, claim).is_none() || model.reaching(volume).any(is_named)).then_some(to)
}

/// A StatefulSet makes a claim from its template, which may have changed since it made the last.
fn demand_after<'a>(model: &Model<'a>, claim: &'a Claim) -> &'a Demand {
    next_demand(model, claim.object.key()).unwrap_or(&claim.demand)
}

/// The template of a StatefulSet's lasting claim.
pub(super) fn template_of<'a>(model: &Model<'a>, claim: &Claim) -> Option<&'a Demand> {
    let mut sets = model.snapshot.workloads.iter().filter(|set| set.object.namespace == claim.object.namespace);
    sets.find_map(|set| set.template_of(&claim.object.name))
}

/// What a StatefulSet's next claim of this name will ask for, whether it is lasting or ephemeral.
fn next_demand<'a>(model: &Model<'a>, (namespace, name): (&str, &str)) -> Option<&'a Demand> {
    let mut sets = model.snapshot.workloads.iter().filter(|set| set.object.key().0 == namespace);
    sets.find_map(|set| set.template_of(name).or_else(|| set.ephemeral_template_of(name)))
}
