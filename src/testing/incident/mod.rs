//! A cluster in memory that has lost a machine, with stand-ins for the controllers that `recover` has to live with.

mod controllers;
pub mod objects;
mod provisioner;

use std::{collections::BTreeMap, fmt, fs, sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::time::{Instant, sleep};
use tokio_util::task::AbortOnDropHandle;

use self::{controllers::Controllers, objects::*};
use super::{
    ATTACHMENTS, CLAIMS, NODES, PODS, Server, VOLUMES, key, secs,
    server::{STATEFUL_SETS, merge},
};
use crate::{
    cli::{self, Command},
    commands::{self, Exit},
    stop::Stop,
    transport::Patience,
};

/// The controllers act this often, so that the plugin meets the states in between.
const TICK: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    NotReady,
    Missing,
}

pub struct Incident {
    pub server: Server,
    controllers: Arc<Mutex<Controllers>>,
    backups: TempDir,
    _running: AbortOnDropHandle<()>,
}

pub struct Account {
    pub exit: Option<Exit>,
    pub items: Vec<Value>,
}

impl Incident {
    /// A cluster with the Ready Nodes `live` and `dead`, and nothing on them.
    pub fn empty() -> Self {
        let server = Server::with(&[], &[]);
        server.put(NODES, "live", node("live", "live", true));
        server.put(NODES, "dead", node("dead", "dead", true));
        let controllers = Arc::new(Mutex::new(Controllers::default()));
        let run = {
            let server = server.clone();
            let controllers = controllers.clone();
            async move {
                loop {
                    sleep(TICK).await;
                    server.change(|store| controllers.lock().act(store));
                }
            }
        };
        let backups = TempDir::new().unwrap();
        Incident { server, controllers, backups, _running: AbortOnDropHandle::new(tokio::spawn(run)) }
    }

    /// `dead` has had a StatefulSet's disk, a Deployment's, a bare Pod's ephemeral one, a free one, and an attachment.
    pub fn usual(loss: Loss) -> Self {
        let incident = Incident::empty();
        incident.add_stateful_set();
        incident.add_deployment();
        incident.server.put(PODS, "bare", running(pod(None, "bare-scratch"), "dead"));
        let owner = json!([{ "kind": "Pod", "name": "bare", "uid": incident.uid(PODS, "bare"), "controller": true }]);
        incident.add_disk("bare-scratch", json!({ "metadata": { "ownerReferences": owner } }));
        incident.controllers.lock().provisioner.add_disk("dead", "free");
        incident.server.put(ATTACHMENTS, "attached", attachment("network", "dead"));
        incident.settle();
        incident.lose(loss);
        incident
    }

    /// The StatefulSet `db`, whose Pod `db-0` has the claim `data-db-0` on `dead`.
    pub fn add_stateful_set(&self) {
        let set = json!({ "spec": { "replicas": 1, "volumeClaimTemplates": [{ "metadata": { "name": "data" } }] } });
        self.server.put(STATEFUL_SETS, "db", set);
        self.add_disk("data-db-0", json!({}));
        self.settle();
    }

    /// A Deployment whose Pod `web` has the claim `uploads` on `dead`.
    pub fn add_deployment(&self) {
        self.add_disk("uploads", json!({ "metadata": { "labels": { "app": "web" } } }));
        self.controllers.lock().has_deployment = true;
        self.settle();
    }

    /// A disk of `dead` with data on it, its volume `dead-NAME` under `Delete`, and the claim `name` with `more` in it.
    pub fn add_disk(&self, name: &str, more: Value) {
        let mut wanted = claim(Some(&format!("dead-{name}")));
        merge(&mut wanted, &more);
        self.server.put(CLAIMS, name, wanted);
        let uid = self.uid(CLAIMS, name);
        let mut volume = local_volume(&self.get(NODES, "dead"), name);
        volume["spec"]["claimRef"] = json!({ "namespace": "default", "name": name, "uid": uid });
        self.server.put(VOLUMES, &format!("dead-{name}"), volume);
        self.controllers.lock().provisioner.add_data("dead", name, uid);
    }

    pub fn lose(&self, loss: Loss) {
        match loss {
            Loss::NotReady => self.patch(NODES, "dead", json!({ "status": node("dead", "dead", false)["status"] })),
            Loss::Missing => self.server.remove(NODES, "dead"),
        }
    }

    /// The dead machine boots, with its disks, under this name. A taint on its Node stays.
    pub fn boot_as(&self, name: &str) {
        let mut booted = self.find(NODES, name).unwrap_or_default();
        merge(&mut booted, &node(name, "dead", true));
        self.server.put(NODES, name, booted);
    }

    /// Lets the controllers finish what they have to do, with no time passing.
    pub fn settle(&self) {
        self.controllers.lock().idle_at = None;
        self.server.change(|store| {
            for _ in 0..100 {
                let before = store.version();
                self.controllers.lock().act(store);
                if store.version() == before {
                    return;
                }
            }
            panic!("the controllers never come to rest");
        });
    }

    /// Brings the machine back if it is away, has strangers claim every free disk, and checks that no data is harmed.
    #[track_caller]
    pub fn assert_disks_are_safe(&self) {
        if !self.server.names(NODES).contains(&"new".into()) {
            self.boot_as("dead");
        }
        self.settle();
        for number in 0..self.server.names(VOLUMES).len() {
            self.server.put(CLAIMS, &format!("stranger-{number}"), claim(None));
        }
        self.settle();
        assert_eq!(self.harm(), [""; 0]);
    }

