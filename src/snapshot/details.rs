//! Reads what only some incidents need: Events, workloads, devices, and storage vendors' records.

use std::{
    collections::{BTreeSet, HashSet},
    sync::Arc,
};

use kube::api::ListParams;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    lists::{EVENTS, list, list_some},
    reading::Reading,
};
use crate::{
    api::{AT_ONCE, Cluster, Collection, Discovery, discover, field_is},
    diagnosis::{
        Read, Source, WorkloadKind,
        objects::{DeviceClaim, Event, KindName, Metadata, Reference, VendorVolume, Workload},
    },
    orphan::{CATALOG, Kind, NodeSource, Origin, Rule},
    scan::string_at,
    task::join_some,
    transport::ApiError,
};

pub async fn read(cluster: &Cluster, reads: &BTreeSet<Read>, reading: &mut Reading) {
    let mut workloads = Vec::new();
    let mut device_namespaces = Vec::new();
    for read in reads {
        match read {
            Read::WorkloadsIn(kind, namespace) => workloads.push((*kind, &**namespace)),
            Read::DevicesIn(namespace) => device_namespaces.push(&**namespace),
            Read::FailedMounts => {
                let events = list(cluster, EVENTS, field_is("reason", "FailedMount")).await;
                reading.snapshot.failed_mounts = reading.detail(events, Some(Source::Events));
            }
            Read::KubeletEvents => read_kubelet_events(cluster, reading).await,
            Read::VendorVolumes => read_vendor_volumes(cluster, reading).await,
            Read::StatefulSetsEverywhere => {
                let sets = list_workloads(cluster, WorkloadKind::StatefulSet, None).await;
                reading.snapshot.workloads = reading.detail(sets, Some(Source::StatefulSets));
            }
            Read::Pod { .. } | Read::PodsOn(_) | Read::PodsIn(_) | Read::PodsEverywhere => {}
        }
    }
    let lists =
        join_some(AT_ONCE, workloads.iter().map(|(kind, namespace)| list_workloads(cluster, *kind, Some(namespace))));
    for ((kind, _), list) in workloads.iter().zip(lists.await) {
        // Only its Job says whether a Pod is replaced while it terminates, and so whether it is blocked.
        let found = if *kind == WorkloadKind::Job { reading.essential(list, None) } else { reading.detail(list, None) };
        reading.snapshot.workloads.extend(found);
    }
    if !device_namespaces.is_empty() {
        let list = list_devices(cluster, &device_namespaces).await;
        let found = reading.essential(list, None);
        reading.snapshot.devices.extend(found);
    }
}

async fn read_kubelet_events(cluster: &Cluster, reading: &mut Reading) {
    let ready = reading.snapshot.nodes.iter().filter(|node| node.is_ready());
    let ready = Arc::new(HashSet::<Box<str>>::from_iter(ready.map(|node| node.object.name.clone())));
    let of_others = move |event: Event| (!ready.contains(&event.host)).then_some(event);
    let (removals, from_kubelets) = futures::join!(
        list(cluster, EVENTS, field_is("reason", "RemovingNode")),
        list_some(cluster, EVENTS, field_is("source", "kubelet"), of_others),
    );
    reading.snapshot.node_removals = reading.detail(removals, Some(Source::Events));
    reading.snapshot.kubelet_events = reading.detail(from_kubelets, Some(Source::Events));
}

async fn list_workloads(
    cluster: &Cluster,
    kind: WorkloadKind,
    namespace: Option<&str>,
) -> Result<Vec<Workload>, ApiError> {
    let (api_version, plural) = match kind {
        WorkloadKind::ReplicaSet => ("apps/v1", "replicasets"),
        WorkloadKind::StatefulSet => ("apps/v1", "statefulsets"),
        WorkloadKind::Job => ("batch/v1", "jobs"),
    };
    let from = Collection::new(api_version, plural, namespace);
    let kind = KindName::new(kind.into(), api_version, &from.to_string());
    list_some(cluster, from, ListParams::default(), move |wire| Some(Workload::new(&kind, wire))).await
}

/// The version of ResourceClaims differs from one Kubernetes to the next, so the server is asked for it.
async fn list_devices(cluster: &Cluster, namespaces: &[&str]) -> Result<Vec<DeviceClaim>, ApiError> {
    let rule = Rule {
        plural: "resourceclaims".into(),
        group: "resource.k8s.io".into(),
        source: NodeSource::Name,
        origin: Origin::Known,
        entry: None,
    };
    let mut devices = Vec::new();
    for kind in served(cluster, &[rule]).await? {
        let name = kind_name(&kind);
        let keep = move |wire| Some(DeviceClaim::new(&name, wire));
        let in_namespace =
            |name| list_some(cluster, Collection::of(&kind, Some(name)), ListParams::default(), keep.clone());
        for list in join_some(AT_ONCE, namespaces.iter().copied().map(in_namespace)).await {
            devices.extend(list?);
        }
    }
    Ok(devices)
}

async fn read_vendor_volumes(cluster: &Cluster, reading: &mut Reading) {
    let entries = CATALOG.iter().filter(|entry| entry.volume_handle.is_some());
    let rules = Vec::from_iter(entries.map(|entry| Rule::built_in(entry, Origin::Known)));
    let kinds = served(cluster, &rules).await;
    for kind in reading.detail(kinds, Some(Source::VendorVolumes)) {
        let own = kind.clone();
        let name = kind_name(&kind);
        let keep = move |object: Box<RawValue>| vendor_volume(&own, &name, &object);
        let list = list_some(cluster, Collection::of(&kind, None), ListParams::default(), keep).await;
        let found = reading.detail(list, Some(Source::VendorVolumes));
        reading.snapshot.vendor_volumes.extend(found);
    }
}

/// Returns `None` for an object that is on no node yet.
fn vendor_volume(kind: &Kind, name: &Arc<KindName>, object: &RawValue) -> Option<VendorVolume> {
    #[derive(Deserialize)]
    struct Head {
        metadata: Metadata,
    }

    let entry = kind.rule.entry?;
    let node = string_at(object, entry.node.path().into_iter()).filter(|node| !node.is_empty())?;
    let handle = string_at(object, entry.volume_handle.iter().flatten().map(String::as_str));
    // An object with odd metadata is still a sign of life.
    let metadata = serde_json::from_str(object.get()).map(|Head { metadata }| metadata).unwrap_or_default();
    Some(VendorVolume { object: Reference::new(name, metadata), entry, node, handle })
}

async fn served(cluster: &Cluster, rules: &[Rule]) -> Result<Vec<Arc<Kind>>, ApiError> {
    let Discovery { served, mut failures, .. } = discover(cluster, rules).await?;
    failures.pop().map_or(Ok(served), |(_, error)| Err(error))
}

fn kind_name(kind: &Kind) -> Arc<KindName> {
    KindName::new(&kind.name, &kind.api_version(), &kind.rule.to_string())
}
