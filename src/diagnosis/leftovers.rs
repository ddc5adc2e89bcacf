//! Finds the objects other than Pods that are tied to a node: storage, the catalogue's objects, and mentions.

use std::{collections::BTreeSet, rc::Rc};

use super::{
    constraint::{Cause, Constraint},
    item::{Item, Placed, Status, Subject},
    mention::Mention,
    model::{MOST_OF_A_GROUP, Model},
    objects::{Node, Reference, Volume},
};

pub fn stranded<'a>(model: &Model<'a>) -> Vec<Placed<'a>> {
    let missing = |names: &mut dyn Iterator<Item = &&'a str>| -> Vec<&'a str> {
        names.copied().filter(|name| model.nodes.get(name).is_none()).collect()
    };
    let mut found = Vec::new();
    for cut_off in model.cut_off.values().filter(|cut_off| cut_off.is_unreachable && !model.is_given_up(cut_off.volume))
    {
        let nodes = missing(&mut cut_off.nodes.iter());
        found.extend(volume_and_claim(model, cut_off.volume, Status::Stranded, &cut_off.nodes, nodes));
    }
    for claim in &model.snapshot.claims {
        let Some(node) = claim.selected_node.as_deref() else { continue };
        let constraint = if claim.is_lost && !model.nodes.is_ready(node) {
            Constraint::Lost(claim)
        } else if claim.volume.is_none() && model.nodes.get(node).is_none() {
            Constraint::SelectedNode(claim, node)
        } else {
            continue;
        };
        let causes = vec![model.cause(constraint, None)];
        let item = Item { object: &claim.object, status: Status::Stranded, subject: Subject::Claim, causes };
        found.push(Placed { item, nodes: vec![node] });
    }
    for capacity in &model.snapshot.capacities {
        if let Some(named) = model.unreachable(capacity) {
            let item = plain(&capacity.object, Status::Stranded, Subject::Capacity);
            found.push(Placed { item, nodes: missing(&mut named.nodes.iter()) });
        }
    }
    found
}

/// The volumes, with their claims, that only the `leaving` Nodes can reach.
pub fn at_risk<'a>(model: &Model<'a>, leaving: &BTreeSet<&'a str>) -> Vec<Placed<'a>> {
    let mut found = Vec::new();
    for volume in model.snapshot.volumes.iter().filter(|_| !leaving.is_empty()) {
        if model.is_given_up(volume) && model.cut_off.contains_key(&*volume.object.name) {
            continue;
        }
        let nodes: BTreeSet<&str> = if volume.selector.admits_every_node() {
            // A directory that names no node is on whichever one has used it.
            let claim = model.links.claim_of(volume).filter(|_| volume.disk.path().is_some());
            let users = claim.into_iter().flat_map(|claim| model.links.pods_using(claim));
            users.filter_map(|pod| pod.node.as_deref()).filter(|node| leaving.contains(node)).collect()
        } else if model.reaching(volume).all(|node| leaving.contains(node.name())) {
            model.reaching(volume).take(MOST_OF_A_GROUP).map(Node::name).collect()
        } else {
            continue;
        };
        let nodes = Vec::from_iter(nodes);
        found.extend(volume_and_claim(model, volume, Status::AtRisk, &Rc::from(&*nodes), nodes));
    }
    found
}

fn volume_and_claim<'a>(
    model: &Model<'a>,
    volume: &'a Volume,
    status: Status,
    confined_to: &Rc<[&'a str]>,
    nodes: Vec<&'a str>,
) -> Vec<Placed<'a>> {
    let claim = model.links.claim_of(volume);
    let item = plain(&volume.object, status, Subject::Volume(volume, claim, confined_to.clone()));
    let mut found = vec![Placed { item, nodes: nodes.clone() }];
    if let Some(claim) = claim {
        let cause = Cause { constraint: Constraint::Volume(claim, volume), nodes: confined_to.clone(), obstacle: None };
        found.push(Placed {
            item: Item { object: &claim.object, status, subject: Subject::Claim, causes: vec![cause] },
            nodes,
        });
    }
    found
}

pub fn catalogued<'a>(model: &Model<'a>) -> Vec<Placed<'a>> {
    let mut found = Vec::new();
    for catalogued in &model.snapshot.catalogued {
        let Some(finding) = &catalogued.finding else { continue };
        let mut attachments = model.links.attachments_to(&catalogued.node).iter();
        let subject = match attachments.find(|attachment| attachment.object.uid == catalogued.object.uid) {
            Some(attachment) => Subject::Attachment(finding, users_of(model, attachment.volume.as_deref())),
            None => Subject::Catalogued(finding),
        };
        let item = plain(&catalogued.object, Status::Catalogued(finding.status()), subject);
        found.push(Placed { item, nodes: vec![&catalogued.node] });
    }
    found
}

fn users_of<'a>(model: &Model<'a>, volume: Option<&str>) -> Vec<&'a Reference> {
    let Some(volume) = volume.and_then(|name| model.links.volume(name)) else { return Vec::new() };
    let mut users = vec![&volume.object];
    if let Some(claim) = model.links.claim_of(volume) {
        users.push(&claim.object);
        users.extend(model.links.pods_using(claim).iter().map(|pod| &pod.object));
    }
    users
}

/// What `--everywhere` has found, and the vendors' records of data on nodes that are gone.
pub fn mentions<'a>(model: &Model<'a>) -> Vec<Placed<'a>> {
    let mut found = Vec::new();
    for vendor in model.snapshot.vendor_volumes.iter().filter(|vendor| model.nodes.get(&vendor.node).is_none()) {
        let volume = vendor.handle.as_deref().and_then(|handle| model.links.volumes_with_handle(handle).first());
        let item = plain(&vendor.object, Status::Mention, Subject::VendorVolume(vendor, volume.copied()));
        found.push(Placed { item, nodes: vec![&vendor.node] });
    }
    let is_the_node =
        |mention: &&Mention| mention.object.kind.resource == "nodes" && mention.object.name == mention.node;
    for mention in model.snapshot.mentions.iter().filter(|mention| !is_the_node(mention)) {
        let item = plain(&mention.object, Status::Mention, Subject::Mention(mention));
        found.push(Placed { item, nodes: vec![&mention.node] });
    }
    found
}

fn plain<'a>(object: &'a Reference, status: Status, subject: Subject<'a>) -> Item<'a> {
    Item { object, status, subject, causes: Vec::new() }
}
