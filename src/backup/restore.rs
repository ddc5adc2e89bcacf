//! Creates an object from a backup, status included, and never overwrites one.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use anyhow::{Context, Result, anyhow, bail};
use http::StatusCode;
use serde_json::Value;

use super::saved::Saved;
use crate::{
    api::{Cluster, Collection, Resource, get, resources_of},
    delete::DryRun,
    orphan::KEEP_ANNOTATION,
    transport::ApiError,
};

/// A controller may add a finalizer or a label to a new object at once, which is no reason to lose its status.
const STATUS_TRIES: usize = 4;

pub enum Restored {
    /// The object is back, perhaps with a note for the user.
    Yes(Option<&'static str>),
    Would,
    Exists {
        is_kept: bool,
    },
}

pub struct Restorer<'a> {
    cluster: &'a Cluster,
    /// The resources that the cluster serves, by API version.
    served: HashMap<&'a str, Result<Vec<Resource>, ApiError>>,
    dry_run: DryRun,
    keep: bool,
}

impl<'a> Restorer<'a> {
    pub async fn new(cluster: &'a Cluster, objects: &'a [Saved], dry_run: DryRun, keep: bool) -> Self {
        let mut served = HashMap::new();
        for api_version in objects.iter().map(|saved| &*saved.api_version) {
            if !served.contains_key(api_version) {
                served.insert(api_version, resources_of(cluster, api_version).await);
            }
        }
        Restorer { cluster, served, dry_run, keep }
    }

    pub async fn restore(&self, saved: &Saved) -> Result<Restored> {
        let (resource, has_status_apart) = self.resource(saved)?;
        let namespace = saved.namespace.as_deref().filter(|_| resource.namespaced);
        let into = Collection::new(&saved.api_version, &resource.plural, namespace);
        if self.dry_run == DryRun::Client {
            return get(self.cluster, into, &saved.name).await?.map_or(Ok(Restored::Would), existing);
        }

        let mut object: Value = serde_json::from_str(saved.json.get())?;
        if self.keep {
            let annotations = &mut object["metadata"]["annotations"];
            anyhow::ensure!(annotations.is_null() || annotations.is_object(), "its annotations are not a map");
            annotations[KEEP_ANNOTATION] = "true".into();
        }
        let Some(created) = self.create(into, &object).await? else {
            let now = get(self.cluster, into, &saved.name).await?;
            return existing(now.context("it existed a moment ago and is gone now; restore it again")?);
        };
        if self.dry_run == DryRun::Server {
            return Ok(Restored::Would);
        }
        match object.get("status").filter(|status| has_status_apart && created.get("status") != Some(status)) {
            Some(status) => self
                .put_status(into, &saved.name, created, status)
                .await
                .context("it was created, but without its status; delete it, and restore it again"),
            None => Ok(Restored::Yes(None)),
        }
    }

    /// Returns the object's resource, and whether its status is a subresource, which a create leaves out.
    fn resource(&self, saved: &Saved) -> Result<(&Resource, bool)> {
        let not_served =
            || anyhow!("the cluster does not serve {} {}; install its CRD first", saved.api_version, saved.kind);
        let resources = match self.served.get(&*saved.api_version).ok_or_else(not_served)? {
            Err(error) if error.is(StatusCode::NOT_FOUND) => return Err(not_served()),
            resources => resources.as_ref().map_err(Clone::clone)?,
        };
        let resource = resources.iter().find(|resource| resource.kind == saved.kind && !resource.plural.contains('/'));
        let resource = resource.ok_or_else(not_served)?;
        anyhow::ensure!(resource.allows("delete"), "prune could not have deleted this kind");
        anyhow::ensure!(
            !resource.namespaced || saved.namespace.is_some(),
            "it has no namespace, and its kind needs one"
        );
        Ok((resource, resources.iter().any(|other| other.plural == format!("{}/status", resource.plural))))
    }

    /// Returns the new object, or `None` if the name is taken.
    async fn create(&self, into: Collection<'_>, object: &Value) -> Result<Option<Value>> {
        let (call, unanswered) =
            (&into.create(object.to_string().into(), self.dry_run != DryRun::None), &AtomicBool::new(false));
        let created = self.cluster.transport.retrying(call, |attempt| async move {
            attempt.fetch(call).await.inspect_err(|error| _ = unanswered.fetch_or(!error.was_turned_away(), Relaxed))
        });
        match created.await {
            Ok(created) => Ok(Some(created)),
            Err(error) if unanswered.load(Relaxed) => {
                bail!("{error}; a create got no clear answer, so check the object and its status")
            }
            Err(error) if error.is_servers(StatusCode::CONFLICT) => Ok(None),
            Err(error) if is_about_namespace(&error) => {
                let namespace = into.namespace.unwrap_or_default();
                bail!("its namespace is gone; run `kubectl create namespace {namespace}`, and restore it again")
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Each write carries the resourceVersion that was read, so a status that an agent has written since stays.
    async fn put_status(&self, into: Collection<'_>, name: &str, created: Value, status: &Value) -> Result<Restored> {
        let mut current = created.clone();
        for _ in 0..STATUS_TRIES {
            let Some(fields) = current.as_object_mut() else { break };
            fields.insert("status".into(), status.clone());
            match self.cluster.transport.fetch::<Value>(&into.replace_status(name, current.to_string().into())).await {
                Ok(_) => return Ok(Restored::Yes(None)),
                Err(error) if error.is_servers(StatusCode::CONFLICT) => {}
                Err(error) => return Err(error.into()),
            }
            current = get(self.cluster, into, name).await?.context("it has been deleted again")?;
            if current["status"] == *status {
                return Ok(Restored::Yes(None));
            }
            if (&current["status"], &current["metadata"]["uid"]) != (&created["status"], &created["metadata"]["uid"]) {
                return Ok(Restored::Yes(Some("Its controller has written a newer status, which was left as it is")));
            }
        }
        bail!("it keeps changing")
    }
}

fn existing(object: Value) -> Result<Restored> {
    let metadata = &object["metadata"];
    if metadata["deletionTimestamp"].is_null() {
        return Ok(Restored::Exists {
            is_kept: metadata["annotations"][KEEP_ANNOTATION].as_str().is_some_and(|keep| keep != "false"),
        });
    }
    let finalizers: Vec<&str> =
        metadata["finalizers"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    bail!(
        "it is still being deleted, and waits on finalizers: {}; restore it again once it is gone",
        finalizers.join(", ")
    )
}

fn is_about_namespace(error: &ApiError) -> bool {
    error.is(StatusCode::NOT_FOUND)
        && error.status().and_then(|status| status.details.as_ref()).is_some_and(|about| about.kind == "namespaces")
}
