//! Finds the volumes that may stand for a dead machine's disks under another node's name.
//!
//! local-static-provisioner publishes each disk again when its machine gets a new name, or the disk is put in another.
//! A claim that got such a *twin* would see the data, and have it wiped on release. A twin looks exactly like a new,
//! empty disk, and a new claim can get any free volume. So each unclaimed volume counts as a twin if it has the path of
//! any dead machine's disk, and has appeared late enough to be that disk.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet},
};

use jiff::{SignedDuration, Timestamp};

use super::{
    hold::{Hold, Twin, none_is_kept},
    jobs::Reservation,
};
use crate::diagnosis::{
    machines::{Lead, Machines},
    model::Model,
    node_sets::{Fields, admits},
    objects::{Node, Volume},
    signs::Sign,
};

/// A Node dates only the last change of its readiness. Its disks can have been taken out well before that.
pub(super) const BEFORE_AN_OUTAGE: SignedDuration = SignedDuration::from_hours(7 * 24);

/// A volume with data, and a node whose machine may still have its disk.
#[derive(Clone, Copy)]
pub(super) struct Astray<'a> {
    pub volume: &'a Volume,
    pub node: &'a str,
    /// Whether a Pod uses it since a move that a witness or the user has confirmed. Only a witness then makes a twin.
    pub is_settled: bool,
}

/// What is astray from every dead machine, whether or not the user has named it, and the twins of that.
pub(super) struct Twins<'t, 'a> {
    model: &'t Model<'a>,
    machines: &'t Machines<'t, 'a>,
    pub astray: Vec<Astray<'a>>,
    /// A fence seldom needs these, and finding them compares each volume that is astray with each free one.
    all: OnceCell<Vec<Twin<'a>>>,
    exposed: OnceCell<Result<Vec<Reservation<'a>>, Hold<'a>>>,
    suspects: OnceCell<BTreeMap<&'a str, &'a Volume>>,
}

impl<'t, 'a> Twins<'t, 'a> {
    pub fn new(model: &'t Model<'a>, machines: &'t Machines<'t, 'a>) -> Self {
        Twins {
            model,
            machines,
            astray: all_astray(model),
            all: OnceCell::new(),
            exposed: OnceCell::new(),
            suspects: OnceCell::new(),
        }
    }

    pub fn all(&self) -> &[Twin<'a>] {
        self.all.get_or_init(|| self.find())
    }

    /// What has to be reserved before any claim is made anew.
    pub fn exposed(&self) -> Result<&[Reservation<'a>], Hold<'a>> {
        let all = self.all().iter().map(|twin| Reservation::of(twin.volume, twin.original));
        self.exposed.get_or_init(|| still_needed(all)).as_deref().map_err(Hold::clone)
    }

    pub fn astray_at(&self, volume: &Volume) -> impl Iterator<Item = &Astray<'a>> {
        self.astray.iter().filter(|astray| has_the_path_of(volume, astray.volume))
    }

