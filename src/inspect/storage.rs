//! Follows claims to their volumes and volumes to their nodes, and finds those that are stranded.

use std::collections::{BTreeSet, HashMap};

use super::{
    facts::{Attachment, Claim, Data, Facts, Pod, Reference, Volume},
    item::{Item, Status},
    remedy::Remedy,
    ties::{Tie, Ties},
};

pub struct Storage<'a> {
    ties: &'a Ties<'a>,
    volumes: HashMap<&'a str, &'a Volume>,
    /// The claims, by namespace and name.
    claims: HashMap<(&'a str, &'a str), &'a Claim>,
    /// The attachments, by the name of their volume.
    attachments: HashMap<&'a str, Vec<&'a Attachment>>,
}

/// A volume that no Node can reach, and that names a missing node.
pub struct StrandedVolume<'a> {
    pub volume: &'a Volume,
    pub tie: Tie<'a>,
    /// Why its data may have outlived the node.
    doubt: Option<String>,
}

impl<'a> Storage<'a> {
    pub fn new(facts: &'a Facts, ties: &'a Ties<'a>) -> Self {
        let key = |object: &'a Reference| (object.namespace.as_deref().unwrap_or_default(), &*object.name);
        let mut attachments = HashMap::<_, Vec<_>>::new();
        for attachment in &facts.attachments {
            attachment.volume.iter().for_each(|volume| attachments.entry(&**volume).or_default().push(attachment));
        }
        Storage {
            ties,
            volumes: facts.volumes.iter().map(|volume| (&*volume.object.name, volume)).collect(),
            claims: facts.claims.iter().map(|claim| (key(&claim.object), claim)).collect(),
            attachments,
        }
    }

    pub fn volume(&self, name: &str) -> Option<&'a Volume> {
        self.volumes.get(name).copied()
    }

    pub fn claims_of(&self, pod: &'a Pod) -> impl Iterator<Item = &'a Claim> {
        let namespace = pod.object.namespace.as_deref().unwrap_or_default();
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

    pub fn attachments_of(&self, volume: &Volume) -> &[&'a Attachment] {
        self.attachments.get(&*volume.object.name).map_or(&[], Vec::as_slice)
    }

    /// The missing node on which a claim's volume was to be made.
    pub fn awaited_node(&self, claim: &'a Claim) -> Option<&'a str> {
        claim.selected_node.as_deref().filter(|node| claim.volume.is_none() && !self.ties.live.contains(node))
    }

    pub fn stranded(&self, volume: &'a Volume) -> Option<StrandedVolume<'a>> {
        let tie = self.ties.of_storage(&volume.selector);
        let is_stranded = !tie.missing.is_empty() && !self.ties.matches_any(&volume.selector);
        is_stranded.then(|| StrandedVolume { doubt: self.doubt(volume, &tie), volume, tie })
    }

    fn doubt(&self, volume: &'a Volume, tie: &Tie<'_>) -> Option<String> {
        let named = BTreeSet::from_iter(tie.missing.iter().map(|(node, _)| node).chain(&tie.live).map(String::as_str));
        let attached = self.attachments_of(volume).iter().map(|attachment| &attachment.node);
        let made_on = self.claim_of(volume).and_then(|claim| claim.selected_node.as_ref());
        if volume.data == Data::Elsewhere {
            Some("its source is not a disk of the node".into())
        } else if named.len() > 1 {
            Some(format!("it names several nodes: {}", Vec::from_iter(named).join(", ")))
        } else if tie.is_open {
            Some("it would also accept other Nodes, if they had the right labels".into())
        } else {
            let user = attached.chain(made_on).find(|node| self.ties.live.contains(node))?;
            Some(format!("it was made on or is attached to the live Node {user}"))
        }
    }

    /// Returns an item for each missing node that strands `claim`.
    pub fn stranded_claim(&self, claim: &'a Claim) -> Vec<(String, Item)> {
        let item =
            |phrase: String, remedy| Item::new(claim.object.clone(), Status::Stranded, vec![phrase], vec![remedy]);
        if let Some(node) = self.awaited_node(claim) {
            let remedy = Remedy::ChooseAnotherNode { claim: claim.object.clone() };
            return vec![(node.into(), item("waits for a volume to be made on this node".into(), remedy))];
        }
        let Some(stranded) = self.volume_of(claim).and_then(|volume| self.stranded(volume)) else { return Vec::new() };
        let item = || item(format!("is bound to {}", stranded.volume.object), stranded.remedy_for(claim, None));
        stranded.nodes().map(|node| (node.into(), item())).collect()
    }
}

impl StrandedVolume<'_> {
    pub fn nodes(&self) -> impl Iterator<Item = &str> {
        self.tie.missing_nodes().into_iter()
    }

    /// Says who can reach the volume.
    pub fn reach(&self) -> String {
        match &self.doubt {
            None => "only this node can reach".into(),
            Some(doubt) => format!("no Node can reach, but {doubt}"),
        }
    }

    pub fn remedy_for(&self, claim: &Claim, pod: Option<&Pod>) -> Remedy {
        let (claim, pod) = (claim.object.clone(), pod.map(|pod| pod.object.clone()));
        self.unless_in_doubt(Remedy::DeleteClaim { data: self.volume.data.clone(), claim, pod })
    }

    pub fn item(&self) -> Item {
        let Volume { object, terms, data, .. } = self.volume;
        let remedy = self.unless_in_doubt(Remedy::DeleteVolume { data: data.clone(), volume: object.clone() });
        Item::new(
            object.clone(),
            Status::Stranded,
            vec![format!("a volume ({terms}) that {}", self.reach())],
            vec![remedy],
        )
    }

    fn unless_in_doubt(&self, remedy: Remedy) -> Remedy {
        if self.doubt.is_some() { Remedy::LookForData } else { remedy }
    }
}
