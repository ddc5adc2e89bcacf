//! Follows the links between Pods, claims, volumes and the objects around them.

use std::{
    collections::{BTreeMap, HashMap},
    hash::Hash,
};

use super::{
    objects::{Attachment, Claim, DeviceClaim, Disk, Event, Memo, Pod, Reference, VendorVolume, Volume, Workload},
    snapshot::Snapshot,
};

/// A namespace and a name.
type Key<'a> = (&'a str, &'a str);

pub struct Links<'a> {
    volumes: HashMap<&'a str, &'a Volume>,
    claims: HashMap<Key<'a>, &'a Claim>,
    devices: HashMap<Key<'a>, &'a DeviceClaim>,
    workloads: HashMap<(&'a str, Key<'a>), &'a Workload>,
    claims_by_owner: Groups<&'a str, &'a Claim>,
    pods_by_claim: Groups<Key<'a>, &'a Pod>,
    pods_by_node: Groups<&'a str, &'a Pod>,
    attachments_by_volume: Groups<&'a str, &'a Attachment>,
    attachments_by_node: Groups<&'a str, &'a Attachment>,
    volumes_by_handle: Groups<&'a str, &'a Volume>,
    vendor_volumes_by_handle: Groups<&'a str, &'a VendorVolume>,
    failed_mounts_by_pod: Groups<&'a str, &'a Event>,
    /// These are by the uid of the claim or the volume that the memo is about.
    memos: BTreeMap<&'a str, (&'a Volume, &'a Memo)>,
}