    /// Whose disk `volume` may be. If an id or a disk shows which machine its Node is, no other counts.
    pub fn owners_of(&self, volume: &Volume) -> Vec<Twin<'a>> {
        let mut owners = Vec::from_iter(self.all().iter().filter(|twin| twin.volume.object == volume.object).copied());
        let is_firm = |twin: &Twin<'a>| self.lead(twin.original_node, twin.node) == Some(Lead::Firm);
        if owners.iter().any(is_firm) {
            owners.retain(is_firm);
        }
        owners
    }

    /// Whether `volume` can be the disk of `original` alone, so that giving it to that one's claim loses nothing.
    pub fn is_only_of(&self, volume: &'a Volume, node: &Node, original: Option<&Volume>) -> bool {
        let is_it = |twin: &Twin<'a>| original.is_some_and(|original| original.object == twin.original.object);
        !self.is_taken(volume, node) && self.owners_of(volume).iter().all(is_it)
    }

    /// Whether the cluster shows that the disk of `volume` on `node` is or was another volume's.
    pub fn is_taken(&self, volume: &'a Volume, node: &Node) -> bool {
        let was_moved_away = self.astray_at(volume).any(|astray| astray.node == node.name());
        let is_shared = sharers(self.model, volume, node).any(|other| volume.is_reserved() || !other.is_reserved());
        volume.is_guard() || was_moved_away || is_shared
    }

    /// What is astray, has not been given up, and would be published again wherever its disk turned up.
    pub fn expected(&self) -> impl Iterator<Item = &Astray<'a>> {
        let is_wanted = |volume: &Volume| volume.publisher.is_some() && !volume.is_written_off();
        self.astray.iter().filter(move |astray| !astray.is_settled && is_wanted(astray.volume))
    }

    /// The unclaimed volumes that could be a dead machine's disk, by name. That can turn up at any path, in a new Node
    /// or in an old one, so these are more than the twins.
    pub fn suspects(&self) -> &BTreeMap<&'a str, &'a Volume> {
        self.suspects.get_or_init(|| self.find_suspects())
    }

    /// What is astray at the path of `volume`, from other nodes than `from`.
    pub fn rivals(&self, from: &str, volume: &Volume) -> Vec<Astray<'a>> {
        self.astray_at(volume).filter(|other| other.node != from).copied().collect()
    }

    /// How surely the node `name` has died and become `node`.
    pub fn lead(&self, name: &'a str, node: &Node) -> Option<Lead> {
        if self.model.nodes.is_ready(name) {
            return None;
        }
        self.machines.of(name).leads().get(node.name()).copied()
    }

    /// The Ready Nodes that the node `name` has most likely become, if it has died.
    pub fn successors(&self, name: &'a str) -> BTreeSet<&'a str> {
        if self.model.nodes.is_ready(name) {
            return BTreeSet::new();
        }
        self.machines.of(name).successors()
    }

    fn find(&self) -> Vec<Twin<'a>> {
        let model = self.model;
        // Reserving a twin settles nothing about whose data it has.
        let mut unclaimed = Vec::from_iter(&model.snapshot.volumes);
        unclaimed.retain(|volume| !volume.may_have_data() && !volume.is_guard() && !is_accounted_for(model, volume));
        unclaimed.retain(|volume| !volume.is_written_off() || !model.cut_off.contains_key(&*volume.object.name));

        let mut twins = Vec::new();
        for &Astray { volume: original, node: original_node, is_settled } in &self.astray {
            let candidates = Vec::from_iter(unclaimed.iter().copied().filter(|other| has_the_path_of(original, other)));
            if candidates.is_empty() {
                continue;
            }
            let leads = self.machines.of(original_node).leads();
            for volume in candidates {
                // A Node that is down may only be rebooting, so it counts too.
                for node in model.reaching(volume).filter(|node| !admits(&original.selector, node, Fields::Matched)) {
                    let twin = Twin { volume, node, original, original_node };
                    if leads.contains_key(node.name()) || (!is_settled && is_late_enough(model, &twin)) {
                        twins.push(twin);
                    }
                }
            }
        }
        twins
    }

    fn find_suspects(&self) -> BTreeMap<&'a str, &'a Volume> {
        let model = self.model;
        let unsettled = self.astray.iter().filter(|astray| !astray.is_settled);
        let dead = BTreeSet::from_iter(unsettled.map(|astray| astray.node));
        let successors = BTreeSet::from_iter(dead.into_iter().flat_map(|node| self.successors(node)));
        let earliest = self.expected().map(|astray| earliest_move(model, astray.node, astray.volume)).min();

        let mut suspects = BTreeMap::from_iter(self.all().iter().map(|twin| (&*twin.volume.object.name, twin.volume)));
        for volume in model.snapshot.volumes.iter().filter(|volume| !volume.may_have_data()) {
            for node in model.reaching(volume).filter(|node| node.is_ready()) {
                let appeared = volume.object.created.max(node.object.created);
                let is_late = earliest.is_some_and(|earliest| appeared > earliest) && !node.is_cloud_instance();
                if is_late || successors.contains(node.name()) {
                    suspects.insert(&volume.object.name, volume);
                }
            }
        }
        suspects
    }
}

/// The other volumes that stand for the same disk of `node` as `volume`.
fn sharers<'a>(model: &Model<'a>, volume: &Volume, node: &Node) -> impl Iterator<Item = &'a Volume> {
    let volumes = model.snapshot.volumes.iter();
    volumes.filter(move |other| has_the_path_of(volume, other) && admits(&other.selector, node, Fields::Matched))
}

