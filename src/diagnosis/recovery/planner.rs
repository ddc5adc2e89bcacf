//! Puts a plan together: first the nodes, then their storage, and last their fences.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    mem,
};

use super::{
    approval::Approval,
    fence::fence,
    give_up::{give_up, spare},
    guards::stays_behind,
    hold::{Held, Hold},
    jobs::{Fence, GiveUp, Job, Move, Plan, Protection, Provision, Spare},
    moving::{moving, resume},
    renewals::Renewals,
    twins::Twins,
    vacancies::Vacancies,
    verdict::{Fact, Named, Request, Standing, Storage, Verdict},
};
use crate::diagnosis::{
    machines::Machines,
    model::{Model, is_on_machines},
    naming::Holder,
    objects::{Reference, Volume},
    question::{Directory, Lookup},
    replicas::ReplicaCounter,
    report::Unanswered,
    snapshot::Snapshot,
};

/// With an `approval`, the plan has only jobs that the user has agreed to.
pub fn plan<'a>(snapshot: &'a Snapshot, request: &'a Request, approval: Option<&Approval>) -> Plan<'a> {
    let model = Model::new(snapshot);
    let machines = Machines::new(&model);
    let twins = Twins::new(&model, &machines);
    let mut planner = Planner {
        model: &model,
        twins: &twins,
        request,
        approval,
        vacancies: Vacancies::new(&model, &twins, request),
        fences: BTreeMap::new(),
        provisions: Vec::new(),
        shortage: None,
        plan: Plan::default(),
        reserved: HashSet::new(),
    };
    let named = planner.look_up_nodes(&machines);
    let accepted = planner.judge_nodes(&named);
    match &request.fact {
        Fact::PoweredOff => {}
        Fact::MovedTo(to) => {
            let found = planner.find_storage(&accepted);
            let vain = accepted.keys().find_map(|node| Some((*node, planner.moves_data(node, &found).err()?)));
            if let Some((node, hold)) = vain {
                planner.plan.held.push(Held { node, id: node, object: None, hold });
            } else if let Some(shortage) = planner.shortage.take() {
                planner.plan_protection(&found, to, shortage);
            } else {
                planner.plan_moves(&found, to);
            }
        }
        Fact::DisksLost => {
            let found = planner.find_storage(&accepted);
            planner.plan_give_ups(&found, &named.keys().copied().collect());
        }
    }
    for named in accepted.values() {
        planner.plan_fence(named);
    }
    planner.plan_provisions();
    planner.find_unknown_names();
    planner.plan.drop_promised_reservations();
    planner.plan
}

type Accepted<'n, 'a> = BTreeMap<&'a str, &'n Named<'a>>;

struct Planner<'p, 'a> {
    model: &'p Model<'a>,
    twins: &'p Twins<'p, 'a>,
    request: &'a Request,
    approval: Option<&'p Approval>,
    vacancies: Vacancies<'p, 'a>,
    /// Each accepted node's fence, until it is known whether that goes ahead.
    fences: BTreeMap<&'a str, Fence<'a>>,
    /// Each accepted node's promises to claims that are waiting, until it is known whether any of its jobs goes ahead.
    provisions: Vec<Provision<'a>>,
    /// Why a move would leave a claim waiting.
    shortage: Option<Held<'a>>,
    plan: Plan<'a>,
    /// Each node, with the name of each twin that one of its jobs reserves.
    reserved: HashSet<(&'a str, Box<str>)>,
}

impl<'a> Planner<'_, 'a> {
    fn look_up_nodes(&mut self, machines: &Machines<'_, 'a>) -> BTreeMap<&'a str, Named<'a>> {
        let model = self.model;
        let directory = Directory::new(model);
        let mut found = BTreeMap::new();
        for typed in &self.request.question.nodes {
            let name = match directory.look_up(typed) {
                Lookup::One(name) => name,
                Lookup::Unknown => {
                    let suggestions = directory.suggestions(typed);
                    self.plan.unanswered.push(Unanswered::UnknownName { name: typed, suggestions });
                    typed
                }
                Lookup::Several(nodes) => {
                    self.plan.unanswered.push(Unanswered::AmbiguousName { name: typed, nodes });
                    continue;
                }
            };
            let node = model.nodes.get(name);
            let mut standings = vec![Standing { name, node }];
            // What is known of a missing node may be only its hostname, and it would return under the name as typed.
            if node.is_none() && name != typed {
                standings.push(Standing { name: typed, node: None });
            }
            let machine = (!model.nodes.is_ready(name)).then(|| machines.of(name));
            found.insert(name, Named { name, node, verdict: Verdict { standings }, machine });
        }
        found
    }

