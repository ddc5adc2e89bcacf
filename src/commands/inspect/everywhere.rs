//! `--everywhere`: reads every resource that can be listed, and holds only the objects that name a node.

use std::{collections::BTreeSet, sync::Arc};

use futures::{StreamExt, stream};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::api::ListParams;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{
    api::{Cluster, Collection, Listing, Resource, Shape, every_resource, resources_of},
    inspect::{Diagnoses, Diagnosis, Facts, Item, Reference, Search},
    output::progress,
    transport::{ApiError, Cause, Patience},
};

/// Each kind that is being read holds buffers and a thread.
const KINDS_AT_ONCE: usize = 8;

#[derive(Deserialize)]
struct Head {
    metadata: ObjectMeta,
}

/// Adds the mentions of `names` to their diagnoses, and returns what could not be searched.
pub async fn add_mentions(
    cluster: &Cluster,
    all: &mut Diagnoses,
    names: BTreeSet<&str>,
    facts: &Facts,
) -> Vec<ApiError> {
    for name in &names {
        all.entry(name.to_string()).or_insert_with(|| Diagnosis {
            reason: "no Node has this name, and since it is only mentioned, it may never have been a node".into(),
            ..Diagnosis::missing(name)
        });
    }
    let search = Arc::new(Search::new(names.iter().filter_map(|name| all.get(*name)), all));
    let (kinds, mut failures) = kinds(cluster).await;
    let (bar, mut found) = (progress::bar("Searching kinds", kinds.len()), Vec::new());
    let searches = stream::iter(kinds).map(|(kind, plural)| mentions_in(cluster, kind, plural, &search, facts));
    let mut searches = searches.buffer_unordered(KINDS_AT_ONCE);
    while let Some((mentions, failure)) = searches.next().await {
        bar.inc(1);
        found.extend(mentions);
        failures.extend(failure);
    }

    found.sort_by(|(_, one), (_, other)| one.object.cmp(&other.object));
    let identity =
        |object: &Reference| (object.kind.clone(), object.uid.clone(), object.namespace.clone(), object.name.clone());
    let shown = all.values().flat_map(|node| node.items.iter().map(|item| (node.node.clone(), identity(&item.object))));
    let mut shown = BTreeSet::from_iter(shown);
    for (node, item) in found {
        let is_the_node = item.object.resource == "nodes" && item.object.name == node;
        if !is_the_node && shown.insert((node.clone(), identity(&item.object))) {
            all.entry(node).and_modify(|node| node.items.push(item));
        }
    }
    failures
}

/// Each kind that can be listed, with its plural. Events are left out, since they only tell of other objects.
async fn kinds(cluster: &Cluster) -> (Vec<(Reference, String)>, Vec<ApiError>) {
    let (core, named) =
        futures::join!(resources_of(cluster, "v1"), every_resource(cluster, |group| group != "events.k8s.io"));
    let (named, mut failures) = named.unwrap_or_else(|error| (Vec::new(), vec![error]));
    let core = core.map_err(|error| failures.push(error)).unwrap_or_default();

    let core = core.into_iter().filter(|resource| resource.plural != "events").map(|resource| ("v1".into(), resource));
    let named = named.into_iter().map(|(group, resource)| (format!("{group}/{}", resource.version), resource));
    let listable = core.chain(named).filter(|(_, resource)| resource.allows("list") && !resource.plural.contains('/'));
    let kind = |(api_version, Resource { kind, plural, .. }): (String, Resource)| {
        let resource = Collection::new(&api_version, &plural, None).to_string().into();
        (Reference { kind: kind.into(), api_version: api_version.into(), resource, ..Reference::default() }, plural)
    };
    (listable.map(kind).collect(), failures)
}

/// Returns each mention with its node. An error leaves the mentions incomplete.
async fn mentions_in(
    cluster: &Cluster,
    kind: Reference,
    plural: String,
    search: &Arc<Search>,
    facts: &Facts,
) -> (Vec<(String, Item)>, Option<ApiError>) {
    let shape = if kind.resource == "secrets" { Shape::OnlyMetadata } else { Shape::Whole };
    let (from, params) = (Collection::new(&kind.api_version, &plural, None), ListParams::default());
    let (search, template, now) = (search.clone(), kind.clone(), facts.now);
    // Most objects give `None`, which the box keeps down to one word.
    let keep = move |object: Box<RawValue>| {
        let (mentions, is_whole) = search.mentions(&object);
        if mentions.is_empty() && is_whole {
            return None;
        }
        let Ok(Head { metadata }) = serde_json::from_str(object.get()) else {
            return Some(Box::new((Vec::new(), false)));
        };
        let object = template.clone().with(metadata);
        let items = mentions.into_iter().map(|mention| (mention.node.clone(), mention.into_item(object.clone(), now)));
        Some(Box::new((items.collect(), is_whole)))
    };
    let impatient = cluster.beside(Patience::OnlyThrottled);
    let (items, are_whole): (Vec<_>, Vec<_>) =
        match Listing::new(&impatient, from, params.clone(), shape).read(keep).await {
            Ok(list) => list.items.into_iter().flatten().map(|found| *found).unzip(),
            Err(error) => return (Vec::new(), Some(error)),
        };
    let why = "an object is nested too deeply to search, or has malformed metadata; read it with kubectl get";
    let failure = are_whole
        .contains(&false)
        .then(|| cluster.transport.error(&from.list(&params, shape), Cause::InDoubt(why.into())));
    (items.into_iter().flatten().collect(), failure)
}
