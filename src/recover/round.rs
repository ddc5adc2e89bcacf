//! Carries out one plan, in phases. No job starts a phase before every job has ended the one before.

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
};

use anyhow::Result;

use super::{documents::Securing, edit::collection_of, setback::Setback, steps::Steps, writer::Writer};
use crate::{
    api::{AT_ONCE, VOLUMES},
    backup::Archive,
    diagnosis::{
        objects::{Memo, Pod, Reference, Sequel, Volume},
        recovery::{Action, Fence, GiveUp, Job, Reservation, Resume, Step},
    },
    task::join_some,
};

pub trait Observer {
    /// A job has turned out to need another step.
    fn added(&self, job: &Job<'_>, step: &Step<'_>);

    fn ended(&self, action: Action, object: &Reference, result: Result<(), &Setback>);
}

pub struct Round<'a, O> {
    writer: Writer<'a>,
    observer: &'a O,
    jobs: &'a [Job<'a>],
    /// The jobs that have met a setback, by id.
    halted: RefCell<HashMap<&'a str, Halt>>,
}

/// A job has met a setback, which the observer has been told. Of two, the one that comes later here applies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Halt {
    /// A new plan may get further.
    UntilNextPlan,
    ForGood,
}

/// A job whose memo is written.
struct Noted<'a> {
    job: &'a Job<'a>,
    memo: Memo,
    bearer: String,
}

/// A job that has only its last writes left.
struct LastWrites<'n, 'a> {
    job: &'a Job<'a>,
    memo: &'n Memo,
    bearer: Option<Volume>,
    waiting_pod: Option<Pod>,
}

