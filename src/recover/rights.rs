//! Asks the server whether the user may take every step, so that a run does not stop halfway for want of a right.

use std::collections::BTreeSet;

use super::edit::collection_of;
use crate::{
    api::{AT_ONCE, AccessReview, CLAIMS, Cluster, Collection, NODES, PODS, VOLUMES},
    diagnosis::{
        objects::{Reference, Sequel},
        recovery::{Action, Job, Maker},
    },
    task::join_some,
    transport::{ApiError, Verb},
};

pub type Right<'a> = (Collection<'a>, Verb);

/// Returns each missing right in words.
pub async fn missing_rights(cluster: &Cluster, jobs: &[Job<'_>]) -> Result<Vec<String>, ApiError> {
    let steps = Vec::from_iter(jobs.iter().flat_map(Job::steps));
    let mut rights = BTreeSet::from([(NODES, Verb::Get)]);
    for step in &steps {
        let verbs: &[Verb] = match step.action {
            Action::Retain | Action::Reserve | Action::Taint => &[Verb::Patch],
            Action::Delete => &[Verb::Delete],
            Action::Move => &[Verb::Create, Verb::Delete, Verb::Patch],
            Action::Recreate => &[Verb::Create],
        };
        rights.extend(verbs.iter().map(|verb| (collection_of(&step.object), *verb)));
    }
    for job in jobs {
        rights.extend(job.touched().into_iter().map(|object| (collection_of(object), Verb::Get)));
        rights.extend(for_unlisted_writes(job));
    }

    let answers = join_some(AT_ONCE, rights.iter().map(|right| is_allowed(cluster, *right))).await;
    let mut missing = Vec::new();
    for ((resource, verb), answer) in rights.into_iter().zip(answers) {
        if !answer? {
            let place = resource.namespace.map(|namespace| format!(" in {namespace}")).unwrap_or_default();
            missing.push(format!("{verb} {resource}{place}"));
        }
    }
    Ok(missing)
}

/// The rights for memos, and for the writes that end a job.
fn for_unlisted_writes<'a>(job: &Job<'a>) -> Vec<Right<'a>> {
    let stand_in = [(VOLUMES, Verb::Get), (VOLUMES, Verb::Create), (VOLUMES, Verb::Delete)];
    let restart = |namespace: &'a str| [Verb::Get, Verb::Delete].map(|verb| (PODS.in_namespace(namespace), verb));
    let rename = |claim: &'a Reference| (collection_of(claim), Verb::Patch);
    let mut rights = Vec::new();
    match job {
        Job::Provide(_) | Job::Fence(_) | Job::Spare(_) | Job::Protect(_) => {}
        Job::GiveUp(job) => {
            if job.volume.is_none_or(|volume| volume.object.deleted.is_some()) {
                rights.extend(stand_in);
            }
            if matches!(job.maker, Maker::StatefulSet { .. }) {
                rights.extend(restart(job.claim.object.key().0));
            }
        }
        Job::Move(job) => {
            if let Some(claim) = job.claim.filter(|claim| claim.selected_node.is_some()) {
                rights.push(rename(&claim.object));
            }
        }
        Job::Resume(job) => {
            rights.push((VOLUMES, if job.bearer.is_stand_in() { Verb::Delete } else { Verb::Patch }));
            if let Some(claim) = job.claim {
                rights.push(rename(&claim.object));
            }
            if let (Sequel::Restart { .. }, Some(namespace)) = (&job.memo.sequel, &job.memo.namespace) {
                rights.extend(restart(namespace));
                rights.push((CLAIMS.in_namespace(namespace), Verb::Get));
            }
        }
    }
    rights
}

async fn is_allowed(cluster: &Cluster, (resource, verb): Right<'_>) -> Result<bool, ApiError> {
    let review = &AccessReview::new(verb, resource);
    cluster.transport.retrying(review.call(), |attempt| async move { review.is_allowed(&attempt).await }).await
}
