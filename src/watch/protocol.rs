//! What the machine is told, and what it asks for.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use crate::{
    api::NodeEvent,
    metrics::Census,
    orphan::{Finding, Guard, Nodes, Orphan, Outcome, Rule},
    scan::{Recheck, Scan},
    transport::ApiError,
};

pub enum Input {
    Scanned(Result<Scan, ApiError>),
    Rechecked(Result<Scan, ApiError>),
    /// Whether each rule that was asked about is served.
    Rediscovered(Vec<(Rule, Result<bool, ApiError>)>),
    Node(NodeEvent),
    Deleted(Orphan, Outcome),
    DeletesEnded,
}

pub enum Order {
    FullScan {
        departed: Nodes,
    },
    Recheck(Recheck),
    Rediscover(Vec<Rule>),
    Delete(Vec<Orphan>),
    /// No DELETE of the batch under way is to be sent from now on.
    StopDeletes,
    /// Print rows for objects that are kept, at least for now.
    Show(Vec<Arc<Finding>>),
    /// Print the last row of objects that had been shown, and have gone or got their Node back without a delete.
    End(Vec<(Arc<Finding>, Outcome)>),
    /// Publish the number of objects without a Node that are known to be there now.
    Count(Census),
    Tell(Notice),
    /// The server has refused `watch` ever since it started.
    Exit(ApiError),
    /// There is nothing to do before the next input, or this time.
    Sleep(Option<Instant>),
}

pub enum Notice {
    InSync,
    Behind,
    NodeGone(Arc<str>),
    NodeBack(Arc<str>),
    /// A Node has appeared for which nothing was waiting.
    NodeJoined(Arc<str>),
    NotInstalled(Rule),
    Holding(Guard),
    OverLimit {
        most: usize,
        wait: Duration,
    },
    Retrying(ApiError, Duration),
}
