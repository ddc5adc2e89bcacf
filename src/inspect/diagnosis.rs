//! Sorts what was read by the node that it refers to.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{
    doubts::NodeDoubts,
    facts::{Attachment, Facts, Reference},
    item::{Item, Status},
    pods::Pods,
    remedy::Remedy,
    state::{self, State},
    storage::Storage,
    stranded::{StrandedVolume, claim_items},
    ties::{Tie, Ties},
};
use crate::orphan::{self, Object};

const ATTACHMENTS: &str = "volumeattachments.storage.k8s.io";

/// Every Node, and every missing node that something belongs or is tied to, by name.
pub type Diagnoses = BTreeMap<String, Diagnosis>;

pub struct Diagnosis {
    pub node: String,
    pub hostname: Option<String>,
    pub state: State,
    pub reason: String,
    /// Why the machine of a missing node may be alive. If there is a reason, no command is advised.
    pub doubt: Option<String>,
    /// What depends on a Node that exists. None of it is stranded while the Node does.
    pub notes: BTreeSet<String>,
    pub items: Vec<Item>,
}

impl Diagnosis {
    pub fn missing(node: &str) -> Self {
        Diagnosis::new(node, (State::Missing, "no Node has this name".into()))
    }

    fn new(node: &str, (state, reason): (State, String)) -> Self {
        let (hostname, doubt, notes, items) = Default::default();
        Diagnosis { node: node.into(), state, reason, hostname, doubt, notes, items }
    }

    /// Sorts the items. A blocked Pod is shown first, so it is given the remedies that must precede its own.
    fn put_in_order(&mut self) {
        self.items.sort_by(|one, other| one.object.cmp(&other.object));
        let remedies = self.items.iter().flat_map(|item| &item.remedies);
        let first = BTreeSet::from_iter(remedies.filter(|remedy| remedy.comes_before_claims()).cloned());
        let deletes_claims = |item: &Item| item.remedies.iter().any(|one| matches!(one, Remedy::DeleteClaims { .. }));
        let blocked = self.items.iter_mut().find(|item| item.status == Status::Blocked && deletes_claims(item));
        blocked.into_iter().for_each(|item| item.remedies.extend(first.iter().cloned()));
    }

    pub fn count(&self, status: Status) -> usize {
        self.items.iter().filter(|item| item.status == status).count()
    }
}

pub fn diagnose(facts: &Facts) -> Diagnoses {
    let ties = Ties::new(facts);
    let mut sorter = Sorter { facts, ties: &ties, storage: &Storage::new(facts, &ties), nodes: Diagnoses::new() };
    let left_over = sorter.add_live_nodes();
    sorter.add_pods(&left_over);
    sorter.add_storage();
    sorter.add_findings();
    sorter.add_notes();
    sorter.add_doubts();
    sorter.nodes.values_mut().for_each(Diagnosis::put_in_order);
    sorter.nodes
}

/// The claims whose volume matches no Node. A running Pod that uses one shows that the volume's machine is alive.
pub fn unreachable_claims(facts: &Facts) -> Vec<Reference> {
    let ties = Ties::new(facts);
    let storage = Storage::new(facts, &ties);
    let volumes = facts.volumes.iter().filter(|volume| !ties.matches_any(&volume.selector));
    volumes.filter_map(|volume| storage.claim_of(volume)).map(|claim| claim.object.clone()).collect()
}

struct Sorter<'a> {
    facts: &'a Facts,
    ties: &'a Ties<'a>,
    storage: &'a Storage<'a>,
    nodes: Diagnoses,
}

impl<'a> Sorter<'a> {
    fn node(&mut self, name: &str) -> &mut Diagnosis {
        self.nodes.entry(name.into()).or_insert_with(|| Diagnosis::missing(name))
    }

    fn add(&mut self, node: &str, item: Item) {
        let item = item.with_deletion(self.facts.now);
        self.node(node).items.push(item);
    }

