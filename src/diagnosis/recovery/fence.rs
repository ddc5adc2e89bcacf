//! Plans the fence of a node that is not Ready.

use super::{
    hold::{Hold, none_is_kept},
    jobs::Fence,
    twins::Twins,
    verdict::Named,
};
use crate::diagnosis::{
    model::Model,
    objects::{Claim, Pod, Volume},
};

/// Returns `None` if the node is fenced already.
pub(super) fn fence<'a>(
    model: &Model<'a>,
    twins: &Twins<'_, 'a>,
    named: &Named<'a>,
) -> Result<Option<Fence<'a>>, Hold<'a>> {
    if named.is_ready() || named.node.is_some_and(|node| node.is_fenced()) {
        return Ok(None);
    }
    let mut pods = model.links.pods_on(named.name).to_vec();
    pods.retain(|pod| !pod.object.awaits_only_finalizers());
    let mut attachments = model.links.attachments_to(named.name).to_vec();
    attachments.retain(|attachment| attachment.object.deleted.is_none());
    if named.node.is_none() && pods.is_empty() && attachments.is_empty() {
        return Ok(None);
    }
    none_is_kept(attachments.iter().map(|attachment| &attachment.object))?;
    // A Pod that waits only for its finalizers needs no delete, but the fence can be what those wait for.
    let (claims, volumes) = released_by(model, model.links.pods_on(named.name))?;
    // A Pod that had a claim of its own is replaced by one with a new claim.
    let twins = if claims.is_empty() { Vec::new() } else { twins.exposed()?.to_vec() };
    let verdict = named.verdict.clone();
    Ok(Some(Fence { verdict, node: named.node, pods, attachments, claims, volumes, twins, promises: Vec::new() }))
}

/// The claims that go with `pods`, and the volumes that Kubernetes would then erase, at once or with a failed Job.
pub(super) fn released_by<'a>(
    model: &Model<'a>,
    pods: &[&'a Pod],
) -> Result<(Vec<&'a Claim>, Vec<&'a Volume>), Hold<'a>> {
    let mut claims = Vec::from_iter(pods.iter().flat_map(|pod| model.links.claims_that_go_with(pod)));
    claims.sort_by_key(|claim| claim.object.key());
    claims.dedup_by_key(|claim| claim.object.key());
    for claim in claims.iter().filter(|claim| claim.object.deleted.is_none()) {
        for user in model.links.pods_using(claim) {
            let is_going = pods.iter().any(|pod| pod.object == user.object);
            let is_on_ready_node = user.node.as_deref().is_some_and(|node| model.nodes.is_ready(node));
            if !is_going && is_on_ready_node && !user.is_finished() {
                return Err(Hold::OwnedClaimInUse(&claim.object, user));
            }
        }
    }
    let mut volumes = Vec::from_iter(claims.iter().filter_map(|claim| model.links.volume_of(claim)));
    none_is_kept(pods.iter().map(|pod| &pod.object))?;
    none_is_kept(claims.iter().map(|claim| &claim.object))?;
    for claim in pods.iter().flat_map(|pod| model.links.claims_of_job(pod)) {
        volumes.extend(model.links.volume_of(claim));
    }
    volumes.sort_by_key(|volume| volume.object.key());
    volumes.dedup_by_key(|volume| volume.object.key());
    none_is_kept(volumes.iter().map(|volume| &volume.object))?;
    volumes.retain(|volume| !volume.is_retained());
    Ok((claims, volumes))
}
