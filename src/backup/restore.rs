//! Creates an object from a backup, status included, and never overwrites one.
//!
//! Where a kind's status is a subresource, that takes two requests, and a run can be cut off between them. The server's
//! record of who wrote which fields lets a later run recognise such an object and finish it.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result, anyhow, bail, ensure};
use http::StatusCode;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;

use super::saved::{Fields, Head, Saved};
use crate::{
    api::{AT_ONCE, Cluster, Collection, FIELD_MANAGER, Group, Resource, get, resources_of},
    delete::DryRun,
    files::typed,
    orphan::KEEP_ANNOTATION,
    shell::quoted,
    task::join_some,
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
        has_another_status: bool,
    },
}

pub struct Restorer<'a> {
    cluster: &'a Cluster,
    /// How the cluster serves each API version and kind of the backup, or why it does not.
    targets: HashMap<(&'a str, &'a str), Result<Destination>>,
    dry_run: DryRun,
    keep: bool,
}

struct Destination {
    resource: Resource,
    /// Whether its status is a subresource, which a create leaves out.
    has_status_apart: bool,
}

impl<'a> Restorer<'a> {
    pub async fn new(cluster: &'a Cluster, objects: &'a [Saved<'_>], dry_run: DryRun, keep: bool) -> Self {
        let kinds = BTreeSet::from_iter(objects.iter().map(|Saved { head, .. }| (&*head.api_version, &*head.kind)));
        let targets = join_some(AT_ONCE, kinds.iter().map(|(version, kind)| target(cluster, version, kind))).await;
        Restorer { cluster, targets: kinds.into_iter().zip(targets).collect(), dry_run, keep }
    }

    pub async fn restore(&self, saved: &Saved<'_>) -> Result<Restored> {
        let Head { api_version, kind, metadata } = &saved.head;
        let target = self.targets.get(&(&**api_version, &**kind)).context("it is not part of this backup")?;
        let Destination { resource, has_status_apart } = target.as_ref().map_err(|error| anyhow!("{error:#}"))?;
        ensure!(!resource.namespaced || metadata.namespace.is_some(), "it has no namespace, and its kind needs one");
        let namespace = metadata.namespace.as_deref().filter(|_| resource.namespaced);
        let into = Collection::new(api_version, &resource.plural, namespace);
        let name = &metadata.name;

        let object = saved.to_create(self.keep)?;
        let created = if self.dry_run == DryRun::Client { None } else { self.create(into, &object).await? };
        let (is_new, current) = match (created, self.dry_run) {
            (Some(_), DryRun::Server) => return Ok(Restored::Would),
            (Some(created), _) => (true, created),
            (None, dry_run) => match get(self.cluster, into, name).await? {
                Some(existing) => (false, existing),
                None if dry_run == DryRun::Client => return Ok(Restored::Would),
                None => bail!("it existed a moment ago and is gone now; restore it again"),
            },
        };

        let state = LiveMetadata::of(&current)?;
        let status = object.get("status").filter(|status| *has_status_apart && status.get() != "null");
        match status.filter(|status| current.get("status").map(|now| now.get()) != Some(status.get())) {
            _ if state.deletion_timestamp.is_some() => bail!(
                "it is still being deleted, and waits on finalizers: {}; restore it again once it is gone",
                state.finalizers.join(", ")
            ),
            Some(status) if is_new || state.awaits_status(&current, &object) => {
                if self.dry_run != DryRun::None {
                    return Ok(Restored::Would);
                }
                let note = self.put_status(into, name, current, status).await;
                let note = note.context("it was created, but without its status; restore it again")?;
                Ok(Restored::Yes(note.or((!is_new).then_some("It was there without its status"))))
            }
            _ if is_new => Ok(Restored::Yes(None)),
            differing => Ok(Restored::Exists {
                has_another_status: differing.is_some(),
                is_kept: state.annotations.get(KEEP_ANNOTATION).is_some_and(|keep| keep != "false"),
            }),
        }
    }

    /// Returns the new object, or `None` if the name is taken, perhaps by a try whose answer was lost.
    async fn create(&self, into: Collection<'_>, object: &Fields) -> Result<Option<Fields>> {
        match self
            .cluster
            .transport
            .fetch(&into.create(serde_json::to_vec(object)?, self.dry_run != DryRun::None))
            .await
        {
            Ok(created) => Ok(Some(created)),
            Err(error) if error.is_servers(StatusCode::CONFLICT) => Ok(None),
            Err(error) if is_about_namespace(&error) => {
                let namespace = into.namespace.unwrap_or_default();
                let kubectl = self.cluster.transport.session().kubectl();
                let create = kubectl.command(&format!("create namespace {}", quoted(namespace)));
                bail!("its namespace is gone; restore it again after: {create}")
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Each write carries the resourceVersion that was read, so a status that a controller has written since stays.
    async fn put_status(
        &self,
        into: Collection<'_>,
        name: &str,
        first: Fields,
        status: &RawValue,
    ) -> Result<Option<&'static str>> {
        let mut current = first.clone();
        for _ in 0..STATUS_TRIES {
            current.insert("status".into(), status.to_owned());
            match self
                .cluster
                .transport
                .fetch::<IgnoredAny>(&into.replace_status(name, serde_json::to_vec(&current)?))
                .await
            {
                Ok(_) => return Ok(None),
                Err(error) if error.is_servers(StatusCode::CONFLICT) => {}
                Err(error) => return Err(error.into()),
            }
            current = get(self.cluster, into, name).await?.context("it has been deleted again")?;
            let [was, is] = [&first, &current].map(|object| object.get("status").map(|status| status.get()));
            let state = LiveMetadata::of(&current)?;
            // A write of ours whose answer was lost conflicts with its own retry.
            if state.status_writers().any(|writer| writer == FIELD_MANAGER) {
                return Ok(None);
            } else if is != was || state.uid != LiveMetadata::of(&first)?.uid {
                return Ok(Some("Its controller has written a newer status, which was left as it is"));
            }
        }
        bail!("it keeps changing")
    }
}

async fn target(cluster: &Cluster, api_version: &str, kind: &str) -> Result<Destination> {
    let is_it = |resource: &Resource| resource.kind == kind && !resource.plural.contains('/');
    let mut resources = match resources_of(cluster, api_version).await {
        Err(error) if error.is(StatusCode::NOT_FOUND) => Vec::new(),
        resources => resources?,
    };
    if let Some(resource) = resources.iter().position(is_it).map(|place| resources.swap_remove(place)) {
        ensure!(resource.allows("delete"), "prune could not have deleted this kind");
        let has_status_apart = resources.iter().any(|other| other.plural == format!("{}/status", resource.plural));
        return Ok(Destination { resource, has_status_apart });
    }

    let (group, saved_as) = api_version.split_once('/').unwrap_or_default();
    let served = match Group::read(cluster, group).await {
        Err(error) if error.is(StatusCode::NOT_FOUND) => Default::default(),
        group => group?.served(cluster).await,
    };
    match (served.resources.into_iter().find(is_it), served.failure) {
        (Some(Resource { version, .. }), _) => bail!(
            "the backup has it as {saved_as}, but the cluster now serves {kind} as {version}; \
             in a copy of the backup, change its apiVersion and any fields that differ between the two"
        ),
        (None, Some(error)) => Err(error.into()),
        (None, None) => bail!("the cluster does not serve {api_version} {kind}; install its CRD first"),
    }
}

/// What the metadata of an object in the cluster says of it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LiveMetadata {
    uid: String,
    deletion_timestamp: Option<IgnoredAny>,
    finalizers: Vec<String>,
    annotations: HashMap<String, String>,
    managed_fields: Vec<FieldManager>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FieldManager {
    manager: String,
    subresource: String,
}

impl LiveMetadata {
    fn of(object: &Fields) -> Result<Self> {
        typed(object.get("metadata").context("the server's answer has no metadata")?.get())
    }

    fn status_writers(&self) -> impl Iterator<Item = &str> {
        self.managed_fields.iter().filter(|writer| writer.subresource == "status").map(|writer| &*writer.manager)
    }

    /// Whether `restore` created the object from `saved`, and nobody has written its status since. An object that has
    /// nothing but a name has no writers at all.
    fn awaits_status(&self, object: &Fields, saved: &Fields) -> bool {
        let is_ours = self.managed_fields.iter().any(|writer| writer.manager == FIELD_MANAGER);
        let is_bare = self.managed_fields.is_empty() && object.get("status").is_none_or(|status| status.get() == "{}");
        let has_the_fields = saved.keys().all(|field| field == "status" || object.contains_key(field));
        self.status_writers().next().is_none() && (is_ours || (is_bare && has_the_fields))
    }
}

fn is_about_namespace(error: &ApiError) -> bool {
    error.is(StatusCode::NOT_FOUND)
        && error.status().and_then(|status| status.details.as_ref()).is_some_and(|about| about.kind == "namespaces")
}
