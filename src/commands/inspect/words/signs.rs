//! The signs that a machine is alive. Each is a sentence without its full stop.

use super::wording::Wording;
use crate::diagnosis::{Diagnosis, Machine, Sign, Trace, Witness, objects::Identifier};

impl Wording<'_> {
    pub fn signs(&self, node: &Diagnosis<'_>) -> Vec<String> {
        node.machine.iter().flat_map(Machine::traces).map(|trace| self.trace(trace)).collect()
    }

    pub fn trace(&self, Trace { path, sign }: &Trace<'_>) -> String {
        let mut sentence = String::new();
        for join in path {
            let witness = match join.witness {
                Witness::Hostname => "a hostname".into(),
                Witness::Identifier(id) => format!("the same {}", identifier(id)),
                Witness::Disk(volume) => volume.object.to_string(),
            };
            sentence += &format!("It may also be {}, going by {witness}. ", join.name);
        }
        sentence + &self.sign(*sign)
    }

    pub fn sign(&self, sign: Sign<'_>) -> String {
        match sign {
            Sign::Mounted(volume, pod, node) => {
                format!("{} is in use by {} on the Ready Node {}", volume.object, pod.object, node.name())
            }
            Sign::Attached(volume, node) => format!("{} is attached to the Ready Node {}", volume.object, node.name()),
            Sign::Heartbeat(name) => format!("A kubelet still renews the Lease of {name}"),
            Sign::Mounting(volume, pod, node) => {
                format!("{} is starting with {} on the Ready Node {}", pod.object, volume.object, node.name())
            }
            Sign::SameIdentifier(node, id) => format!("The Ready Node {} has the same {}", node.name(), identifier(id)),
            Sign::Namesake(node, None) => format!("The Ready Node {} has a similar name", node.name()),
            Sign::Namesake(node, Some(key)) => {
                format!("The Ready Node {} has the label {key}={}", node.name(), node.label(key).unwrap_or_default())
            }
            Sign::MadeOn(volume, node) => format!("{} was made on the Ready Node {}", volume.object, node.name()),
            Sign::NowOn(volume, node) => {
                format!("{} was made on it, and now belongs to the Ready Node {}", volume.object, node.name())
            }
            Sign::Moved(volume, node) => {
                format!("{} was moved from it to the Ready Node {}", volume.object, node.name())
            }
            Sign::Replica(volume, vendor) => {
                format!("{} has data on the Ready Node {}, in {}", volume.object, vendor.node, vendor.object)
            }
            Sign::KubeletEvent(event) => {
                let time = event.time.map(|time| format!(" at {}", self.moment(time))).unwrap_or_default();
                format!("Its kubelet wrote the Event {}{time}, after the Node was removed", event.reason)
            }
            Sign::StrayHeartbeat(name) => format!("This may be the hostname of {name}, whose Lease is still renewed"),
            Sign::GuessedKey(volume, key) => {
                format!("Only the label {key} of {} suggests that this is a node, and no Node has that", volume.object)
            }
        }
    }
}

fn identifier(id: &Identifier) -> String {
    match id {
        Identifier::MachineId(_) => "machineID".into(),
        Identifier::SystemUuid(_) => "systemUUID".into(),
        Identifier::ProviderId(_) => "providerID".into(),
        Identifier::Address(address) => format!("address, {address}"),
    }
}
