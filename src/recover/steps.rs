//! Each step, as the write that brings an object from any state to the wanted one.

use std::time::Duration;

use serde_json::json;
use tokio::time::{Instant, sleep};

use super::{
    documents::{Securing, guard_volume, moved_volume, stand_in, stand_in_name, unbound_claim},
    edit::{Current, Edit, Retained, Writable, collection_of},
    setback::Setback,
    writer::{Writer, fetch},
};
use crate::{
    api::{CLAIMS, PODS, VOLUMES},
    backup::Archive,
    diagnosis::{
        objects::{Attachment, Claim, Memo, Node, OUT_OF_SERVICE, Pod, SELECTED_NODE, Sequel, UNFINISHED, Volume},
        recovery::{GiveUp, Guard, Maker, Move, Promise, Verdict},
    },
};

/// A controller normally removes its finalizer within a second.
const PATIENCE: Duration = Duration::from_secs(10);
const FIRST_PAUSE: Duration = Duration::from_millis(50);

/// The steps of one job.
#[derive(Clone, Copy)]
pub struct Steps<'a> {
    pub writer: Writer<'a>,
    pub archive: &'a Archive,
    pub verdict: &'a Verdict<'a>,
}

impl Steps<'_> {
    pub async fn secure(&self, judged: &Volume, securing: Securing<'_>) -> Result<(), Setback> {
        let exists = self.writer.change(self.verdict, self.archive, judged, async |_, current| {
            let patch = securing.patch_for(&current.json);
            has_the_same_claim(&current.parsed, judged, securing.claim)?;
            Ok((patch != json!({}) || !current.parsed.is_retained()).then(|| Edit::retain(patch)))
        });
        if exists.await? { Ok(()) } else { Err(Setback::Changed) }
    }

    /// With no uid in its `claimRef`, a volume waits for the next claim of that name.
    pub async fn promise(&self, promise: &Promise<'_>) -> Result<(), Setback> {
        let exists = self.writer.change(self.verdict, self.archive, promise.volume, async |_, current| {
            if current.parsed.is_promised_to(promise.claim) {
                return Ok(None);
            }
            has_the_same_claim(&current.parsed, promise.volume, None)?;
            let (namespace, name) = promise.claim.object.key();
            Ok(Some(Edit::promise(namespace, name, promise.keeps_policy)))
        });
        if exists.await? { Ok(()) } else { Err(Setback::Changed) }
    }

    /// If the provisioner has been first, the next plan reserves its volume.
    pub async fn guard(&self, guard: &Guard<'_>) -> Result<(), Setback> {
        self.writer.create(self.verdict, VOLUMES, &guard_volume(guard)).await?;
        let made = self.writer.read::<Volume>(VOLUMES, &guard.object.name).await?;
        let is_reserved = made.is_some_and(|made| made.parsed.is_reserved());
        if is_reserved || self.writer.is_dry_run() { Ok(()) } else { Err(Setback::Changed) }
    }

    pub async fn taint(&self, node: &Node) -> Result<(), Setback> {
        let exists = self.writer.change(self.verdict, self.archive, node, async |_, current| {
            let now = format!("{:.0}", self.writer.cluster.transport.now());
            let mut taints = current.json["spec"]["taints"].as_array().cloned().unwrap_or_default();
            taints.push(
                json!({ "key": OUT_OF_SERVICE, "value": "nodeshutdown", "effect": "NoExecute", "timeAdded": now }),
            );
            Ok((!current.parsed.is_fenced()).then(|| Edit::set_taints(taints)))
        });
        if exists.await? { Ok(()) } else { Err(Setback::NodeChanged(node.name().into())) }
    }

    /// The Pod is on a dead node, or has finished.
    pub async fn remove_pod(&self, pod: &Pod) -> Result<(), Setback> {
        let change = self.writer.change(self.verdict, self.archive, pod, async |_, current| {
            Ok((!current.parsed.object.awaits_only_finalizers()).then(Edit::delete_at_once))
        });
        change.await.map(drop)
    }

    /// The Pod has not started, and is on a Ready Node or on none.
    pub async fn restart_pod(&self, pod: &Pod) -> Result<(), Setback> {
        let change = self.writer.change(self.verdict, self.archive, pod, async |_, current| {
            if current.parsed.has_mounted || current.parsed.node != pod.node {
                return Err(Setback::Changed);
            }
            Ok(current.parsed.object.deleted.is_none().then(Edit::<Pod>::delete))
        });
        change.await.map(drop)
    }

    pub async fn detach(&self, attachment: &Attachment) -> Result<(), Setback> {
        let change = self.writer.change(self.verdict, self.archive, attachment, async |_, current| {
            Ok(current.parsed.object.deleted.is_none().then(Edit::<Attachment>::delete))
        });
        change.await.map(drop)
    }

    /// Returns the memo, and the name of the volume that bears it.
    pub async fn note_give_up(&self, job: &GiveUp<'_>) -> Result<(Memo, String), Setback> {
        let claim = self.same(job.claim).await?.ok_or(Setback::Changed)?;
        let sequel = match job.maker {
            Maker::Recover => Sequel::Recreate { claim: unbound_claim(&claim.json) },
            Maker::StatefulSet { pod, .. } => Sequel::Restart { pod: pod.into() },
            Maker::Controller(_) | Maker::Nobody => Sequel::Nothing,
        };
        let memo = Memo::new(self.verdict.node(), &job.claim.object, sequel);
        // A volume that is being deleted goes with its claim, and would take the memo along.
        let bearer = job.bearer.or(job.volume.filter(|volume| volume.object.deleted.is_none()));
        let name = self.note(&memo, bearer).await?;
        Ok((memo, name))
    }

    pub async fn note_move(&self, job: &Move<'_>) -> Result<(Memo, String), Setback> {
        let old = self.same(job.volume).await?.ok_or(Setback::Changed)?;
        has_the_same_claim(&old.parsed, job.volume, job.claim)?;
        let volume = moved_volume(&old.json, job);
        self.writer.rehearse(VOLUMES, &volume).await?;
        let memo =
            Memo::new(self.verdict.node(), &job.volume.object, Sequel::Move { to: job.to.name().into(), volume });
        let name = self.note(&memo, job.bearer).await?;
        Ok((memo, name))
    }

    async fn note(&self, memo: &Memo, bearer: Option<&Volume>) -> Result<String, Setback> {
        let name = match bearer {
            Some(bearer) => {
                let change = self.writer.change(self.verdict, self.archive, bearer, async |_, current| {
                    let text = json!(memo).to_string();
                    let is_noted = current.parsed.memo.as_deref() == Some(memo);
                    Ok((!is_noted).then(|| Edit::<Volume>::annotate(UNFINISHED, Some(&text))))
                });
                change.await?;
                bearer.object.name.to_string()
            }
            None => {
                self.writer.create(self.verdict, VOLUMES, &stand_in(memo)).await?;
                stand_in_name(memo)
            }
        };
        let noted = self.writer.read::<Volume>(VOLUMES, &name).await?.map(|bearer| bearer.parsed);
        let is_noted =
            noted.is_some_and(|bearer| bearer.object.deleted.is_none() && bearer.memo.as_deref() == Some(memo));
        if is_noted || self.writer.is_dry_run() { Ok(name) } else { Err(Setback::Changed) }
    }

    pub async fn delete_claim(&self, job: &GiveUp<'_>) -> Result<(), Setback> {
        let change = self.writer.change(self.verdict, self.archive, job.claim, async |attempt, current| {
            if current.parsed.object.deleted.is_some() {
                return Ok(None);
            }
            let name = current.parsed.volume.as_deref().ok_or(Setback::Changed)?;
            let volume = fetch::<Volume>(attempt, VOLUMES, name).await?;
            let own = volume.filter(|volume| volume.parsed.claim.is_none() || volume.parsed.is_for(job.claim));
            if own.as_ref().map(|volume| &volume.parsed.object.uid) != job.volume.map(|volume| &volume.object.uid) {
                return Err(Setback::Changed);
            }
            // A Pod that is on a Ready Node tries to mount the disk again and again, and may have succeeded.
            for pod in &job.pods_after {
                let pod = fetch::<Pod>(attempt, collection_of(&pod.object), &pod.object.name).await?;
                if pod.is_some_and(|pod| pod.parsed.has_mounted) {
                    return Err(Setback::Changed);
                }
            }
            Ok(Some(Edit::<Claim>::delete(Retained::check(own.as_ref(), self.writer.is_dry_run())?)))
        });
        change.await.map(drop)
    }

    /// Deletes the volume, and makes it again as `memo` says.
    pub async fn replace_volume(&self, job: &Move<'_>, memo: &Memo) -> Result<(), Setback> {
        let Sequel::Move { volume: wanted, .. } = &memo.sequel else { return Err(Setback::Changed) };
        let retained = |current: &Current<Volume>| {
            if moved_volume(&current.json, job)["spec"] != wanted["spec"] {
                return Err(Setback::Changed);
            }
            Retained::check(Some(current), self.writer.is_dry_run())
        };
        let delete = self.writer.change(self.verdict, self.archive, job.volume, async |_, current| {
            let is_deleted = current.parsed.object.deleted.is_some();
            Ok(if is_deleted { None } else { Some(Edit::<Volume>::delete(retained(current)?)) })
        });
        delete.await?;
        // Kubernetes holds a volume for as long as it is bound, and the claim must stay.
        let release = self.writer.change(self.verdict, self.archive, job.volume, async |_, current| {
            let is_held = current.parsed.object.deleted.is_some() && !current.parsed.object.finalizers.is_empty();
            Ok(if is_held { Some(Edit::clear_finalizers(retained(current)?)) } else { None })
        });
        release.await?;
        self.make_volume_again(memo).await
    }

    pub async fn make_volume_again(&self, memo: &Memo) -> Result<(), Setback> {
        let Sequel::Move { volume: wanted, .. } = &memo.sequel else { return Ok(()) };
        self.writer.make_again(VOLUMES, wanted).await?;
        match self.writer.read::<Volume>(VOLUMES, &memo.name).await?.map(|volume| volume.parsed) {
            _ if self.writer.is_dry_run() => Ok(()),
            Some(volume) if volume.object.uid == memo.uid => Err(Setback::Finalizing(volume.object.finalizers)),
            Some(volume) if volume.moved_from.as_ref() == Some(&memo.node) => Ok(()),
            Some(_) => Err(Setback::NameTaken),
            None => Err(Setback::Changed),
        }
    }

    /// TopoLVM deletes the claims that name a Node in this annotation when that Node is deleted.
    pub async fn rename_selected_node(&self, claim: &Claim, to: &str) -> Result<(), Setback> {
        let change = self.writer.change(self.verdict, self.archive, claim, async |_, current| {
            let is_outdated = current.parsed.selected_node.as_deref().is_some_and(|node| node != to);
            Ok(is_outdated.then(|| Edit::<Claim>::annotate(SELECTED_NODE, to)))
        });
        change.await.map(drop)
    }

    /// Does what follows the delete of a claim, and returns a Pod that has to go for the claim to be made again.
    pub async fn replace_claim(&self, memo: &Memo) -> Result<Option<Pod>, Setback> {
        let namespace = memo.namespace.as_deref().unwrap_or_default();
        match &memo.sequel {
            Sequel::Recreate { claim } => self.writer.make_again(CLAIMS.in_namespace(namespace), claim).await?,
            Sequel::Restart { pod } => {
                if self.writer.read::<Claim>(CLAIMS.in_namespace(namespace), &memo.name).await?.is_none() {
                    let pod = self.writer.read::<Pod>(PODS.in_namespace(namespace), pod).await?.map(|pod| pod.parsed);
                    return Ok(pod.filter(|pod| pod.node.is_none() && pod.is_made_by("StatefulSet")));
                }
            }
            Sequel::Move { .. } | Sequel::Nothing => {}
        }
        Ok(None)
    }

    pub async fn forget(&self, bearer: &Volume, memo: &Memo) -> Result<(), Setback> {
        let change = self.writer.change(self.verdict, self.archive, bearer, async |_, current| {
            if current.parsed.memo.as_ref().is_none_or(|noted| noted.uid != memo.uid) {
                Ok(None)
            } else if current.parsed.is_stand_in() {
                Ok(Some(Edit::<Volume>::delete(Retained::check(Some(current), false)?)))
            } else {
                Ok(Some(Edit::<Volume>::annotate(UNFINISHED, None)))
            }
        });
        change.await.map(drop)
    }

    /// Waits a little for an object that has been deleted. Returns it if it stays.
    pub async fn remains<T: Writable>(&self, deleted: &T) -> Result<Option<T>, Setback> {
        if self.writer.is_dry_run() {
            return Ok(None);
        }
        let started = Instant::now();
        let mut pause = FIRST_PAUSE;
        loop {
            let current = self.same(deleted).await?;
            if current.is_none() || started.elapsed() > PATIENCE {
                return Ok(current.map(|current| current.parsed));
            }
            self.writer.stop.cancels(sleep(pause)).await.ok_or(Setback::Stopped)?;
            pause = (pause * 2).min(PATIENCE / 10);
        }
    }

    /// Reads `judged` again, unless it has gone or another object has its name.
    async fn same<T: Writable>(&self, judged: &T) -> Result<Option<Current<T>>, Setback> {
        let object = judged.object();
        let current = self.writer.read::<T>(collection_of(object), &object.name).await?;
        Ok(current.filter(|current| current.parsed.object().uid == object.uid))
    }
}

/// A volume that had no claim can get one at any moment. What this run itself has written is no change.
fn has_the_same_claim(current: &Volume, judged: &Volume, claim: Option<&Claim>) -> Result<(), Setback> {
    let is_the_same = match claim {
        Some(claim) => current.is_for(claim),
        None => current.claim == judged.claim || current.is_reserved(),
    };
    if is_the_same { Ok(()) } else { Err(Setback::Changed) }
}