    /// Returns the names of the VolumeAttachments that are older than their Node.
    fn add_live_nodes(&mut self) -> HashSet<&'a str> {
        let (mut reported, mut left_over) = (HashMap::<_, Vec<&Object>>::new(), HashSet::new());
        self.facts.reported.iter().for_each(|object| reported.entry(object.node()).or_default().push(object));
        for node in &self.facts.nodes {
            let own = reported.remove(&Some(&*node.name)).unwrap_or_default();
            let older = own.iter().filter(|object| is_attachment(object) && state::predates(object, node));
            left_over.extend(older.map(|object| &*object.name));
            let diagnosis = Diagnosis::new(&node.name, state::of_live(node, &own, self.facts.now));
            self.nodes.insert(node.name.clone(), Diagnosis { hostname: node.hostname().map(Into::into), ..diagnosis });
        }
        left_over
    }

    fn add_pods(&mut self, left_over: &HashSet<&str>) {
        let is_stuck = |attachment: &Attachment| match self.nodes.get(&attachment.node).map(|node| node.state) {
            None | Some(State::Missing | State::NotReady | State::Terminating) => true,
            Some(State::Rebuilt | State::Ready) => left_over.contains(&*attachment.name),
        };
        let pods = Pods { ties: self.ties, storage: self.storage, is_stuck: &is_stuck, now: self.facts.now };
        for (node, item) in Vec::from_iter(self.facts.pods.iter().flat_map(|pod| pods.items(pod))) {
            self.add(&node, item);
        }
    }

    fn add_storage(&mut self) {
        let Sorter { facts, ties, storage, .. } = *self;
        for stranded in facts.volumes.iter().filter_map(|volume| StrandedVolume::new(volume, storage)) {
            stranded.nodes().for_each(|node| self.add(node, stranded.item()));
            self.learn_hostnames(&stranded.tie);
        }
        for (node, item) in facts.claims.iter().flat_map(|claim| claim_items(claim, storage)) {
            self.add(&node, item);
        }
        for capacity in facts.capacities.iter().filter(|capacity| !ties.matches_any(&capacity.selector)) {
            for node in ties.of_storage(&capacity.selector).missing_nodes() {
                let (object, phrase) =
                    (&capacity.object, "offers storage on this node, which no Node can reach".into());
                let remedy = Remedy::DeleteCapacity(object.clone());
                self.add(node, Item::new(object.clone(), Status::Stranded, vec![phrase], vec![remedy]));
            }
        }
    }

    fn learn_hostnames(&mut self, tie: &Tie<'_>) {
        for (node, spelling) in tie.missing.iter().filter(|(node, spelling)| node != spelling) {
            self.node(node).hostname = Some(spelling.to_string());
        }
    }

    fn add_findings(&mut self) {
        for finding in &self.facts.findings {
            // A Node may have returned since the catalogue was judged.
            let Some(node) = finding.object().node().filter(|node| !self.ties.live.contains(node)) else { continue };
            let (object, status) = (finding.object(), finding.status());
            let remedy = match status {
                orphan::Status::Orphaned => Some(Remedy::Prune),
                orphan::Status::NeedsReview if is_attachment(object) => Some(Remedy::Detach),
                orphan::Status::NeedsReview => Some(Remedy::PruneByRule(object.kind.rule.clone())),
                _ => None,
            };
            let phrases = [finding.reason().into()].into_iter().chain(self.users_of(object).unwrap_or_default());
            let (object, remedies) = (Reference::from(object), Vec::from_iter(remedy));
            self.add(node, Item::new(object, Status::Catalogued(status), phrases.collect(), remedies));
        }
    }

    /// Names the volume, the claim and the Pods of a VolumeAttachment.
    fn users_of(&self, object: &Object) -> Option<Vec<String>> {
        let mut attachments = self.facts.attachments.iter().filter(|_| is_attachment(object));
        let name = attachments.find(|attachment| *attachment.name == *object.name)?.volume.as_ref()?;
        let mut phrases = vec![format!("attaches PersistentVolume {name}")];
        if let Some(claim) = self.storage.volume(name).and_then(|volume| self.storage.claim_of(volume)) {
            phrases.push(format!("of {}", claim.object));
            phrases.extend(self.storage.users_of(claim).iter().map(|pod| format!("which {} uses", pod.object)));
        }
        Some(phrases)
    }

    fn add_notes(&mut self) {
        let Sorter { facts, ties, storage, .. } = *self;
        for volume in facts.volumes.iter().filter(|volume| !ties.matches_any(&volume.selector)) {
            for node in ties.of_storage(&volume.selector).live {
                let note = format!("{} names this Node, but the Node's labels do not match it", volume.object);
                self.node(&node).notes.insert(note);
            }
        }
        for pod in facts.pods.iter().filter(|pod| pod.waits_to_start()) {
            for volume in storage.claims_of(pod).filter_map(|claim| storage.volume_of(claim)) {
                let Tie { live, is_open, .. } = ties.of_storage(&volume.selector);
                let Some(node) = live.first().filter(|_| live.len() == 1 && !is_open) else { continue };
                if self.node(node).state != State::Ready {
                    let note = format!("{} is Pending, and needs {}, which is tied to it", pod.object, volume.object);
                    self.node(node).notes.insert(note);
                }
            }
        }
    }

    fn add_doubts(&mut self) {
        let doubts = NodeDoubts::new(self.facts, self.storage);
        for node in self.nodes.values_mut().filter(|node| node.state == State::Missing) {
            node.doubt = doubts.about(&node.node);
        }
    }
}

fn is_attachment(object: &Object) -> bool {
    object.kind.rule.entry.is_some_and(|entry| entry.resource == ATTACHMENTS)
}