impl<'a> Links<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let Snapshot { volumes, claims, devices, workloads, pods, attachments, vendor_volumes, .. } = snapshot;
        let claims_of = |pod: &'a Pod| pod.claims.iter().map(move |claim| ((pod.namespace(), &*claim.name), pod));
        let owners_of = |claim: &'a Claim| claim.owners.iter().map(move |uid| (&**uid, claim));
        let kind_and_key = |workload: &'a Workload| (&*workload.object.kind.name, workload.object.key());
        let bearers = volumes.iter().filter(|volume| !volume.is_stand_in() || volume.object.deleted.is_none());
        let memos = bearers.filter_map(|volume| Some((volume, volume.memo.as_deref()?)));
        Links {
            memos: memos.map(|(bearer, memo)| (&*memo.uid, (bearer, memo))).collect(),
            volumes: volumes.iter().map(|volume| (&*volume.object.name, volume)).collect(),
            claims: claims.iter().map(|claim| (claim.object.key(), claim)).collect(),
            devices: devices.iter().map(|device| (device.object.key(), device)).collect(),
            workloads: workloads.iter().map(|workload| (kind_and_key(workload), workload)).collect(),
            claims_by_owner: claims.iter().flat_map(owners_of).collect(),
            pods_by_claim: pods.iter().flat_map(claims_of).collect(),
            pods_by_node: Groups::by(pods, |pod| pod.node.as_deref()),
            attachments_by_volume: Groups::by(attachments, |attachment| attachment.volume.as_deref()),
            attachments_by_node: Groups::by(attachments, |attachment| Some(&*attachment.node)),
            volumes_by_handle: Groups::by(volumes, handle),
            vendor_volumes_by_handle: Groups::by(vendor_volumes, |vendor| vendor.handle.as_deref()),
            failed_mounts_by_pod: Groups::by(&snapshot.failed_mounts, |event| Some(&*event.subject_uid)),
        }
    }

    pub fn volume(&self, name: &str) -> Option<&'a Volume> {
        self.volumes.get(name).copied()
    }

    pub fn claim(&self, namespace: &'a str, name: &'a str) -> Option<&'a Claim> {
        self.claims.get(&(namespace, name)).copied()
    }

    pub fn claims_of(&self, pod: &'a Pod) -> impl Iterator<Item = &'a Claim> {
        pod.claims.iter().filter_map(|claim| self.claim(pod.namespace(), &claim.name))
    }

    /// The claims that may go when `pod` does: those that it owns, and deleted ones that it still holds.
    pub fn claims_that_go_with(&self, pod: &'a Pod) -> impl Iterator<Item = &'a Claim> {
        let owned = self.claims_by_owner.get(&pod.object.uid).iter().copied();
        owned.chain(self.claims_of(pod).filter(|claim| claim.object.deleted.is_some()))
    }

    /// The claims that the Job of `pod` owns. A Job can fail when it loses a Pod, and be deleted once it has failed.
    pub fn claims_of_job(&self, pod: &'a Pod) -> &[&'a Claim] {
        match &pod.controller {
            Some(job) if pod.is_made_by("Job") => self.claims_by_owner.get(&job.uid),
            _ => &[],
        }
    }

    pub fn devices_of(&self, pod: &'a Pod) -> impl Iterator<Item = &'a DeviceClaim> {
        pod.devices.iter().filter_map(|name| self.devices.get(&(pod.namespace(), &**name)).copied())
    }

    pub fn workload_of(&self, pod: &'a Pod) -> Option<&'a Workload> {
        let owner = pod.controller.as_ref()?;
        self.workloads.get(&(&*owner.kind, (pod.namespace(), &*owner.name))).copied()
    }

    /// A claim that names a volume which belongs to another claim, or to an earlier one of its name, is not bound to
    /// it.
    pub fn volume_of(&self, claim: &Claim) -> Option<&'a Volume> {
        let volume = self.volume(claim.volume.as_ref()?)?;
        (volume.claim.is_none() || volume.is_for(claim)).then_some(volume)
    }

    /// A released volume still names its old claim, and a new claim of that name may have another volume.
    pub fn claim_of(&self, volume: &'a Volume) -> Option<&'a Claim> {
        let own = volume.claim.as_ref()?;
        let claim = self.claim(&own.namespace, &own.name)?;
        self.volume_of(claim).filter(|bound| bound.object.name == volume.object.name).map(|_| claim)
    }

    /// Each memo of `recover`, with the volume that bears it.
    pub fn memos(&self) -> impl Iterator<Item = (&'a Volume, &'a Memo)> {
        self.memos.values().copied()
    }

    pub fn bearer_for(&self, object: &Reference) -> Option<&'a Volume> {
        self.memos.get(&*object.uid).map(|(bearer, _)| *bearer)
    }

    pub fn pods_using(&self, claim: &'a Claim) -> &[&'a Pod] {
        self.pods_by_claim.get(claim.object.key())
    }

    pub fn pods_on(&self, node: &'a str) -> &[&'a Pod] {
        self.pods_by_node.get(node)
    }

    pub fn attachments_of(&self, volume: &'a Volume) -> &[&'a Attachment] {
        self.attachments_by_volume.get(&volume.object.name)
    }

    pub fn attachments_to(&self, node: &'a str) -> &[&'a Attachment] {
        self.attachments_by_node.get(node)
    }

    pub fn volumes_with_handle(&self, handle: &'a str) -> &[&'a Volume] {
        self.volumes_by_handle.get(handle)
    }

    /// `volume` itself, and any other that stands for the same disk of a CSI driver.
    pub fn same_disk_as(&self, volume: &'a Volume) -> Vec<&'a Volume> {
        let Some(handle) = handle(volume) else { return vec![volume] };
        self.volumes_with_handle(handle).iter().copied().filter(|other| other.disk == volume.disk).collect()
    }

    pub fn vendor_volumes_of(&self, volume: &'a Volume) -> &[&'a VendorVolume] {
        handle(volume).map_or(&[], |handle| self.vendor_volumes_by_handle.get(handle))
    }

    /// The kubelet's word that `pod` cannot mount `volume`. An Event that names no volume may be about any.
    pub fn failed_mount(&self, pod: &'a Pod, volume: &Volume) -> Option<&'a Event> {
        let mut events = self.failed_mounts_by_pod.get(&pod.object.uid).iter().copied();
        events.find(|event| !pod.has_mounted && event.volume().is_none_or(|name| *name == *volume.object.name))
    }
}

fn handle(volume: &Volume) -> Option<&str> {
    match &volume.disk {
        Disk::Csi { handle, .. } => Some(handle),
        Disk::Local { .. } | Disk::HostPath { .. } | Disk::Other => None,
    }
}

/// A map that holds any number of values for a key.
pub struct Groups<K, V>(HashMap<K, Vec<V>>);

impl<'a, K: Eq + Hash, T> Groups<K, &'a T> {
    pub fn by(objects: &'a [T], key: impl Fn(&'a T) -> Option<K>) -> Self {
        objects.iter().filter_map(|object| Some((key(object)?, object))).collect()
    }
}

impl<K: Eq + Hash, V> Groups<K, V> {
    pub fn add(&mut self, key: K, value: V) {
        // Most keys have one value, and a `Vec` would start with room for four.
        self.0.entry(key).or_insert_with(|| Vec::with_capacity(1)).push(value);
    }

    pub fn get(&self, key: K) -> &[V] {
        self.0.get(&key).map_or(&[], Vec::as_slice)
    }
}

impl<K, V> Default for Groups<K, V> {
    fn default() -> Self {
        Groups(HashMap::new())
    }
}

impl<K: Eq + Hash, V> FromIterator<(K, V)> for Groups<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let mut groups = Groups::default();
        for (key, value) in pairs {
            groups.add(key, value);
        }
        groups
    }
}
