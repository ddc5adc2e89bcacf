//! Finds the volumes and claims that a missing node strands.

use super::{
    doubts,
    facts::{Claim, Pod, Volume},
    item::{Item, Status},
    remedy::Remedy,
    storage::Storage,
    ties::Tie,
};

/// A volume that no Node can reach, and that names a missing node.
pub struct StrandedVolume<'a> {
    pub volume: &'a Volume,
    pub tie: Tie<'a>,
    /// Why its data may have outlived the node.
    doubt: Option<String>,
}

/// The missing node on which a claim's volume was to be made.
pub fn awaited_node<'a>(claim: &'a Claim, storage: &Storage<'_>) -> Option<&'a str> {
    claim.selected_node.as_deref().filter(|node| claim.volume.is_none() && !storage.ties.live.contains(node))
}

/// Returns an item for each missing node that strands `claim`.
pub fn claim_items<'a>(claim: &'a Claim, storage: &Storage<'a>) -> Vec<(String, Item)> {
    let item = |phrase: String, remedy| Item::new(claim.object.clone(), Status::Stranded, vec![phrase], vec![remedy]);
    if let Some(node) = awaited_node(claim, storage) {
        let remedy = Remedy::ChooseAnotherNode(claim.object.clone());
        return vec![(node.into(), item("waits for a volume to be made on this node".into(), remedy))];
    }
    let stranded = storage.volume_of(claim).and_then(|volume| StrandedVolume::new(volume, storage));
    let Some(stranded) = stranded else { return Vec::new() };
    let item = || item(format!("is bound to {}", stranded.volume.object), stranded.remedy_for(claim, None));
    stranded.nodes().map(|node| (node.into(), item())).collect()
}

impl<'a> StrandedVolume<'a> {
    /// Returns `None` unless `volume` is stranded.
    pub fn new(volume: &'a Volume, storage: &Storage<'a>) -> Option<Self> {
        let tie = storage.ties.of_storage(&volume.selector);
        let is_stranded = !tie.missing.is_empty() && !storage.ties.matches_any(&volume.selector);
        is_stranded.then(|| StrandedVolume { doubt: doubts::about_volume(volume, &tie, storage), volume, tie })
    }

    pub fn nodes(&self) -> impl Iterator<Item = &str> {
        self.tie.missing_nodes().into_iter()
    }

    /// Says who can reach the volume.
    pub fn reach(&self) -> String {
        match &self.doubt {
            None => "only this node can reach".into(),
            Some(doubt) => format!("matches no Node. Its data may be alive: {doubt}"),
        }
    }

    pub fn remedy_for(&self, claim: &Claim, pod: Option<&Pod>) -> Remedy {
        let is_of_stateful_set =
            pod.and_then(|pod| pod.controller.as_ref()).is_some_and(|(kind, _)| kind == "StatefulSet");
        let (claims, pod) = (vec![claim.object.clone()], pod.map(|pod| pod.object.clone()));
        self.unless_in_doubt(Remedy::DeleteClaims { data: self.volume.data.clone(), is_of_stateful_set, claims, pod })
    }

    pub fn item(&self) -> Item {
        let Volume { object, terms, data, claim, .. } = self.volume;
        let (data, volume) = (data.clone(), object.clone());
        let remedy = match claim {
            Some(_) => Remedy::DeleteVolume { data, volume },
            None => Remedy::DeleteSpareVolume { data, volume },
        };
        let phrase = format!("a volume ({terms}) that {}", self.reach());
        Item::new(object.clone(), Status::Stranded, vec![phrase], vec![self.unless_in_doubt(remedy)])
    }

    fn unless_in_doubt(&self, remedy: Remedy) -> Remedy {
        if self.doubt.is_some() { Remedy::LookForData } else { remedy }
    }
}
