//! Puts a choice into words and a command.
//!
//! A command may be pasted late, twice, or into another shell. So each names its cluster, and none can destroy anything
//! by itself: it checks again and asks, or has a precondition that only the object on the page meets.

use serde_json::json;

use super::wording::some_of;
use crate::{
    commands::taint::lift_taint,
    connect::Kubectl,
    diagnosis::{
        Choice,
        objects::{Reference, SELECTED_NODE},
    },
    orphan::{Fit, Fits, could_name_a_node},
    shell::quoted,
};

pub struct Advice {
    /// The fact that makes this the right choice.
    pub when: String,
    /// What to do, unless the command says it all.
    pub action: Option<String>,
    pub command: Option<String>,
}

pub struct Adviser<'a> {
    pub kubectl: &'a Kubectl,
    pub fits: &'a Fits,
}

pub fn heading_of(choice: &Choice<'_>) -> &'static str {
    match choice {
        Choice::Resume(_) => "A run of recover has deleted something, and was cut off before it made that again:",
        Choice::RenamedTo(_)
        | Choice::RestartKubelet
        | Choice::PoweredOff
        | Choice::MovedElsewhere
        | Choice::DisksLost => "Find out what has happened to the machine: no answer does not mean off. Then:",
        Choice::LiftTaint | Choice::RestoreLabels | Choice::MountDisk | Choice::DiskEmpty(_) => {
            "The machine is up. Look at it, and then:"
        }
        _ => "What else can be done:",
    }
}

impl Adviser<'_> {
    /// `is_among_others` is whether the page has other nodes than `nodes`, so that the words must name these.
    pub fn advice(&self, choice: &Choice<'_>, nodes: &[&str], is_among_others: bool) -> Advice {
        let (when, action) = explain(choice);
        let command = self.command(choice, nodes);
        let when = if is_among_others && command.is_none() { format!("{when} ({})", some_of(nodes)) } else { when };
        Advice { when, action: action.map(Into::into), command }
    }

    fn command(&self, choice: &Choice<'_>, nodes: &[&str]) -> Option<String> {
        let is_one = nodes.len() == 1;
        // Text that is no name could pass for a flag.
        let names = Vec::from_iter(nodes.iter().copied().filter(|node| could_name_a_node(node))).join(" ");
        let nodes = Some(names).filter(|names| !names.is_empty());
        let words = match choice {
            Choice::Resume(Some(new)) | Choice::RenamedTo(new) if could_name_a_node(new) => {
                format!("nrt-gc recover {} --moved-to {new}", nodes?)
            }
            Choice::PoweredOff => format!("nrt-gc recover {} --powered-off", nodes?),
            // No Node can have a name in capitals, so this changes nothing until it is filled in.
            Choice::MovedElsewhere if is_one => format!("nrt-gc recover {} --moved-to NEW", nodes?),
            Choice::MovedElsewhere => "nrt-gc recover NODE --moved-to NEW".into(),
            Choice::Resume(None) | Choice::DisksLost => format!("nrt-gc recover {} --disks-lost", nodes?),
            Choice::DiskEmpty(claims) => {
                let flag =
                    |claim: &&Reference| format!(" --claim {}", quoted(&format!("{}/{}", claim.key().0, claim.name)));
                format!("nrt-gc recover {} --disks-lost{}", nodes?, String::from_iter(claims.iter().map(flag)))
            }
            Choice::LiftTaint => return Some(lift_taint(&nodes?, self.kubectl)),
            Choice::Reschedule(claim) => {
                format!("annotate {} {SELECTED_NODE}- --resource-version={}", target(claim), quoted(&claim.version))
            }
            Choice::Prune => format!("nrt-gc prune {} --kinds known", nodes?),
            Choice::PruneByRule(rule) => {
                let is_held = self.fits.get(rule) == Some(&Fit::MatchesNoNode);
                let trust = if is_held { format!(" --trust-rule {rule}") } else { String::new() };
                format!("nrt-gc prune {} --rule {}{trust}", nodes?, rule.spelling())
            }
            Choice::RemoveFinalizers(object) => {
                // The uid cannot change, so the server refuses this for any other object of the same name.
                let patch = json!({ "metadata": { "finalizers": null, "uid": object.uid } }).to_string();
                format!("patch {} --type=merge -p {}", target(object), quoted(&patch))
            }
            _ => return None,
        };
        Some(self.kubectl.command(&words))
    }
}

fn explain(choice: &Choice<'_>) -> (String, Option<&'static str>) {
    let (when, action) = match choice {
        Choice::Resume(_) => ("Finish it", None),
        Choice::RenamedTo(node) => return (format!("It is now {node}"), None),
        Choice::RestartKubelet => ("It is up", Some("Restart its kubelet.")),
        Choice::PoweredOff => ("It is off for now", None),
        Choice::MovedElsewhere => ("Its disks are elsewhere", None),
        Choice::DisksLost => ("Its disks are gone", None),
        Choice::LiftTaint => ("It is fit for Pods", None),
        Choice::RestoreLabels => {
            ("It lacks a label", Some("Restart the driver or agent that sets it, or set it as before."))
        }
        Choice::MountDisk => ("The disk is there", Some("Mount it, or start its driver. The kubelet tries again.")),
        Choice::DiskEmpty(_) => ("The data is gone", None),
        Choice::ChangeTemplate => {
            ("A Pod is pinned", Some("To run it elsewhere, change what pins it, in the workload that makes it."))
        }
        Choice::Reschedule(_) => ("Let a claim that has no data yet go to another node", None),
        Choice::AwaitFinalizers => ("A finalizer waits", Some("Its controller's log should say why.")),
        Choice::Prune => ("Delete the orphans", None),
        Choice::PruneByRule(_) => ("Delete what needs review, if you accept its risk", None),
        Choice::RemoveFinalizers(_) => {
            ("Skip finalizers whose controller is gone, which can leave a disk or an address behind", None)
        }
        Choice::SeeEveryNode => ("The Node is hidden", Some("Use a login that can see every Node.")),
    };
    (when.into(), action)
}

/// Names `object` as kubectl takes it.
fn target(object: &Reference) -> String {
    let name = quoted(&format!("{}/{}", object.kind.resource, object.name)).into_owned();
    match &object.namespace {
        Some(namespace) => format!("{name} -n {}", quoted(namespace)),
        None => name,
    }
}

pub fn inspect_command(node: &str, more: &str, kubectl: &Kubectl) -> Option<String> {
    could_name_a_node(node).then(|| kubectl.command(&format!("nrt-gc inspect {node}{more}")))
}
