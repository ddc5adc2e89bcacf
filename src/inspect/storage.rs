//! Follows the links between Pods, claims, volumes and attachments.

use std::collections::HashMap;

use super::{
    facts::{Attachment, Claim, Facts, Pod, Reference, Uses, Volume},
    ties::Ties,
};

pub struct Storage<'a> {
    pub ties: &'a Ties<'a>,
    pub uses: Uses,
    /// The Pods, by the namespace and the name of each of their claims.
    users: HashMap<(&'a str, &'a str), Vec<&'a Pod>>,
    volumes: HashMap<&'a str, &'a Volume>,
    /// The claims, by namespace and name.
    claims: HashMap<(&'a str, &'a str), &'a Claim>,
    /// The attachments, by the name of their volume.
    attachments: HashMap<&'a str, Vec<&'a Attachment>>,
}

impl<'a> Storage<'a> {
    pub fn new(facts: &'a Facts, ties: &'a Ties<'a>) -> Self {
        let mut attachments = HashMap::<_, Vec<_>>::new();
        for attachment in &facts.attachments {
            attachment.volume.iter().for_each(|volume| attachments.entry(&**volume).or_default().push(attachment));
        }
        let mut users = HashMap::<_, Vec<_>>::new();
        for pod in &facts.pods {
            pod.claims.iter().for_each(|claim| users.entry((key(&pod.object).0, &**claim)).or_default().push(pod));
        }
        Storage {
            ties,
            uses: facts.uses,
            users,
            volumes: facts.volumes.iter().map(|volume| (&*volume.object.name, volume)).collect(),
            claims: facts.claims.iter().map(|claim| (key(&claim.object), claim)).collect(),
            attachments,
        }
    }

    pub fn volume(&self, name: &str) -> Option<&'a Volume> {
        self.volumes.get(name).copied()
    }

    pub fn claims_of(&self, pod: &'a Pod) -> impl Iterator<Item = &'a Claim> {
        let (namespace, _) = key(&pod.object);
        pod.claims.iter().filter_map(move |name| self.claims.get(&(namespace, &**name)).copied())
    }

    /// A claim that names a volume which is reserved for another claim is not bound to it.
    pub fn volume_of(&self, claim: &Claim) -> Option<&'a Volume> {
        let is_ours = |(namespace, name): &(String, String)| {
            Some(namespace) == claim.object.namespace.as_ref() && *name == claim.object.name
        };
        self.volume(claim.volume.as_ref()?).filter(|volume| volume.claim.as_ref().is_none_or(is_ours))
    }

    /// A released volume still names its old claim, and a new claim of that name may have another volume.
    pub fn claim_of(&self, volume: &'a Volume) -> Option<&'a Claim> {
        let (namespace, name) = volume.claim.as_ref()?;
        let claim = self.claims.get(&(&**namespace, &**name)).copied();
        claim.filter(|claim| claim.volume.as_ref() == Some(&volume.object.name))
    }

    pub fn users_of(&self, claim: &'a Claim) -> &[&'a Pod] {
        self.users.get(&key(&claim.object)).map_or(&[], Vec::as_slice)
    }

    pub fn attachments_of(&self, volume: &Volume) -> &[&'a Attachment] {
        self.attachments.get(&*volume.object.name).map_or(&[], Vec::as_slice)
    }
}

fn key(object: &Reference) -> (&str, &str) {
    (object.namespace.as_deref().unwrap_or_default(), &object.name)
}
