//! Sends a write, after its checks.

use futures::future::try_join_all;
use http::StatusCode;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{
    edit::{Current, Edit, Writable, collection_of},
    setback::Setback,
};
use crate::{
    api::{Cluster, Collection, NODES},
    backup::Archive,
    clock::Moment,
    delete::{DryRun, EVIDENCE_LASTS, Freshness, QUESTION_LASTS},
    diagnosis::{
        objects::Node,
        recovery::{Standing, Verdict},
    },
    stop::Stop,
    transport::{ApiError, Attempt, Call, Cause},
};

/// Controllers answer a write with writes of their own, so the next one can meet a few conflicts.
const MOST_CONFLICTS: usize = 5;

#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub cluster: &'a Cluster,
    pub dry_run: DryRun,
    pub stop: &'a Stop,
    /// When the Nodes that were judged were asked for.
    pub evidence: Moment,
}

impl Writer<'_> {
    pub fn is_dry_run(&self) -> bool {
        self.dry_run != DryRun::None
    }

    /// Reads `judged` again, and sends what `decide` makes of it. Returns `false` if that object no longer exists.
    ///
    /// `decide` returns `None` if the effect is there already, as after an attempt whose answer was lost.
    pub async fn change<T: Writable>(
        &self,
        verdict: &Verdict<'_>,
        archive: &Archive,
        judged: &T,
        decide: impl AsyncFn(&Attempt<'_>, &Current<T>) -> Result<Option<Edit<T>>, Setback>,
    ) -> Result<bool, Setback> {
        let object = judged.object();
        let from = collection_of(object);
        let prepare = async |attempt: &Attempt<'_>| {
            let current = fetch::<T>(attempt, from, &object.name).await?;
            let Some(current) = current.filter(|current| current.parsed.object().uid == object.uid) else {
                return Ok((false, None));
            };
            let Some(edit) = decide(attempt, &current).await? else { return Ok((true, None)) };
            if current.parsed.object().is_kept {
                return Err(Setback::Kept);
            }
            let copy = archive.copy_of(&object.uid).ok_or(Setback::Changed)?;
            Ok((true, Some(edit.into_call(&current, copy, self.is_dry_run()))))
        };
        self.checked(verdict, &object.name, &from.get(&object.name), prepare).await
    }

    /// Creates `object` unless its name is taken.
    pub async fn create(&self, verdict: &Verdict<'_>, into: Collection<'_>, object: &Value) -> Result<(), Setback> {
        let call = into.create(object.to_string().into_bytes(), self.is_dry_run());
        let name = object["metadata"]["name"].as_str().unwrap_or_default();
        let prepare = async |attempt: &Attempt<'_>| {
            let existing = attempt.fetch_if_there::<IgnoredAny>(&into.get(name), name).await?;
            Ok(((), existing.is_none().then(|| call.clone())))
        };
        self.checked(verdict, name, &call, prepare).await
    }

    /// Creates what a step has deleted, unless its name is taken. That is right whatever has become of the Node.
    pub async fn make_again(&self, into: Collection<'_>, object: &Value) -> Result<(), Setback> {
        self.post(into, object, self.is_dry_run()).await
    }

    /// Has the server validate and admit `object`, so that nothing is deleted that could not be made again.
    pub async fn rehearse(&self, into: Collection<'_>, object: &Value) -> Result<(), Setback> {
        self.post(into, object, true).await
    }

    async fn post(&self, into: Collection<'_>, object: &Value, dry_run: bool) -> Result<(), Setback> {
        if self.dry_run == DryRun::Client {
            return Ok(());
        }
        match self.cluster.transport.fetch::<IgnoredAny>(&into.create(object.to_string().into_bytes(), dry_run)).await {
            Err(error) if !error.is_servers(StatusCode::CONFLICT) => Err(error.into()),
            _ => Ok(()),
        }
    }

    pub async fn read<T: Writable>(&self, from: Collection<'_>, name: &str) -> Result<Option<Current<T>>, Setback> {
        let call = from.get(name);
        let read = self.cluster.transport.retrying(&call, async |attempt| fetch(&attempt, from, name).await);
        Ok(self.stop.cancels(read).await.ok_or(Setback::Stopped)??)
    }

    /// Every retry starts again from `prepare`. `name` is the object's, and `purpose` names the work to the transport.
    async fn checked<T>(
        &self,
        verdict: &Verdict<'_>,
        name: &str,
        purpose: &Call,
        prepare: impl AsyncFn(&Attempt<'_>) -> Result<(T, Option<Call>), Setback>,
    ) -> Result<T, Setback> {
        let mut late = 0;
        let mut conflicts = 0;
        loop {
            self.may_start()?;
            let tried = self.cluster.transport.retrying(purpose, |attempt| {
                let prepare = &prepare;
                async move {
                    match self.try_once(&attempt, verdict, late, prepare).await {
                        Err(Setback::Failed(error)) => Err(*error),
                        other => Ok(other),
                    }
                }
            });
            let error = match tried.await {
                Ok(result) => return result,
                Err(error) => error,
            };
            // Kubernetes or another job has changed or removed the object since it was read, so it is read again.
            if error.is_servers(StatusCode::CONFLICT) || error.is_absence_of(name) {
                conflicts += 1;
                if conflicts == MOST_CONFLICTS {
                    return Err(Setback::Changed);
                }
            } else if matches!(error.cause, Cause::HeldBack | Cause::TooLate) {
                self.may_start()?;
                late += 1;
                if late == QUESTION_LASTS.len() {
                    return Err(error.into());
                }
            } else {
                return Err(error.into());
            }
        }
    }

    fn may_start(&self) -> Result<(), Setback> {
        if self.stop.is_requested() {
            Err(Setback::Stopped)
        } else if !self.evidence.is_within(EVIDENCE_LASTS) {
            Err(Setback::Stale)
        } else {
            Ok(())
        }
    }

    async fn try_once<T>(
        &self,
        attempt: &Attempt<'_>,
        verdict: &Verdict<'_>,
        late: usize,
        prepare: &impl AsyncFn(&Attempt<'_>) -> Result<(T, Option<Call>), Setback>,
    ) -> Result<T, Setback> {
        self.may_start()?;
        let asked = Moment::now();
        let (result, call) = prepare(attempt).await?;
        let Some(call) = call else { return Ok(result) };
        let answers = try_join_all(verdict.standings().iter().map(|standing| check_node(attempt, standing))).await?;
        let answered = answers.into_iter().min().unwrap_or(asked);
        if self.dry_run == DryRun::Client {
            return Ok(result);
        }
        let freshness = Freshness { evidence: self.evidence, asked, answered, late };
        let gated = freshness.gate(call.clone(), self.stop).map_err(|cause| attempt.error(&call, cause))?;
        gated.send::<IgnoredAny>(attempt).await?;
        Ok(result)
    }
}

/// Returns when the answer was read. Unlike `prune`, this takes no list in place of a GET that is refused.
async fn check_node(attempt: &Attempt<'_>, judged: &Standing<'_>) -> Result<Moment, Setback> {
    let current = fetch::<Node>(attempt, NODES, judged.name).await?;
    let now = Standing { name: judged.name, node: current.as_ref().map(|node| &node.parsed) };
    if now.essence() == judged.essence() { Ok(Moment::now()) } else { Err(Setback::NodeChanged(judged.name.into())) }
}

/// Returns `None` only on the API server's own "not found".
pub async fn fetch<T: Writable>(
    attempt: &Attempt<'_>,
    from: Collection<'_>,
    name: &str,
) -> Result<Option<Current<T>>, ApiError> {
    let call = from.get(name);
    let Some(json) = attempt.fetch_if_there::<Value>(&call, name).await? else { return Ok(None) };
    match T::parse(&json) {
        Ok(parsed) if !parsed.object().uid.is_empty() => Ok(Some(Current { parsed, json })),
        _ => Err(attempt.error(&call, Cause::BadReply("it is not the object that was asked for".into()))),
    }
}
