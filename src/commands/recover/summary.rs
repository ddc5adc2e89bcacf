//! What `recover` says on stderr: what it could not read or find, what it has done, and what is left to others.

use std::path::Path;

use anyhow::{Result, bail};

use super::{
    ledger::Ledger,
    row::{Row, StepResult},
};
use crate::{
    commands::{setup::note_failures, taint::lift_taint},
    connect::Kubectl,
    diagnosis::{
        Sign, Unanswered,
        recovery::{Action, Fact, Plan},
    },
    output::count,
    snapshot::Reading,
};

/// A kind that holds no sign of life, such as one of the catalogue, is of no matter here.
pub fn note_unread(reading: &Reading) {
    if !reading.snapshot.unread.is_empty() {
        note_failures(reading.failures.iter().chain(&reading.lesser_failures));
    }
}

/// A name that nothing refers to is no error, since a node that has been recovered can be one.
pub fn check_names(plan: &Plan<'_>) -> Result<()> {
    if let Some((namespace, name)) =
        plan.unknown_claims.first().filter(|_| plan.held.is_empty() || !plan.jobs.is_empty())
    {
        bail!("nothing was changed, because the namespace {namespace} has no claim {name}; check --claim");
    }
    if let Some(name) = plan.unknown_volumes.first() {
        bail!("nothing was changed, because there is no volume {name}; check --new-volume");
    }
    for unanswered in &plan.unanswered {
        match unanswered {
            Unanswered::AmbiguousName { name, nodes } => {
                bail!("nothing was changed, because {name} fits several nodes; name one of {}", nodes.join(", "));
            }
            Unanswered::UnknownName { name, suggestions } => {
                let similar = if suggestions.is_empty() { "" } else { ". Similar names: " };
                log::info!("No Node is called {name}, and nothing refers to it{similar}{}", suggestions.join(", "));
            }
            Unanswered::NoSuchObject(_) | Unanswered::NotHeldUp(..) => {}
        }
    }
    Ok(())
}

/// A move with nothing to do must not pass for a finished one, since the user then starts the provisioner.
pub fn check_idle_move(plan: &Plan<'_>, fact: &Fact) -> Result<()> {
    let Fact::MovedTo(to) = fact else { return Ok(()) };
    let mut nodes = Vec::new();
    for (_, trace) in &plan.signs {
        if let Sign::Moved(_, node) = trace.sign {
            nodes.push(node.name());
        }
    }
    let is_misspelt =
        |name: &Unanswered<'_>| matches!(name, Unanswered::UnknownName { suggestions, .. } if !suggestions.is_empty());
    if nodes.is_empty() && plan.unanswered.iter().any(is_misspelt) {
        bail!("nothing was moved or reserved; keep the provisioner off {to}, and check the old name with inspect");
    }
    if !nodes.is_empty() && !nodes.contains(&&**to) {
        bail!("nothing was moved or reserved, because the volumes are on another Node; keep the provisioner off {to}");
    }
    Ok(())
}

/// Whoever has moved a disk to the wrong Node is likely to try the same command with the right one.
pub fn note_earlier_move(plan: &Plan<'_>, fact: &Fact, kubectl: &Kubectl) {
    for (_, trace) in &plan.signs {
        if let Sign::Moved(volume, node) = trace.sign {
            let node = node.name();
            log::info!("{} has been moved to {node}", volume.object);
            let is_as_asked = *fact == Fact::MovedTo(node.into());
            if let Some(claim) = volume.claim.as_ref().filter(|_| !is_as_asked) {
                let (namespace, name) = claim.key();
                let mut command = format!("nrt-gc recover {node} --moved-to NEW");
                // Naming the claim would overrule the checks of NEW, so it is left out where that is possible.
                if volume.unconfirmed_origin().is_none() {
                    command.push_str(&format!(" --claim {namespace}/{name}"));
                }
                log::info!(
                    "If that is the wrong Node, cordon it, delete the Pod, and run: {}",
                    kubectl.command(&command)
                );
                log::info!("Copy what the Pod has written on {node} before you uncordon it");
            }
        }
    }
}

pub fn sum_up(ledger: &Ledger, is_a_move: bool, backup: Option<&Path>, kubectl: &Kubectl) {
    let rows = ledger.rows();
    if rows.is_empty() {
        return log::info!("Nothing to do");
    }
    let not_attempted = rows.iter().filter(|row| row.outcome.is_none()).count();
    let counts = ledger.counts().into_iter().chain([("not attempted", not_attempted)]);
    let counts =
        Vec::from_iter(counts.filter(|(_, number)| *number > 0).map(|(what, number)| format!("{number} {what}")));
    log::info!("{}: {}", count(rows.len(), "step"), counts.join(", "));
    if let Some(path) = backup {
        log::info!("The objects are saved, as they were, in {}", path.display());
    }
    if not_attempted > 0 || rows.iter().any(|row| row.outcome == Some(StepResult::Failed)) {
        log::info!("The same command finishes the work, and is safe to run again");
    }

    let done = |action: Action, kind: &str| {
        let is_it = |row: &&Row| row.object.as_ref().is_some_and(|object| object.kind.name == kind);
        let rows = rows.iter().filter(|row| row.action == Some(action) && row.outcome == Some(StepResult::Done));
        Vec::from_iter(rows.filter(is_it).map(|row| &*row.node))
    };
    let tainted = done(Action::Taint, "Node");
    if !tainted.is_empty() {
        log::info!("Kubernetes now removes the Pods and detaches the volumes, which takes up to a minute");
    }
    if !done(Action::Delete, "VolumeAttachment").is_empty() {
        log::info!("Their drivers now detach the volumes");
    }
    if !done(Action::Move, "PersistentVolume").is_empty() {
        log::info!("Kubernetes now binds the claims again, and starts their Pods on the new Node");
    }
    if !done(Action::Delete, "PersistentVolumeClaim").is_empty() {
        log::info!(
            "Each Pod starts once its new claim has a volume. The old volumes stay under Retain, unless they had been \
             deleted"
        );
    }
    let has_kept = [Action::Retain, Action::Reserve].iter().any(|action| !done(*action, "PersistentVolume").is_empty());
    if has_kept && !is_a_move {
        log::info!("No other claim can use a kept disk until you free it. See \"Reusing a disk\" in docs/recover.md");
    }
    if !tainted.is_empty() {
        log::info!("When a machine is back and fit for Pods, take its taint off:");
        log::info!("  {}", lift_taint(&tainted.join(" "), kubectl));
    }
}