impl<'a, O: Observer> Round<'a, O> {
    pub fn new(writer: Writer<'a>, observer: &'a O, jobs: &'a [Job<'a>]) -> Self {
        Round { writer, observer, jobs, halted: RefCell::default() }
    }

    /// Returns the ids of the jobs that are to be planned again. An error means that the backup cannot be written.
    pub async fn carry_out(self, archive: &mut Archive) -> Result<HashSet<&'a str>> {
        self.save(archive, self.jobs.iter().flat_map(Job::touched)).await?;

        // A later plan cannot tell which volumes this one has taken out of use, so waiting claims are served first.
        let (provisions, mut jobs) = self.jobs.iter().partition::<Vec<_>, _>(|job| matches!(job, Job::Provide(_)));
        self.phase(&provisions, |job| job, async |job| self.reserve(archive, job).await).await;
        self.halt_nodes_of(&jobs, |_| true);
        self.phase(&jobs, |job| job, async |job| self.retain(archive, job).await).await;
        jobs.retain(|job| !matches!(job, Job::Spare(_)));
        self.phase(&jobs, |job| job, async |job| self.reserve(archive, job).await).await;
        self.halt_nodes_of(&jobs, |_| true);
        let noted = self.phase(&jobs, |job| job, async |job| self.note(archive, job).await).await;
        let noted = Vec::from_iter(noted.into_iter().flatten());
        self.halt_nodes_of(&jobs, |_| true);
        self.phase(&jobs, |job| job, async |job| self.fence(archive, job).await).await;
        self.halt_nodes_of(&jobs, |job| matches!(job, Job::Fence(_)));
        let endings = self.phase(&noted, |noted| noted.job, async |noted| self.replace(archive, noted).await).await;

        let bearers = endings.iter().flat_map(|ending| &ending.bearer).map(|bearer| &bearer.object);
        let pods = endings.iter().flat_map(|ending| &ending.waiting_pod).map(|pod| &pod.object);
        self.save(archive, bearers.chain(pods)).await?;
        self.phase(&endings, |ending| ending.job, async |ending| self.end(archive, ending).await).await;

        Ok(self.halted.take().into_iter().filter(|(_, halt)| *halt == Halt::UntilNextPlan).map(|(id, _)| id).collect())
    }

    async fn save<'r>(&self, archive: &mut Archive, objects: impl Iterator<Item = &'r Reference>) -> Result<()> {
        let originals = objects.map(|object| (collection_of(object), &*object.name, &*object.uid)).collect();
        // Nothing is written once a stop is requested, so there is then nothing to save.
        self.writer.stop.cancels(archive.add(self.writer.cluster, originals)).await.unwrap_or(Ok(()))
    }

    /// Does `work` for each of `items` whose job has not been halted, and returns the results of those that succeed.
    async fn phase<'i, I, T>(
        &self,
        items: &'i [I],
        job_of: impl Fn(&'i I) -> &'a Job<'a>,
        work: impl AsyncFn(&'i I) -> Result<T, Halt>,
    ) -> Vec<T> {
        let going = Vec::from_iter(items.iter().filter(|item| !self.halted.borrow().contains_key(job_of(item).id())));
        let results = join_some(AT_ONCE, going.iter().map(|item| work(item))).await;
        let mut succeeded = Vec::new();
        for (item, result) in going.into_iter().zip(results) {
            match result {
                Ok(value) => succeeded.push(value),
                Err(halt) => _ = self.halted.borrow_mut().insert(job_of(item).id(), halt),
            }
        }
        succeeded
    }

    /// Halts the `unfinished` jobs of each node where a job that `matters` has been halted. What has been deleted is
    /// still made again.
    fn halt_nodes_of(&self, unfinished: &[&'a Job<'a>], matters: impl Fn(&Job<'_>) -> bool) {
        let mut halted = self.halted.borrow_mut();
        let mut nodes = HashMap::new();
        for job in self.jobs.iter().filter(|job| matters(job)) {
            if let Some(&halt) = halted.get(job.id()) {
                keep_worse(&mut nodes, job.verdict().node(), halt);
            }
        }
        for job in unfinished.iter().filter(|job| !matches!(job, Job::Resume(_))) {
            for &halt in job.verdict().standings().iter().filter_map(|standing| nodes.get(standing.name)) {
                keep_worse(&mut halted, job.id(), halt);
            }
        }
    }

    fn steps<'s>(&self, archive: &'s Archive, job: &'a Job<'a>) -> Steps<'s>
    where
        'a: 's,
    {
        Steps { writer: self.writer, archive, verdict: job.verdict() }
    }

    /// Tells the observer how a step has ended.
    fn ends(&self, action: Action, object: &Reference, result: Result<(), Setback>) -> Result<(), Halt> {
        self.part_of(action, object, result)?;
        self.observer.ended(action, object, Ok(()));
        Ok(())
    }

    /// Tells the observer only of a setback, since the step has more to do.
    fn part_of<T>(&self, action: Action, object: &Reference, result: Result<T, Setback>) -> Result<T, Halt> {
        result.map_err(|setback| self.halt(action, object, setback))
    }

    fn halt(&self, action: Action, object: &Reference, setback: Setback) -> Halt {
        self.observer.ended(action, object, Err(&setback));
        if setback.is_passing() { Halt::UntilNextPlan } else { Halt::ForGood }
    }

    async fn retain(&self, archive: &Archive, job: &'a Job<'a>) -> Result<(), Halt> {
        let given_up_with = Some(job.verdict().node());
        let plainly = |volume: &&'a Volume| (*volume, Securing::default());
        let mut volumes = Vec::new();
        match job {
            Job::Fence(fence) => volumes.extend(fence.volumes.iter().map(plainly)),
            Job::Spare(spare) => {
                volumes.push((spare.volume, Securing { given_up_with, reserves: true, ..Securing::default() }))
            }
            Job::GiveUp(job) => {
                let securing = Securing { given_up_with, claim: Some(job.claim), ..Securing::default() };
                if let Some(volume) = job.volume {
                    volumes.push((volume, securing));
                }
                volumes.extend(job.other_volumes.iter().map(plainly));
            }
            Job::Move(job) => volumes.push((job.volume, Securing { claim: job.claim, ..Securing::default() })),
            Job::Provide(_) | Job::Protect(_) | Job::Resume(_) => {}
        }
        for (volume, securing) in volumes {
            let action = if securing.reserves && volume.claim.is_none() { Action::Reserve } else { Action::Retain };
            self.ends(action, &volume.object, self.steps(archive, job).secure(volume, securing).await)?;
        }
        Ok(())
    }

    async fn reserve(&self, archive: &Archive, job: &'a Job<'a>) -> Result<(), Halt> {
        for Reservation { twin, .. } in job.twins() {
            let securing = Securing { reserves: true, withdraws_promise: true, ..Securing::default() };
            self.ends(Action::Reserve, &twin.object, self.steps(archive, job).secure(twin, securing).await)?;
        }
        for guard in job.guards() {
            self.ends(Action::Reserve, &guard.object, self.steps(archive, job).guard(guard).await)?;
        }
        for promise in job.promises() {
            self.ends(Action::Reserve, &promise.volume.object, self.steps(archive, job).promise(promise).await)?;
        }
        Ok(())
    }

    async fn note(&self, archive: &Archive, job: &'a Job<'a>) -> Result<Option<Noted<'a>>, Halt> {
        let steps = self.steps(archive, job);
        let (memo, bearer) = match job {
            Job::GiveUp(job) => self.part_of(Action::Delete, &job.claim.object, steps.note_give_up(job).await)?,
            Job::Move(job) => self.part_of(Action::Move, &job.volume.object, steps.note_move(job).await)?,
            Job::Resume(job) => (job.memo.clone(), job.bearer.object.name.to_string()),
            Job::Provide(_) | Job::Fence(_) | Job::Spare(_) | Job::Protect(_) => return Ok(None),
        };
        Ok(Some(Noted { job, memo, bearer }))
    }

    async fn fence(&self, archive: &Archive, job: &'a Job<'a>) -> Result<(), Halt> {
        let Job::Fence(Fence { node, pods, attachments, .. }) = job else { return Ok(()) };
        let steps = self.steps(archive, job);
        if let Some(node) = node {
            return self.ends(Action::Taint, &node.object, steps.taint(node).await);
        }
        for pod in pods {
            self.ends(Action::Delete, &pod.object, steps.remove_pod(pod).await)?;
        }
        for attachment in attachments {
            self.ends(Action::Delete, &attachment.object, steps.detach(attachment).await)?;
        }
        Ok(())
    }

    /// Deletes the claim or the volume, and makes it again where that falls to `recover`.
    async fn replace<'n>(&self, archive: &Archive, noted: &'n Noted<'a>) -> Result<LastWrites<'n, 'a>, Halt> {
        let Noted { job, memo, bearer } = noted;
        let steps = self.steps(archive, job);
        let action = Action::ending(&memo.sequel);
        let deleted = &memo.deleted();
        match job {
            Job::GiveUp(job) => self.give_up(steps, job).await?,
            Job::Move(job) => {
                self.part_of(action, deleted, steps.replace_volume(job, memo).await)?;
                if !self.writer.is_dry_run() {
                    return Err(self.halt(action, deleted, Setback::AwaitsSnapshot));
                }
            }
            Job::Resume(job) => self.resume_move(steps, job).await?,
            Job::Provide(_) | Job::Fence(_) | Job::Spare(_) | Job::Protect(_) => {}
        }
        let waiting_pod = self.part_of(action, deleted, steps.replace_claim(memo).await)?;
        let bearer = self.part_of(action, deleted, self.writer.read::<Volume>(VOLUMES, bearer).await)?;
        Ok(LastWrites { job, memo, bearer: bearer.map(|bearer| bearer.parsed), waiting_pod })
    }

    async fn give_up(&self, steps: Steps<'_>, job: &GiveUp<'_>) -> Result<(), Halt> {
        let claim = &job.claim.object;
        for pod in &job.pods_before {
            self.ends(Action::Delete, &pod.object, steps.remove_pod(pod).await)?;
        }
        for pod in &job.pods_before {
            if let Some(pod) = self.part_of(Action::Delete, claim, steps.remains(*pod).await)? {
                return self.ends(Action::Delete, claim, Err(Setback::PodStays(pod.object.into())));
            }
        }
        self.part_of(Action::Delete, claim, steps.delete_claim(job).await)?;
        for pod in &job.pods_after {
            self.ends(Action::Delete, &pod.object, steps.restart_pod(pod).await)?;
        }
        let remains = self.part_of(Action::Delete, claim, steps.remains(job.claim).await)?;
        self.ends(
            Action::Delete,
            claim,
            remains.map_or(Ok(()), |claim| Err(Setback::Finalizing(claim.object.finalizers))),
        )
    }

    async fn resume_move(&self, steps: Steps<'_>, job: &Resume<'_>) -> Result<(), Halt> {
        let Sequel::Move { to, .. } = &job.memo.sequel else { return Ok(()) };
        let volume = &job.memo.deleted();
        self.part_of(Action::Move, volume, steps.make_volume_again(job.memo).await)?;
        if !job.is_made_again && !self.writer.is_dry_run() {
            return Err(self.halt(Action::Move, volume, Setback::AwaitsSnapshot));
        }
        if let Some(claim) = job.claim {
            self.part_of(Action::Move, volume, steps.rename_selected_node(claim, to).await)?;
        }
        for pod in &job.pods {
            self.ends(Action::Delete, &pod.object, steps.restart_pod(pod).await)?;
        }
        Ok(())
    }

    async fn end(&self, archive: &Archive, ending: &LastWrites<'_, '_>) -> Result<(), Halt> {
        let LastWrites { job, memo, bearer, waiting_pod } = ending;
        let steps = Steps { writer: self.writer, archive, verdict: job.verdict() };
        if let Some(pod) = waiting_pod {
            self.observer.added(job, &Step::delete_pod(pod));
            self.ends(Action::Delete, &pod.object, steps.restart_pod(pod).await)?;
        }
        let forgotten = match bearer {
            Some(bearer) => steps.forget(bearer, memo).await,
            None => Ok(()),
        };
        self.ends(Action::ending(&memo.sequel), &memo.deleted(), forgotten)
    }
}

fn keep_worse<'a>(halts: &mut HashMap<&'a str, Halt>, key: &'a str, halt: Halt) {
    let known = halts.entry(key).or_insert(halt);
    *known = halt.max(*known);
}
