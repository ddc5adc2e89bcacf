//! Puts a remedy into words and commands. A command works as printed, and the words before it say what it costs.

use std::collections::HashSet;

use serde_json::json;

use crate::{
    connect::Flags,
    inspect::{Data, Reference, Remedy, SELECTED_NODE, State},
    orphan::{Entry, Fit, Fits, Origin, Rule, could_name_a_node},
    shell::quoted,
};

/// Writes the commands for one cluster.
pub struct Adviser<'a> {
    flags: &'a Flags,
    fits: &'a Fits,
    /// What an earlier command deletes. A second delete could hit a claim that has been made again and is in use.
    deleted: HashSet<Reference>,
    given: HashSet<String>,
}

impl<'a> Adviser<'a> {
    pub fn new(flags: &'a Flags, fits: &'a Fits) -> Self {
        Adviser { flags, fits, deleted: HashSet::new(), given: HashSet::new() }
    }

    /// Returns `None` if the remedy has no command, or if an earlier command does the same.
    pub fn command(&mut self, remedy: &Remedy, node: &str) -> Option<String> {
        // Text that is no name could pass for a flag.
        let node = could_name_a_node(node).then(|| quoted(node));
        let words = match remedy {
            Remedy::ChangeSelector | Remedy::LookForData => return None,
            // By name, this could hit a replacement that has started on another node since.
            Remedy::ForceDeletePods => {
                format!("delete pods -A --field-selector spec.nodeName={} --force --wait=false", node?)
            }
            Remedy::ChooseAnotherNode(claim) => format!("annotate {} {SELECTED_NODE}-", target(&[claim])),
            Remedy::DeleteClaims { claims, pod: Some(pod), is_of_stateful_set: false, .. } => {
                self.delete(claims.iter().chain([pod]))?
            }
            // kubectl can wait for ever on a claim that a StatefulSet has made again, which a retry would delete.
            Remedy::DeleteClaims { claims, pod, .. } => self.delete(claims.iter().chain(pod))? + " --wait=false",
            Remedy::DeleteSpareVolume { volume, .. } | Remedy::DeleteVolume { volume, .. } => {
                self.delete([volume])? + " --ignore-not-found --wait=false"
            }
            Remedy::DeleteCapacity(capacity) => self.delete([capacity])? + " --ignore-not-found",
            Remedy::Detach => {
                let rule = Rule::built_in(Entry::called("volumeattachment").ok()??, Origin::Named);
                format!("nrt-gc prune {} {}", node?, self.rule_flags(&rule))
            }
            Remedy::PruneByRule(rule) => format!("nrt-gc prune {} {}", node?, self.rule_flags(rule)),
            Remedy::Prune => format!("nrt-gc prune {} --kinds known", node?),
            Remedy::RemoveFinalizers { object, kept } => {
                // The uid cannot change, so the server refuses this for a later object of the same name.
                let patch =
                    json!({ "metadata": { "finalizers": (!kept.is_empty()).then_some(kept), "uid": object.uid } })
                        .to_string();
                format!("patch {} --type=merge -p {}", target(&[object]), quoted(&patch))
            }
        };
        self.given.insert(words.clone()).then(|| format!("kubectl {words}{}", self.flags.for_pasting()))
    }

    fn delete<'b>(&mut self, objects: impl IntoIterator<Item = &'b Reference>) -> Option<String> {
        let is_new = |object: &&Reference| object.deleted.is_none() && self.deleted.insert((*object).clone());
        let objects = Vec::from_iter(objects.into_iter().filter(is_new));
        (!objects.is_empty()).then(|| format!("delete {}", target(&objects)))
    }

    fn rule_flags(&self, rule: &Rule) -> String {
        let is_held = self.fits.get(rule) == Some(&Fit::MatchesNoNode);
        format!("--rule {}{}", rule.spelling(), if is_held { format!(" --trust-rule {rule}") } else { String::new() })
    }
}

/// Names `objects`, which share a namespace, as kubectl takes them.
fn target(objects: &[&Reference]) -> String {
    let names = objects.iter().map(|object| quoted(&format!("{}/{}", object.resource, object.name)).into_owned());
    let namespace = objects.first().and_then(|object| object.namespace.as_ref());
    Vec::from_iter(names.chain(namespace.map(|namespace| format!("-n {}", quoted(namespace))))).join(" ")
}

