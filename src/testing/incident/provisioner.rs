//! Stands in for local-static-provisioner on each Ready Node, and records the harm that comes to data.

use serde_json::Value;
use tokio::time::Instant;

use super::objects::{is_ready, local_volume, name_of, node_of};
use crate::testing::{NODES, VOLUMES, key, server::Store};

#[derive(Default)]
pub struct Provisioner {
    disks: Vec<Disk>,
    pub harm: Vec<String>,
}

struct Disk {
    machine: &'static str,
    name: String,
    /// The uid of the claim whose data is on it.
    owner: Option<Value>,
}

impl Provisioner {
    pub fn add_disk(&mut self, machine: &'static str, name: &str) {
        self.disks.push(Disk { machine, name: name.into(), owner: None });
    }

    pub fn add_data(&mut self, machine: &'static str, name: &str, claim: Value) {
        self.disks.push(Disk { machine, name: name.into(), owner: Some(claim) });
    }

    /// Erases each disk whose volume is released under `Delete`, and publishes each that has no volume on its Node.
    pub fn act(&mut self, store: &mut Store) {
        for node in store.all(NODES).iter().filter(|node| is_ready(node)) {
            for disk in self.disks.iter_mut().filter(|disk| node["status"]["nodeInfo"]["machineID"] == disk.machine) {
                let mut volumes = store.all(VOLUMES);
                volumes.retain(|volume| node_of(volume) == Some(name_of(node)));
                volumes.retain(|volume| volume["spec"]["local"]["path"] == format!("/mnt/{}", disk.name));
                let published = key(VOLUMES, &format!("{}-{}", name_of(node), disk.name));
                if volumes.is_empty() && store.get(&published).is_none() {
                    store.put(published, local_volume(node, &disk.name), Instant::now());
                }
                for volume in volumes {
                    let phase = &volume["status"]["phase"];
                    let is_anothers = disk.owner.as_ref().is_some_and(|uid| *uid != volume["spec"]["claimRef"]["uid"]);
                    if phase == "Released" && volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete" {
                        self.harm.extend(disk.owner.take().map(|_| format!("{} is erased", disk.name)));
                        store.remove(key(VOLUMES, name_of(&volume)), Instant::now());
                    } else if phase == "Bound" && is_anothers {
                        self.harm.extend(disk.owner.take().map(|_| format!("{} is given to another claim", disk.name)));
                    }
                }
            }
        }
    }
}
