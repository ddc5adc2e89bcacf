//! The real command, in virtual time, beside stand-ins for Kubernetes' controllers and a provisioner.

mod cut_off;
mod facts;
mod holds;
mod renewals;
mod substitutes;
mod traps;
mod twins;
mod vacancies;
mod witnesses;
mod wrong_moves;

mod prelude {
    pub use serde_json::json;

    pub use crate::{
        commands::Exit::{Done, Failed},
        testing::{
            incident::{Incident, Loss, objects::*, patch_on},
            *,
        },
    };

    pub const FACTS: [&str; 3] = ["dead --powered-off", "dead --moved-to new", "dead --disks-lost"];
    pub const NO_VACANCY: &str = "No free volume would suit";
    pub const LOSSES: [Loss; 2] = [Loss::NotReady, Loss::Missing];

    /// The usual incident. For a move, the machine is back as `new`, and has published its disks again.
    pub fn staged(fact: &str, loss: Loss) -> Incident {
        let incident = Incident::usual(loss);
        if fact.contains("--moved-to") {
            incident.boot_as("new");
        }
        incident.settle();
        incident
    }

    /// Only the StatefulSet's disk is on `dead`.
    pub fn one_disk(loss: Loss) -> Incident {
        let incident = Incident::empty();
        incident.add_stateful_set();
        incident.lose(loss);
        incident
    }

    /// Says in which year the object was created.
    pub fn date(incident: &Incident, resource: &str, name: &str, year: u16) {
        let created = format!("{year}-01-01T00:00:00Z");
        incident.patch(resource, name, json!({ "metadata": { "creationTimestamp": created } }));
    }

    /// Another machine, with an empty disk at the StatefulSet's path.
    pub fn add_spare(incident: &Incident, joined: u16) {
        incident.server.put(NODES, "spare", node("spare", "spare", true));
        date(incident, NODES, "spare", joined);
        incident.server.put(VOLUMES, "spare-disk", local_volume(&incident.get(NODES, "spare"), "data-db-0"));
    }

    /// The deleted Node `second` has a claim on a disk of this name.
    pub fn add_second_dead_node(incident: &Incident, disk: &str) {
        let mut volume = local_volume(&json!({ "metadata": { "name": "second" } }), disk);
        volume["metadata"]["ownerReferences"].take();
        volume["spec"]["claimRef"] = json!({ "namespace": "default", "name": "data-db-1" });
        incident.server.put(VOLUMES, "second-disk", volume);
        let mut bound = claim(None);
        bound["spec"]["volumeName"] = json!("second-disk");
        incident.server.put(CLAIMS, "data-db-1", bound);
    }

    /// `dead` has these disks of local-static-provisioner's class `disks`, each with a claim of the same name.
    pub fn with_static_disks(names: &[&str]) -> Incident {
        let incident = Incident::empty();
        for name in names {
            add_static_disk(&incident, name);
        }
        incident
    }

    pub fn add_static_disk(incident: &Incident, name: &str) {
        let class = json!({ "spec": { "storageClassName": "disks" } });
        incident.add_disk(name, class.clone());
        incident.patch(VOLUMES, &format!("dead-{name}"), class);
    }

    pub fn add_free_disk(incident: &Incident, node_name: &str, disk: &str) {
        let mut volume = local_volume(&incident.get(NODES, node_name), disk);
        volume["spec"]["storageClassName"] = json!("disks");
        incident.server.put(VOLUMES, disk, volume);
    }

    /// `dead` has these disks of one class, and a Pod of a StatefulSet that uses them all.
    pub fn with_a_pod_on(disks: &[&str]) -> Incident {
        let incident = with_static_disks(disks);
        let mut volumes = Vec::new();
        for disk in disks {
            volumes.push(json!({ "name": disk, "persistentVolumeClaim": { "claimName": disk } }));
        }
        let mut user = running(pod(Some(("StatefulSet", "cache")), ""), "dead");
        user["spec"]["volumes"] = json!(volumes);
        incident.server.put(PODS, "cache-0", user);
        incident.lose(Loss::NotReady);
        incident
    }

    pub fn volume_of(incident: &Incident, claim: &str) -> String {
        incident.settle();
        incident.get(CLAIMS, claim)["spec"]["volumeName"].as_str().unwrap().into()
    }

    /// Checks that the run is held back for a reason with `words` in it, and at most reserves twins.
    pub async fn assert_only_reserves(incident: &Incident, args: &str, words: &str) {
        let steps = incident.recover(args).await.holds_back(words).steps();
        assert!(steps.iter().all(|step| step.starts_with("Reserve ") || step.ends_with("HeldBack")), "{steps:?}");
    }

    /// Checks that the run changes nothing, for a reason with `words` in it.
    pub async fn assert_refused(incident: &Incident, args: &str, words: &str) {
        let before = incident.writes();
        incident.recover(args).await.holds_back(words);
        assert_eq!(incident.writes(), before, "{args}");
    }
}