    pub fn harm(&self) -> Vec<String> {
        self.controllers.lock().provisioner.harm.clone()
    }

    /// Runs `recover` with these arguments, from the command line to the bytes on the wire.
    pub async fn recover(&self, args: &str) -> Account {
        log::info!("$ kubectl nrt-gc recover {args}");
        let backup = self.backups.path().join(format!("{}.json", fs::read_dir(&self.backups).unwrap().count()));
        let words = format!("plugin recover {args} --yes -o json --backup");
        let cli = cli::parse(words.split_whitespace().map(Into::into).chain([backup.into()]).collect()).unwrap();
        let Command::Recover(args) = &cli.command else { unreachable!() };
        let cluster = self.server.cluster(Patience::Retry);
        let mut stdout = Vec::new();
        let exit = Box::pin(commands::recover::run_on(&cluster, args, &Stop::default(), &mut stdout)).await;
        let report: Value = serde_json::from_slice(&stdout).unwrap_or_default();
        let exit = exit.inspect_err(|error| log::error!("{error:#}")).ok();
        Account { exit, items: report["items"].as_array().cloned().unwrap_or_default() }
    }

    /// Every object in every backup so far.
    pub fn saved(&self) -> Vec<Value> {
        let mut saved = Vec::new();
        for file in fs::read_dir(&self.backups).unwrap() {
            let list: Value = serde_json::from_slice(&fs::read(file.unwrap().path()).unwrap()).unwrap();
            saved.extend_from_slice(list["items"].as_array().unwrap());
        }
        saved
    }

    /// How many requests have asked for a change.
    pub fn writes(&self) -> usize {
        let is_write = |verb| ["create", "patch", "delete"].contains(&verb);
        self.server.times_of(|seen| is_write(seen.verb) && !seen.resource.starts_with("selfsubject")).len()
    }

    /// What matters of the cluster once Kubernetes has caught up, without uids and versions.
    pub async fn end_state(&self) -> BTreeMap<String, String> {
        sleep(secs(3)).await;
        self.settle();
        let mut state = BTreeMap::new();
        let fields = [
            (NODES, &["/spec/taints/0/key", "/spec/taints/1/key"][..]),
            (PODS, &["/spec/nodeName", "/status/phase"]),
            (CLAIMS, &["/spec/volumeName", "/status/phase", "/metadata/labels", "/metadata/annotations"]),
            (
                VOLUMES,
                &[
                    "/spec/persistentVolumeReclaimPolicy",
                    "/spec/claimRef/name",
                    "/spec/nodeAffinity",
                    "/status/phase",
                    "/metadata/annotations",
                ],
            ),
            (ATTACHMENTS, &["/spec/nodeName"]),
        ];
        for (resource, pointers) in fields {
            for name in self.server.names(resource) {
                let object = self.get(resource, &name);
                let values =
                    pointers.iter().chain(&["/metadata/deletionTimestamp"]).filter_map(|at| object.pointer(at));
                state.insert(format!("{resource}/{name}"), Vec::from_iter(values.map(Value::to_string)).join(" "));
            }
        }
        state
    }

    pub fn find(&self, resource: &str, name: &str) -> Option<Value> {
        self.server.store().get(&key(resource, name)).map(|object| json!(**object))
    }

    #[track_caller]
    pub fn get(&self, resource: &str, name: &str) -> Value {
        self.find(resource, name).unwrap()
    }

    #[track_caller]
    pub fn uid(&self, resource: &str, name: &str) -> Value {
        self.get(resource, name)["metadata"]["uid"].take()
    }

    pub fn patch(&self, resource: &str, name: &str, patch: Value) {
        patch_on(&self.server, resource, name, &patch);
    }
}

/// Does nothing to an object that is not there.
pub fn patch_on(server: &Server, resource: &str, name: &str, patch: &Value) {
    server.change(|store| {
        if let Some(mut object) = store.get(&key(resource, name)).map(|object| json!(**object)) {
            merge(&mut object, patch);
            store.update(key(resource, name), object, Instant::now());
        }
    });
}

impl fmt::Debug for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.steps().into_iter().zip(&self.items).map(|(step, item)| format!("{step}: {}", item["reason"]));
        f.debug_list().entries(lines).finish()
    }
}

impl Account {
    /// `ACTION KIND/NAME RESULT` for each item.
    pub fn steps(&self) -> Vec<String> {
        let describe = |item: &Value| {
            let [action, kind, name, result] =
                ["action", "kind", "name", "result"].map(|field| item[field].as_str().unwrap_or("-"));
            format!("{action} {kind}/{name} {result}")
        };
        self.items.iter().map(describe).collect()
    }

    #[track_caller]
    pub fn exits(self, exit: Exit) -> Self {
        assert!(
            self.exit == Some(exit),
            "{self:#?}\n{:#?}",
            Vec::from_iter(super::logs::lines().into_iter().map(|(_, line)| line))
        );
        self
    }

    /// Checks that it has failed, and has held something back for a reason with `words` in it.
    #[track_caller]
    pub fn holds_back(self, words: &str) -> Self {
        let is_it = |item: &Value| item["result"] == "HeldBack" && item["reason"].as_str().unwrap().contains(words);
        assert!(self.items.iter().any(is_it), "no {words:?} in {self:#?}");
        self.exits(Exit::Failed)
    }
}
