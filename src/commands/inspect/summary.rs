//! What `inspect` says on stderr: what it could not read or answer, and what to run next.

use std::collections::BTreeSet;

use super::{
    inspection::Findings,
    words::{self, inspect_command},
};
use crate::{
    commands::{fleet::Visit, setup},
    diagnosis::{Status, Unanswered},
    orphan::Guard,
    output::count,
    snapshot::Reading,
    transport::ApiError,
};

/// Up to this many forbidden kinds get the server's own message each.
const MOST_REFUSALS_IN_FULL: usize = 5;

pub fn note_failures(reading: &Reading) {
    let (refused, others): (Vec<_>, Vec<_>) = reading.failures.iter().partition(|error| error.is_lack_of_permission());
    let kinds = BTreeSet::from_iter(refused.iter().copied().map(ApiError::resource));
    if kinds.len() > MOST_REFUSALS_IN_FULL {
        log::error!(
            "cannot list {}; this needs the \"list\" permission on each that is named below",
            count(kinds.len(), "kind")
        );
    } else {
        setup::note_failures(refused.into_iter());
    }
    setup::note_failures(others.into_iter());
    // A kind that is merely forbidden is named among those that were not searched.
    let lesser = reading.lesser_failures.iter().filter(|error| !error.is_lack_of_permission());
    for error in BTreeSet::from_iter(lesser.map(ToString::to_string)) {
        log::warn!("{error}");
    }
}

/// `has_pages` is whether stdout has had the pages, which say some of this themselves.
pub fn sum_up(visit: &Visit<Findings<'_>>, has_pages: bool) {
    let Findings { inspection, report } = &visit.found;
    if inspection.reading.snapshot.nodes.is_empty() {
        log::warn!("{}", Guard::NoNodes);
    }
    if inspection.selects_nothing {
        log::error!("--node-selector matches no Node; check its labels");
    }
    for unanswered in &report.unanswered {
        match unanswered {
            Unanswered::AmbiguousName { name, nodes } => {
                log::error!("{name} fits several nodes; name one of {}", nodes.join(", "));
            }
            Unanswered::NoSuchObject(target) => {
                let kind: &str = target.kind.into();
                log::error!(
                    "found no {kind} {} in the namespace {}; check the name, and -n",
                    target.name,
                    target.namespace
                );
            }
            Unanswered::UnknownName { name, suggestions } => {
                let similar = if suggestions.is_empty() { "" } else { ". Similar names: " };
                let suggestions = suggestions.join(", ");
                log::info!(
                    "Nothing that was searched refers to {name}, and no Node has this name{similar}{suggestions}"
                );
                log::info!("For a Pod or a claim, write pod/NAME or pvc/NAME");
                let command = inspect_command(name, " --everywhere", &visit.kubectl);
                if let Some(command) = command.filter(|_| !inspection.is_everywhere) {
                    log::info!("To search every kind for it: {command}");
                }
            }
            Unanswered::NotHeldUp(object, pods) if !has_pages => {
                log::info!("{}", words::not_held_up(object, pods).join(". "))
            }
            Unanswered::NotHeldUp(..) => {}
        }
    }
    if inspection.question.is_overview {
        sum_up_overview(visit);
    }
    if !has_pages || report.nodes.is_empty() {
        log::info!("{}", inspection.not_searched());
    }
}

fn sum_up_overview(visit: &Visit<Findings<'_>>) {
    let Findings { inspection, report } = &visit.found;
    let caveat = if inspection.reading.failures.is_empty() { "" } else { "The search is incomplete. " };
    let Some(worst) = report.nodes.first() else {
        let nodes = count(inspection.reading.snapshot.nodes.len(), "Node");
        return log::info!("{caveat}Found no node in trouble, and {nodes}");
    };
    let blocked = report.nodes.iter().flat_map(|node| &node.items).filter(|item| item.status == Status::Blocked);
    let namespaces = BTreeSet::from_iter(blocked.filter_map(|item| item.object.namespace.as_deref()));
    if !namespaces.is_empty() {
        log::info!("Namespaces with Pods that cannot run (BLOCKED): {}", Vec::from_iter(namespaces).join(", "));
    }
    let nodes = count(report.nodes.len(), "node");
    log::info!("{caveat}Found {nodes} in trouble. For the causes and what to do, name one or more:");
    if let Some(command) = inspect_command(worst.name, "", &visit.kubectl) {
        log::info!("  {command}");
    }
}
