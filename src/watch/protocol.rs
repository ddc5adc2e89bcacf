//! What the machine is told, and what it asks for.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use crate::{
    cluster::{NodeEvent, Reading, Recheck, Sweep},
    orphan::{Finding, Guard, Kind, Orphan, Outcome, Rule, Status},
    transport::ApiError,
};

pub enum Input {
    Swept(Result<Sweep, ApiError>),
    Rechecked(Result<Reading, ApiError>),
    /// For each rule that was asked about, whether it is served.
    Rediscovered(Vec<(Rule, Result<bool, ApiError>)>),
    Node(NodeEvent),
    Deleted(Orphan, Outcome),
    DeletesEnded,
}

pub enum Action {
    Sweep,
    Recheck(Recheck),
    Rediscover(Vec<Rule>),
    /// Starts the Node watch at this version.
    Follow(String),
    CatchUp,
    Delete(Vec<Orphan>),
    /// No DELETE of the batch under way is to be sent from now on.
    StopDeletes,
    /// Rows for objects that are kept, at least for now.
    Show(Vec<Arc<Finding>>),
    /// The objects without a Node that are known to be there now.
    Count(Vec<(Arc<Kind>, Status)>),
    Tell(Notice),
    /// It has never been let in.
    Exit(ApiError),
    /// There is nothing to do before the next input, or this time.
    Sleep(Option<Instant>),
}

pub enum Notice {
    InSync,
    NodeBack(Box<str>),
    NotInstalled(Rule),
    Holding(Guard),
    OverLimit { most: usize, wait: Duration },
    Retrying(ApiError, Duration),
}
