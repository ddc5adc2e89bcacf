//! What can show that the machine of a node which is not Ready is alive.

use super::{
    model::Model,
    objects::{Event, Identifier, Node, Pod, VendorVolume, Volume},
};

#[derive(Clone, Copy)]
pub enum Sign<'a> {
    /// A Pod on a Ready Node has the disk mounted.
    Mounted(&'a Volume, &'a Pod, &'a Node),
    Attached(&'a Volume, &'a Node),
    /// A Lease is being renewed under this name, which has no Ready Node.
    Heartbeat(&'a str),
    /// A Pod on a Ready Node is about to mount the disk, and has not been seen to fail.
    Mounting(&'a Volume, &'a Pod, &'a Node),
    SameIdentifier(&'a Node, &'a Identifier),
    /// A Ready Node has a similar name, or has one under the label with this key.
    Namesake(&'a Node, Option<&'a str>),
    /// One of the machine's disks was made on a Ready Node.
    MadeOn(&'a Volume, &'a Node),
    /// A disk that was made on the machine now belongs to a Ready Node.
    NowOn(&'a Volume, &'a Node),
    /// `recover` has moved one of the machine's disks to a Ready Node. That was a user's word, and so is no witness.
    Moved(&'a Volume, &'a Node),
    /// A vendor has a copy of the volume's data on a Ready Node.
    Replica(&'a Volume, &'a VendorVolume),
    /// Its kubelet wrote this after the Node was removed.
    KubeletEvent(&'a Event),
    /// Only selectors know the node, so it may be the hostname of this other one, whose Lease is being renewed.
    StrayHeartbeat(&'a str),
    /// Only the ending of this label key suggests that the name is a node's. It may be an id of a live one.
    GuessedKey(&'a Volume, &'a str),
}

impl<'a> Sign<'a> {
    /// *Use* proves that something runs. Any other sign is a *hint*, which a person may know to be wrong.
    pub fn is_use(self) -> bool {
        matches!(self, Sign::Mounted(..) | Sign::Attached(..) | Sign::Heartbeat(_))
    }

    /// The Ready Node that the machine may have become.
    pub fn successor(self) -> Option<&'a Node> {
        match self {
            Sign::Mounted(.., node)
            | Sign::Attached(_, node)
            | Sign::SameIdentifier(node, _)
            | Sign::Namesake(node, _)
            | Sign::MadeOn(_, node)
            | Sign::NowOn(_, node) => Some(node),
            Sign::Heartbeat(_)
            | Sign::Mounting(..)
            | Sign::Moved(..)
            | Sign::Replica(..)
            | Sign::KubeletEvent(_)
            | Sign::StrayHeartbeat(_)
            | Sign::GuessedKey(..) => None,
        }
    }
}

impl<'a> Model<'a> {
    /// What Ready Nodes have to do with the disk of `volume`, under any volume that stands for it.
    pub fn signs_on(&self, volume: &'a Volume) -> Vec<Sign<'a>> {
        let ready = |name: &str| self.nodes.get(name).filter(|node| node.is_ready());
        let mut signs = Vec::new();
        for same in self.links.same_disk_as(volume) {
            let users = self.links.claim_of(same).into_iter().flat_map(|claim| self.links.pods_using(claim));
            for &pod in users.filter(|pod| !pod.is_finished()) {
                let Some(node) = pod.node.as_deref().and_then(ready) else { continue };
                if pod.has_mounted {
                    signs.push(Sign::Mounted(volume, pod, node));
                } else if self.links.failed_mount(pod, same).is_none() {
                    signs.push(Sign::Mounting(volume, pod, node));
                }
            }
            for attachment in self.links.attachments_of(same) {
                if let Some(node) = ready(&attachment.node) {
                    signs.push(Sign::Attached(volume, node));
                }
            }
        }
        for &vendor in self.links.vendor_volumes_of(volume) {
            if ready(&vendor.node).is_some() {
                signs.push(Sign::Replica(volume, vendor));
            }
        }
        signs
    }
}
