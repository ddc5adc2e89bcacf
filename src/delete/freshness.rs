//! Lets a write leave only while its evidence, and the check that came just before it, are recent.

use std::time::Duration;

use serde::de::DeserializeOwned;
use tokio::time::sleep_until;

use crate::{
    clock::Moment,
    connect::Gate,
    stop::Stop,
    transport::{ApiError, Attempt, Call, Cause},
};

/// How old the list of Nodes that was judged may be when the write leaves.
pub const EVIDENCE_LASTS: Duration = Duration::from_secs(30);
/// How long after the check's answer was read the write may leave.
const ANSWER_LASTS: Duration = Duration::from_secs(1);
/// How long after the check's question the write may leave. Each try that comes too late allows the next one longer.
pub const QUESTION_LASTS: [Duration; 3] = [Duration::from_secs(1), Duration::from_secs(3), Duration::from_secs(10)];

#[derive(Clone, Copy)]
pub struct Freshness {
    pub evidence: Moment,
    /// When the check's first question was put. The server may have looked at any time since.
    pub asked: Moment,
    /// When the first answer about a Node was read.
    pub answered: Moment,
    /// How many earlier tries came too late.
    pub late: usize,
}

/// A request that waits at its gate.
pub struct GatedCall {
    call: Call,
    gate: Gate,
    freshness: Freshness,
    stop: Stop,
}

impl Freshness {
    fn allowances(self) -> [(Moment, Duration); 3] {
        [(self.asked, QUESTION_LASTS[self.late]), (self.answered, ANSWER_LASTS), (self.evidence, EVIDENCE_LASTS)]
    }

    fn holds(self) -> bool {
        self.allowances().iter().all(|(since, allowance)| since.is_within(*allowance))
    }

    /// Fails if it is too late already.
    pub fn gate(self, call: Call, stop: &Stop) -> Result<GatedCall, Cause> {
        if !self.holds() {
            // An answer ages here only while the rest of its check waits, most often behind other writes' requests.
            return Err(if self.answered.is_within(ANSWER_LASTS) { Cause::TooLate } else { Cause::HeldBack });
        }
        let watched = stop.clone();
        let gate = Gate::new(move || self.holds() && !watched.is_requested());
        Ok(GatedCall { call: call.behind(gate.clone()), gate, freshness: self, stop: stop.clone() })
    }
}

impl GatedCall {
    pub async fn send<T: DeserializeOwned + Send + 'static>(&self, attempt: &Attempt<'_>) -> Result<T, ApiError> {
        let [question, answer, evidence] = self.freshness.allowances().map(|(since, lasts)| since.instant + lasts);
        let deadline = sleep_until(question.min(answer).min(evidence).into());
        tokio::select! {
            biased;
            () = self.gate.held_back(self.stop.cancels(deadline)) => Err(attempt.error(&self.call, Cause::HeldBack)),
            reply = attempt.fetch::<T>(&self.call) => reply,
        }
    }

    /// Keeps the request from ever leaving, and returns `true`, unless it has left already.
    pub fn close(&self) -> bool {
        self.gate.close()
    }
}

impl Drop for GatedCall {
    fn drop(&mut self) {
        self.close();
    }
}
