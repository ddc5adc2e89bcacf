//! Finds the nodes that keep a Pod from starting.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::{
    facts::{Attachment, Claim, Pod},
    item::{Item, Status},
    remedy::Remedy,
    storage::Storage,
    stranded::{StrandedVolume, awaited_node},
    ties::Ties,
};
use crate::duration::age;

/// One reason why a Pod cannot start.
struct Cause {
    node: String,
    phrases: Vec<String>,
    remedy: Remedy,
}

pub struct Pods<'a> {
    pub ties: &'a Ties<'a>,
    pub storage: &'a Storage<'a>,
    /// Whether an attachment's node will not let go of the volume by itself.
    pub is_stuck: &'a dyn Fn(&Attachment) -> bool,
    pub now: Timestamp,
}

impl<'a> Pods<'a> {
    /// Returns an item for each node that strands or blocks `pod`.
    pub fn items(&self, pod: &'a Pod) -> BTreeMap<String, Item> {
        let item = |status, phrase, remedies| Item::new(pod.object.clone(), status, vec![phrase], remedies);
        if let Some(node) = pod.node.as_ref().filter(|node| !self.ties.live.contains(node)) {
            let phrase = format!("still bound to this node, and last seen {}", pod.phase);
            return [(node.clone(), item(Status::Stranded, phrase, vec![Remedy::ForceDeletePods]))].into();
        }
        let mut items = BTreeMap::new();
        if !pod.waits_to_start() {
            return items;
        }
        let of_claims = self.storage.claims_of(pod).flat_map(|claim| self.causes_in(claim, pod));
        for Cause { node, phrases, remedy } in of_claims.chain(self.causes_in_selector(pod)) {
            let blocked = items.entry(node).or_insert_with(|| item(Status::Blocked, self.wait_of(pod), Vec::new()));
            blocked.phrases.extend(phrases);
            blocked.advise(remedy);
        }
        items
    }

    fn wait_of(&self, pod: &Pod) -> String {
        let time = pod.created.map(|created| format!(" for {}", age(created, self.now))).unwrap_or_default();
        match &pod.controller {
            Some((kind, name)) => format!("Pending{time}, made by {kind} {name}"),
            None => format!("Pending{time}, with no controller to make it again"),
        }
    }

    fn causes_in(&self, claim: &'a Claim, pod: &'a Pod) -> Vec<Cause> {
        let needs = format!("needs PersistentVolumeClaim {}", claim.object.name);
        let cause = |node: &str, why: &[String], remedy| Cause {
            node: node.into(),
            phrases: [std::slice::from_ref(&needs), why].concat(),
            remedy,
        };
        if let Some(node) = awaited_node(claim, self.storage) {
            let remedy = Remedy::ChooseAnotherNode(claim.object.clone());
            return vec![cause(node, &["which waits for a volume to be made on this node".into()], remedy)];
        }
        let Some(volume) = self.storage.volume_of(claim) else { return Vec::new() };
        let on = format!("on {} ({})", volume.object, volume.terms);
        if let Some(stranded) = StrandedVolume::new(volume, self.storage) {
            let why = [format!("{on}, which {}", stranded.reach())];
            return stranded.nodes().map(|node| cause(node, &why, stranded.remedy_for(claim, Some(pod)))).collect();
        }
        // A Pod that has no node yet may still be given the live Node that the volume is attached to.
        let is_in_the_way = |attachment: &&&Attachment| {
            let is_elsewhere = match &pod.node {
                Some(own) => *own != attachment.node,
                None => !self.ties.live.contains(&attachment.node),
            };
            volume.is_single_node && is_elsewhere && (self.is_stuck)(attachment)
        };
        let held_by = |attachment: &&Attachment| {
            let held = format!("and is still attached here by VolumeAttachment {}", attachment.name);
            cause(&attachment.node, &[format!("{on}, which one node at a time can use"), held], Remedy::Detach)
        };
        self.storage.attachments_of(volume).iter().filter(is_in_the_way).map(held_by).collect()
    }

    fn causes_in_selector(&self, pod: &'a Pod) -> Vec<Cause> {
        let tie = self.ties.of_pod(&pod.selector);
        if pod.node.is_some() || tie.missing.is_empty() || !tie.live.is_empty() || self.ties.matches_any(&pod.selector)
        {
            return Vec::new();
        }
        let why = "has a node selector or a required affinity that names this node, and matches no Node";
        let cause = |node: &str| Cause { node: node.into(), phrases: vec![why.into()], remedy: Remedy::ChangeSelector };
        tie.missing_nodes().into_iter().map(cause).collect()
    }
}
