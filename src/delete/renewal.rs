//! Judges orphans again when time has passed since their scan, as at a prompt or in a long run.

use std::collections::HashMap;

use crate::{
    api::nodes_in_doubt,
    orphan::{Guards, Object, Orphan, Outcome},
    scan::Scan,
    transport::ApiError,
};

/// Returns, for each of `orphans` in order, a new permission or the outcome that keeps the object.
pub async fn renew(scan: &Scan, orphans: &[Orphan]) -> Result<Vec<Result<Orphan, Outcome>>, ApiError> {
    let evidence = &scan.renewed_evidence().await?;
    let guards = Guards { evidence, ..scan.guards() };
    if let Some(guard) = guards.holding().first() {
        return Err(nodes_in_doubt(&scan.cluster, &guard.to_string()));
    }
    let permitted = guards.permit();
    let permitted: HashMap<_, _> = permitted.iter().map(|orphan| (key(orphan.object()), orphan)).collect();
    let findings: HashMap<_, _> = evidence.findings().iter().map(|finding| (key(finding.object()), finding)).collect();
    let renewed = |old: &Orphan| match (permitted.get(&key(old.object())), findings.get(&key(old.object()))) {
        (Some(&new), _) => Ok(new.clone()),
        (None, Some(finding)) => Err(Outcome::NodeReturned { sign: finding.reason().into() }),
        (None, None) => Err(Outcome::node_returned(old.node())),
    };
    Ok(orphans.iter().map(renewed).collect())
}

/// Calico serves one object, with one uid, in two API groups.
fn key(object: &Object) -> (&str, &str) {
    (&object.kind.rule.group, &object.uid)
}