/// Whether `volume` is reserved beside another whose move there has been confirmed, and so is known to be its disk.
fn is_accounted_for<'a>(model: &Model<'a>, volume: &'a Volume) -> bool {
    let is_confirmed = |other: &Volume| other.moved_from.is_some() && other.unconfirmed_since.is_none();
    volume.is_reserved() && model.reaching(volume).any(|node| sharers(model, volume, node).any(is_confirmed))
}

/// Giving a volume up or moving it rests on a user's word, so it stays astray from each node that it has had.
fn all_astray<'a>(model: &Model<'a>) -> Vec<Astray<'a>> {
    let mut astray = Vec::new();
    for volume in model.snapshot.volumes.iter().filter(|volume| volume.may_have_data()) {
        if let Some(cut_off) = model.cut_off.get(&*volume.object.name) {
            for &node in cut_off.nodes.iter() {
                astray.push(Astray { volume, node, is_settled: false });
            }
        }
        for node in volume.earlier_nodes() {
            // A Pod starts just as well on another disk at the same path, so use alone confirms nothing.
            let is_settled = volume.unconfirmed_since.is_none() && model.signs_on(volume).into_iter().any(Sign::is_use);
            // A Ready Node is a witness of its own name, whichever machine has that by now.
            if !is_settled || !model.nodes.is_ready(node) {
                astray.push(Astray { volume, node, is_settled });
            }
        }
    }
    astray
}

/// With no witness, only the times can tell. They are not asked about data that its owner has released to be erased.
fn is_late_enough<'a>(model: &Model<'a>, twin: &Twin<'a>) -> bool {
    let appeared = twin.volume.object.created.max(twin.node.object.created);
    let is_wanted = model.links.claim_of(twin.original).is_some() || twin.original.is_retained();
    is_wanted && !twin.node.is_cloud_instance() && appeared > earliest_move(model, twin.original_node, twin.original)
}

/// Leaves out the volumes that no claim can get and nothing can erase, and has each of the others once.
pub(super) fn still_needed<'a>(
    wanted: impl IntoIterator<Item = Reservation<'a>>,
) -> Result<Vec<Reservation<'a>>, Hold<'a>> {
    let mut needed = Vec::from_iter(wanted);
    needed.retain(|Reservation { twin, .. }| !twin.is_reserved() || !twin.is_retained());
    needed.sort_by_key(|reservation| reservation.twin.object.key());
    needed.dedup_by_key(|reservation| reservation.twin.object.key());
    none_is_kept(needed.iter().map(|reservation| &reservation.twin.object))?;
    Ok(needed)
}

/// The other volumes that `node` reaches at the path of `volume`, but for those that were moved along with it `from` a
/// node.
pub(super) fn twins_on<'a>(model: &Model<'a>, volume: &Volume, from: &str, node: &Node) -> Vec<&'a Volume> {
    let mut twins = Vec::new();
    for other in sharers(model, volume, node) {
        // One that left before `volume` was made was of an earlier machine of that name.
        let was_moved_along = other.moved_from.as_deref() == Some(from) && !other.object.is_older_than(&volume.object);
        if !was_moved_along {
            twins.push(other);
        }
    }
    twins
}

/// Whether `other` would be the disk of `volume`, if the two were on one machine.
fn has_the_path_of(volume: &Volume, other: &Volume) -> bool {
    other.disk.is_same_as(&volume.disk)
        && other.object.name != volume.object.name
        && !other.selector.admits_every_node()
}

/// The earliest time at which the disk of `volume` can have left the node `name`.
pub(super) fn earliest_move<'a>(model: &Model<'a>, name: &str, volume: &'a Volume) -> Option<Timestamp> {
    if volume.unconfirmed_since.is_some() {
        return volume.unconfirmed_since;
    }
    let before_outage = outage_of(model, name).and_then(|since| since.checked_sub(BEFORE_AN_OUTAGE).ok());
    // A claim that was given a volume back has not been seen to reach it.
    let claim = model.links.claim_of(volume).filter(|_| volume.given_up_with.is_none());
    let claimed = claim.and_then(|claim| claim.object.created);
    before_outage.max(claimed).max(volume.object.created)
}

pub(super) fn outage_of(model: &Model<'_>, name: &str) -> Option<Timestamp> {
    model.nodes.get(name)?.outage.as_ref()?.since
}