    /// Returns the nodes that nothing refuses. What an earlier run has deleted is made again even for the others.
    fn judge_nodes<'n>(&mut self, all: &'n BTreeMap<&'a str, Named<'a>>) -> Accepted<'n, 'a> {
        let model = self.model;
        let mut accepted = Accepted::new();
        for named in all.values() {
            let mut judged = named.is_seen(model);
            if judged.is_ok() {
                for (bearer, memo) in model.unfinished_on(named.name) {
                    let job = resume(model, named, bearer, memo).map(Job::Resume);
                    self.add(named.name, &memo.uid, &bearer.object, job);
                }
                judged = self.may_go_on(named);
            }
            match judged {
                Ok(()) => _ = accepted.insert(named.name, named),
                Err(hold) => self.plan.held.push(Held { node: named.name, id: named.name, object: None, hold }),
            }
            self.plan.signs.extend(named.traces().iter().map(|trace| (named.name, trace.clone())));
        }
        accepted
    }

    fn may_go_on(&mut self, named: &Named<'a>) -> Result<(), Hold<'a>> {
        named.may_be_down(self.model, self.request)?;
        if let Some(approval) = self.approval {
            approval.still_fits(&named.verdict)?;
        }
        if let Fact::MovedTo(to) = &self.request.fact
            && !self.model.nodes.is_ready(to)
        {
            return Err(Hold::TargetNotReady(to));
        }
        let mut fence = fence(self.model, self.twins, named)?;
        let renewals = Renewals::new(self.model, self.twins, self.request, named.name, &mut self.vacancies);
        match renewals.provide(fence.as_mut()) {
            Ok(promises) => {
                for promise in promises {
                    self.provisions.push(Provision { verdict: named.verdict.clone(), promise });
                }
            }
            Err(hold) if self.request.is_a_move() => {
                self.shortage = Some(Held { node: named.name, id: named.name, object: None, hold });
            }
            Err(hold) => return Err(hold),
        }
        if let Some(fence) = fence {
            self.fences.insert(named.name, fence);
        }
        Ok(())
    }

    /// `leaving` has every node that the user has named, since no replica there keeps its data.
    fn plan_give_ups(&mut self, found: &[Storage<'_, 'a>], leaving: &BTreeSet<&'a str>) {
        let Planner { model, twins, request, .. } = *self;
        let replicas = ReplicaCounter::new(model, leaving);
        for storage in found.iter().filter(|storage| storage.is_chosen()) {
            let Some(claim) = storage.claim else { continue };
            let job = give_up(model, twins, &replicas, storage, claim)
                .and_then(|job| Ok(GiveUp { promises: Vec::from_iter(self.vacancies.take_for(&job)?), ..job }));
            self.add(storage.node(), &claim.object.uid, &claim.object, job.map(Job::GiveUp));
        }

        let give_ups = self.plan.jobs.iter().filter(|job| matches!(job, Job::GiveUp(_)));
        let giving_up = BTreeSet::from_iter(give_ups.map(|job| job.verdict().node()));
        for storage in found.iter().filter(|storage| storage.claim.is_none()) {
            let Some(volume) = storage.volume.filter(|volume| !volume.is_written_off()) else { continue };
            if request.claims.is_empty() {
                let job = spare(model, twins, storage, volume).map(Job::Spare);
                self.add(storage.node(), &volume.object.uid, &volume.object, job);
            } else if giving_up.contains(storage.node()) {
                // A new claim could otherwise be given another disk of the same machine.
                self.write_off(storage, volume);
            }
        }
    }

    fn plan_moves(&mut self, found: &[Storage<'_, 'a>], to: &'a str) {
        let Planner { model, twins, .. } = *self;
        let mut staying = Vec::new();
        for storage in found {
            let Some(volume) = storage.volume else { continue };
            if stays_behind(twins, storage.node(), volume) {
                staying.push((storage, volume));
            } else if storage.is_chosen() {
                let job = moving(model, twins, storage, volume, to).map(Job::Move);
                self.add(storage.node(), &volume.object.uid, storage.shown(volume), job);
            }
        }
        let is_undisputed = self.request.claims.is_empty() && self.plan.held.is_empty();
        if is_undisputed || self.plan.jobs.iter().any(|job| matches!(job, Job::Move(_))) {
            for (storage, volume) in staying {
                self.write_off(storage, volume);
            }
        }
    }

    /// A run that moved no data and exited with 0 would pass for a finished move, and the provisioner would be started.
    fn moves_data(&self, from: &str, found: &[Storage<'_, 'a>]) -> Result<(), Hold<'a>> {
        let Planner { model, twins, request, .. } = *self;
        if self.approval.is_some() || !self.plan.jobs.is_empty() || !self.plan.held.is_empty() {
            return Ok(());
        }
        let volumes = model.snapshot.volumes.iter();
        let mut moved = volumes.filter(|volume| volume.earlier_nodes().any(|node| node == from));
        if found.iter().any(|storage| storage.volume.is_some_and(Volume::may_have_data)) {
            let is_a_rerun = moved.any(|volume| volume.claim.as_ref().is_some_and(|claim| request.names(claim.key())));
            if !is_a_rerun && !found.iter().any(Storage::is_chosen) {
                return Err(Hold::NothingNamed);
            }
        } else if !moved.any(Volume::may_have_data)
            && let Some(other) = twins.expected().find(|other| model.cut_off.contains_key(&*other.volume.object.name))
        {
            return Err(Hold::NothingToMove(other.node, other.volume));
        }
        Ok(())
    }

    /// Finding a disk can take hours, and needs the provisioner. So a move that is sound but for the `shortage`
    /// reserves its twins. If none is sound, that is all that the user is told.
    fn plan_protection(&mut self, found: &[Storage<'_, 'a>], to: &'a str, shortage: Held<'a>) {
        let Planner { model, twins, .. } = *self;
        let mut unsound = Vec::new();
        for storage in found.iter().filter(|storage| storage.is_chosen()) {
            let node = storage.node();
            let Some(volume) = storage.volume.filter(|volume| !stays_behind(twins, node, volume)) else { continue };
            match moving(model, twins, storage, volume, to) {
                Ok(Move { verdict, to, mut twins, guards, .. }) => {
                    // A twin on another Node may be the very disk that is short.
                    twins.retain(|reservation| model.reaching(reservation.twin).any(|node| node.name() == to.name()));
                    let hold = Hold::MoveWaits(to.name(), Box::new(shortage.hold));
                    if !twins.is_empty() || !guards.is_empty() {
                        let job = Job::Protect(Protection { verdict, to, twins, guards });
                        self.add(node, &to.object.uid, &to.object, Ok(job));
                    }
                    return self.plan.held.push(Held { hold, ..shortage });
                }
                Err(hold) => {
                    unsound.push(Held { node, id: &volume.object.uid, object: Some(storage.shown(volume)), hold })
                }
            }
        }
        if unsound.is_empty() {
            self.plan.held.push(shortage);
        }
        self.plan.held.extend(unsound);
    }

    /// This needs no checks of its own, since it loses nothing and only goes along with the node's other jobs.
    fn write_off(&mut self, storage: &Storage<'_, 'a>, volume: &'a Volume) {
        if !volume.is_written_off() && !volume.object.is_kept {
            let job = Job::Spare(Spare { verdict: storage.verdict(), volume });
            self.add(storage.node(), &volume.object.uid, &volume.object, Ok(job));
        }
    }

    /// Finds the volumes that only the accepted nodes can reach, and the claims that have lost a volume there.
    fn find_storage<'n>(&mut self, accepted: &Accepted<'n, 'a>) -> Vec<Storage<'n, 'a>> {
        let model = self.model;
        let mut found = Vec::new();
        for volume in &model.snapshot.volumes {
            let claim = model.links.claim_of(volume);
            let is_named = claim.is_some_and(|claim| self.request.names(claim.object.key()));
            let is_correctable = self.request.is_a_move() && volume.unconfirmed_origin().is_some();
            let may_be_on_ready = is_named || is_correctable;
            let (on, is_confined) = self.nodes_of(volume, may_be_on_ready);
            let nodes = Vec::from_iter(on.iter().filter_map(|name| accepted.get(name).copied()));
            let Some(first) = nodes.first() else { continue };
            if is_confined && nodes.len() == on.len() {
                if may_be_on_ready || !nodes.iter().any(|named| named.is_ready()) {
                    found.push(Storage { request: self.request, nodes, claim, volume: Some(volume) });
                }
            } else if let Some(claim) = claim
                && (is_named || (self.request.claims.is_empty() && is_on_machines(volume)))
            {
                self.add(first.name, &claim.object.uid, &claim.object, Err(Hold::NotConfined));
            }
        }
        for claim in model.snapshot.claims.iter().filter(|claim| claim.is_lost) {
            let named = claim.selected_node.as_deref().and_then(|name| accepted.get(name));
            if let Some(named) = named.filter(|_| model.links.volume_of(claim).is_none()) {
                found.push(Storage { request: self.request, nodes: vec![named], claim: Some(claim), volume: None });
            }
        }
        found
    }

    /// The nodes that `volume` is put down to, and whether its selector admits those alone and names each of them.
    fn nodes_of(&self, volume: &'a Volume, may_be_on_ready: bool) -> (BTreeSet<&'a str>, bool) {
        let model = self.model;
        let cut_off = model.cut_off.get(&*volume.object.name);
        if cut_off.is_none() && !may_be_on_ready {
            return (BTreeSet::new(), false);
        }
        let named = model.named_by(&volume.selector, Holder::Storage);
        let mut nodes = named.nodes.clone();
        nodes.extend(cut_off.iter().flat_map(|cut_off| cut_off.nodes.iter()));
        nodes.extend(model.reaching(volume).map(|node| node.name()));
        let is_confined = !named.is_open && nodes == named.nodes;
        (nodes, is_confined)
    }

    /// If all that the user has asked for on a node is held back, the fact is in doubt, and the node is left as it is.
    fn plan_fence(&mut self, named: &Named<'a>) {
        let has_work = self.jobs_on(named.name).any(|job| matches!(job, Job::GiveUp(_) | Job::Move(_)));
        let is_in_doubt = self.plan.held.iter().any(|held| held.node == named.name);
        let is_wanted = match self.approval {
            Some(approval) => approval.covers(named.name) && !is_in_doubt,
            None => self.request.claims.is_empty() && !is_in_doubt,
        };
        if (has_work || is_wanted)
            && let Some(fence) = self.fences.remove(named.name)
        {
            self.push(Job::Fence(fence));
        }
    }

    fn plan_provisions(&mut self) {
        let mut provided = HashSet::new();
        for provision in mem::take(&mut self.provisions) {
            let goes_ahead = self.jobs_on(provision.verdict.node()).any(|job| !matches!(job, Job::Resume(_)));
            // A claim can be waiting for the disks of several nodes.
            if goes_ahead && provided.insert(&provision.promise.claim.object.uid) {
                self.plan.jobs.push(Job::Provide(provision));
            }
        }
    }

    fn jobs_on(&self, node: &str) -> impl Iterator<Item = &Job<'a>> {
        let is_on_it = move |job: &&Job<'a>| job.verdict().standings().iter().any(|standing| standing.name == node);
        self.plan.jobs.iter().filter(is_on_it)
    }

    /// A claim that has been given up may be gone for good, and is no mistake.
    fn find_unknown_names(&mut self) {
        let Model { snapshot, links, .. } = self.model;
        for key @ (namespace, name) in &self.request.claims {
            let had_it = |volume: &Volume| volume.claim.as_ref().is_some_and(|own| own.key() == (namespace, name));
            let is_noted = links.memos().any(|(_, memo)| memo.deleted().key() == (namespace, name));
            if links.claim(namespace, name).is_none() && !snapshot.volumes.iter().any(had_it) && !is_noted {
                self.plan.unknown_claims.push(key);
            }
        }
        for name in self.request.new_volumes.iter().filter(|name| links.volume(name).is_none()) {
            self.plan.unknown_volumes.push(name);
        }
    }

    fn add(&mut self, node: &'a str, id: &'a str, object: &'a Reference, mut job: Result<Job<'a>, Hold<'a>>) {
        if let (Some(approval), Ok(planned)) = (self.approval, &job) {
            if !approval.covers(id) {
                return;
            }
            job = approval.loses_no_more(planned).and(job);
        }
        match job {
            Ok(job) => self.push(job),
            Err(hold) => self.plan.held.push(Held { node, id, object: Some(object), hold }),
        }
    }

    /// A node's jobs stop together if a twin cannot be reserved, so the first that needs one reserves it for all.
    fn push(&mut self, mut job: Job<'a>) {
        let node = job.verdict().node();
        if let Job::Fence(Fence { twins, .. }) | Job::GiveUp(GiveUp { twins, .. }) | Job::Move(Move { twins, .. }) =
            &mut job
        {
            twins.retain(|reservation| self.reserved.insert((node, reservation.twin.object.name.clone())));
        }
        if let Job::Move(Move { guards, .. }) | Job::Protect(Protection { guards, .. }) = &mut job {
            guards.retain(|guard| self.reserved.insert((node, guard.object.name.clone())));
        }
        self.plan.jobs.push(job);
    }
}
