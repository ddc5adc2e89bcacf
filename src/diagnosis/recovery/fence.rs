//! Plans the fence of a node that is not Ready.

use super::{
    hold::{Hold, none_is_kept},
    jobs::Fence,
    verdict::Named,
};
use crate::diagnosis::{
    model::Model,
    objects::{Claim, Pod, Volume},
};

/// Returns `None` if the node is fenced already.
pub(super) fn fence<'a>(model: &Model<'a>, named: &Named<'a>) -> Result<Option<Fence<'a>>, Hold<'a>> {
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
    let (claims, volumes) = owned_by(model, &pods)?;
    Ok(Some(Fence { verdict: named.verdict.clone(), node: named.node, pods, attachments, claims, volumes }))
}

/// The claims that Kubernetes deletes with `pods`, and those of their volumes that it would then erase.
pub(super) fn owned_by<'a>(model: &Model<'a>, pods: &[&'a Pod]) -> Result<(Vec<&'a Claim>, Vec<&'a Volume>), Hold<'a>> {
    let mut claims = Vec::new();
    for pod in pods {
        claims.extend(model.links.claims_of(pod).filter(|claim| claim.owners.contains(&pod.object.uid)));
    }
    let mut volumes = Vec::from_iter(claims.iter().filter_map(|claim| model.links.volume_of(claim)));
    none_is_kept(pods.iter().map(|pod| &pod.object))?;
    none_is_kept(claims.iter().map(|claim| &claim.object))?;
    none_is_kept(volumes.iter().map(|volume| &volume.object))?;
    volumes.retain(|volume| !volume.is_retained());
    Ok((claims, volumes))
}