pub fn inspect_command(node: &str, more: &str, flags: &Flags) -> Option<String> {
    could_name_a_node(node).then(|| format!("kubectl nrt-gc inspect {}{more}{}", quoted(node), flags.for_pasting()))
}

pub fn has_command(remedy: &Remedy) -> bool {
    !matches!(remedy, Remedy::ChangeSelector | Remedy::LookForData)
}

/// When a remedy is right, and what it costs. `is_everywhere` is whether the running Pods were read.
pub fn explain(remedy: &Remedy, is_everywhere: bool) -> String {
    let check = match is_everywhere {
        true => "",
        false => "First inspect with --everywhere, which finds out whether a running Pod still uses the data. ",
    };
    let only_if = |data: &Data| match data {
        Data::WithDriver(driver) => format!("Only if it is gone for good, and {driver} has no copy elsewhere,"),
        Data::OnTheNode | Data::Elsewhere => "Only if its disk is gone for good,".into(),
    };
    match remedy {
        Remedy::ForceDeletePods => {
            "Kubernetes normally removes the Pods of a deleted Node within a minute. If they stay, first make \
            sure that the machine is off, or their replacements would run beside them. Save any Pod that has no \
            controller, since nothing makes it again. Then:"
                .into()
        }
        Remedy::ChooseAnotherNode(_) => {
            "A claim that has no volume yet has no data to lose. To let the scheduler choose another node for it:"
                .into()
        }
        Remedy::Detach => "First make sure that the machine is off: if it still writes to the volume, a detach can \
            corrupt the data. Then, to detach this node's volumes after a prompt:"
            .into(),
        Remedy::ChangeSelector => "A Pod's selector cannot be changed. Bring the node back, or change the selector in \
            what made the Pod and then delete the Pod. A DaemonSet removes its own."
            .into(),
        Remedy::DeleteSpareVolume { data, .. } => format!(
            "{check}A new claim could be given one of the machine's unclaimed volumes. {} delete those:",
            only_if(data)
        ),
        Remedy::DeleteClaims { data, pod: Some(_), is_of_stateful_set, .. } => format!(
            "{check}If the machine comes back under this name, the Pod starts. {} give the data up and start with an \
             empty volume. {}:",
            only_if(data),
            match is_of_stateful_set {
                true => "The StatefulSet makes the Pod again, and the claims that it has templates for",
                false =>
                    "Save the claims as YAML first, and the Pod if it has no controller: you must create them again. \
                     This waits until they are gone",
            }
        ),
        Remedy::DeleteClaims { data, .. } | Remedy::DeleteVolume { data, .. } => format!(
            "{check}If the machine comes back under this name, its volumes work again. {} give their data up:",
            only_if(data)
        ),
        Remedy::LookForData => "Where the data may be alive, do not delete the volume or its claim. Find out which \
            machine can reach the data, and give its Node the labels that the volume's spec.nodeAffinity asks for."
            .into(),
        Remedy::DeleteCapacity(_) => {
            "A CSIStorageCapacity holds no data, and its driver makes it again if needed:".into()
        }
        Remedy::PruneByRule(_) => "If you accept the risk that is named above, delete them after a prompt:".into(),
        Remedy::Prune => "These are safe to delete, after a prompt:".into(),
        Remedy::RemoveFinalizers { .. } => {
            "A finalizer waits for a controller to clean up. Look at that controller first. \
            Removing the finalizers skips its work, which can leave a disk, an address or a machine behind:"
                .into()
        }
    }
}

/// What to do about a Node that exists. It gets no command, since its machine may be running.
pub fn explain_state(state: State) -> Option<&'static str> {
    match state {
        State::NotReady => Some(
            "Check the machine and its kubelet. While the Node exists, its volumes and Pods wait for it. If the \
             machine is off for good, delete the Node and inspect it again for the remedies.",
        ),
        State::Terminating => {
            Some("The controllers that own those finalizers have not finished. Their logs should say why.")
        }
        State::Rebuilt => Some(
            "An earlier machine of this name may have left what is older than the Node. Check with the driver or agent \
             that owns it whether it describes the present machine.",
        ),
        State::Missing | State::Ready => None,
    }
}
