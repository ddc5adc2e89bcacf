//! `--everywhere`: reads every resource that can be listed, and holds only the objects that name a node.

use std::sync::Arc;

use anyhow::Result;
use futures::{StreamExt, stream};
use kube::api::ListParams;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{
    api::{Cluster, Collection, Listing, Resource, Shape, every_resource, resources_of},
    diagnosis::{
        Mention, Question, Search,
        objects::{KindName, Metadata, Reference},
        search_for,
    },
    output::progress,
    snapshot::Reading,
    transport::{ApiError, Cause, Patience},
};

/// Each kind that is being read holds buffers and a thread.
const KINDS_AT_ONCE: usize = 8;

#[derive(Deserialize)]
struct Head {
    metadata: Metadata,
}

pub async fn add_mentions(cluster: &Cluster, question: &Question, reading: &mut Reading) -> Result<()> {
    let search = Arc::new(search_for(&reading.snapshot, question)?);
    let (kinds, failures) = kinds(cluster).await;
    reading.failures.extend(failures);
    let bar = progress::bar("Searching kinds", kinds.len());
    let searches = stream::iter(kinds).map(|(kind, plural)| mentions_in(cluster, kind, plural, &search));
    let mut searches = searches.buffer_unordered(KINDS_AT_ONCE);
    while let Some((mentions, failure)) = searches.next().await {
        bar.inc(1);
        reading.snapshot.mentions.extend(mentions);
        if let Some(failure) = failure {
            reading.failures.push(failure);
        }
    }
    reading.snapshot.mentions.sort_by(|one, other| one.object.cmp(&other.object));
    Ok(())
}

/// Each kind that can be listed, with its plural. Events are left out, since they only tell of other objects.
async fn kinds(cluster: &Cluster) -> (Vec<(Arc<KindName>, String)>, Vec<ApiError>) {
    let (core, named) =
        futures::join!(resources_of(cluster, "v1"), every_resource(cluster, |group| group != "events.k8s.io"));
    let (named, mut failures) = named.unwrap_or_else(|error| (Vec::new(), vec![error]));
    let core = core.map_err(|error| failures.push(error)).unwrap_or_default();

    let core = core.into_iter().filter(|resource| resource.plural != "events").map(|resource| ("v1".into(), resource));
    let named = named.into_iter().map(|(group, resource)| (format!("{group}/{}", resource.version), resource));
    let listable = core.chain(named).filter(|(_, resource)| resource.allows("list") && !resource.plural.contains('/'));
    let kind = |(api_version, Resource { kind, plural, .. }): (String, Resource)| {
        let resource = Collection::new(&api_version, &plural, None).to_string();
        (KindName::new(&kind, &api_version, &resource), plural)
    };
    (listable.map(kind).collect(), failures)
}

/// An error leaves the mentions incomplete.
async fn mentions_in(
    cluster: &Cluster,
    kind: Arc<KindName>,
    plural: String,
    search: &Arc<Search>,
) -> (Vec<Mention>, Option<ApiError>) {
    let shape = if kind.resource == "secrets" { Shape::OnlyMetadata } else { Shape::Whole };
    let from = Collection::new(&kind.api_version, &plural, None);
    let search = search.clone();
    let own_kind = kind.clone();
    // Most objects give `None`, which the box keeps down to one word.
    let keep = move |object: Box<RawValue>| {
        let (places, is_whole) = search.places(&object);
        if places.is_empty() && is_whole {
            return None;
        }
        let Ok(Head { metadata }) = serde_json::from_str(object.get()) else {
            return Some(Box::new((Vec::new(), false)));
        };
        let object = Reference::new(&own_kind, metadata);
        let mentions =
            places.into_iter().map(|(node, places)| Mention { node: node.into(), object: object.clone(), places });
        Some(Box::new((mentions.collect(), is_whole)))
    };
    let impatient = cluster.beside(Patience::OnlyThrottled);
    impatient.transport.hide_warnings();
    let (mentions, are_whole): (Vec<_>, Vec<_>) =
        match Listing::new(&impatient, from, ListParams::default(), shape).read(keep).await {
            Ok(list) => list.items.into_iter().flatten().map(|found| *found).unzip(),
            Err(error) => return (Vec::new(), Some(error)),
        };
    let why = "an object is nested too deeply to search, or has malformed metadata; read it by other means";
    let doubt = || cluster.transport.error(&from.list(&ListParams::default(), shape), Cause::InDoubt(why.into()));
    (mentions.into_iter().flatten().collect(), are_whole.contains(&false).then(doubt))
}
