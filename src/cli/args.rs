//! The flags of each subcommand.

use std::{
    net::{IpAddr, SocketAddr},
    path::PathBuf,
    time::Duration,
};

use clap::{ArgAction, ArgGroup, Args, ValueHint, builder::PossibleValuesParser};

use super::{
    contexts::{Contexts, NoContexts},
    selection::{Objects, Output, Selection},
    values::{self, FormatParser, Topic, concurrency, node_name, not_blank},
};
use crate::{
    delete::{Deletion, DryRun},
    diagnosis, duration,
    orphan::Status,
    output::Column,
};

/// Show what a node in trouble blocks, and what to do
#[derive(Args)]
#[command(mut_arg("output", |output| output.value_parser(FormatParser::without_names())))]
#[command(group = ArgGroup::new("subjects").multiple(true), after_help = "\
A Pod is Blocked if it cannot run because of the node. An object is Stranded if
its node is gone, and AtRisk if it would be lost with the Nodes that you name.

Examples:
  # Which nodes are in trouble?
  kubectl nrt-gc inspect

  # What does this node block, and why is this Pod stuck?
  kubectl nrt-gc inspect worker-7
  kubectl nrt-gc inspect pod/kafka-6 -n kafka

  # Would anything be lost with this pool?
  kubectl nrt-gc inspect --node-selector pool=old --fail-on AtRisk")]
pub struct Inspect {
    /// A node, by its name or hostname, or pod/NAME or pvc/NAME for the nodes that hold that up
    #[arg(value_name = "NODE", value_parser = values::subject, group = "subjects")]
    pub nodes: Vec<Topic>,

    /// The Nodes with these labels
    #[arg(long, value_name = "SELECTOR", value_parser = not_blank, group = "subjects")]
    pub node_selector: Option<String>,

    /// The namespace of pod/NAME or pvc/NAME [default: the context's]
    #[arg(short, long, value_parser = not_blank)]
    pub namespace: Option<String>,

    /// Also search every kind for mentions of NODE, which reads the whole cluster
    #[arg(long, requires = "subjects")]
    pub everywhere: bool,

    /// Exit with 3 if any object has one of these statuses, separated by commas
    #[arg(long, value_name = "STATUS", value_delimiter = ',', ignore_case = true, value_parser = PossibleValuesParser::new(diagnosis::Status::all().map(diagnosis::Status::name)))]
    pub fail_on: Vec<String>,

    /// List this many objects a request; 0 for no paging [default: 500, or 100 with --everywhere]
    #[arg(long, value_name = "N")]
    pub chunk_size: Option<u32>,

    #[command(flatten)]
    pub output: Output,

    #[command(flatten)]
    pub contexts: Contexts,
}

/// Show every per-node kind in the cluster, and what to run next
#[derive(Args)]
#[command(after_help = "\
Examples:
  # What do this cluster's deleted Nodes leave behind?
  kubectl nrt-gc discover")]
pub struct Discover {
    #[command(flatten)]
    pub output: Output,

    #[command(flatten)]
    pub contexts: Contexts,
}

/// Show each live Node that has no object of a kind
#[derive(Args)]
#[command(after_help = "\
Examples:
  # Which workers have had ten minutes, and still have no NodeResourceTopology?
  kubectl nrt-gc list-missing --node-selector '!node-role.kubernetes.io/control-plane' --older-than 10m")]
pub struct ListMissing {
    /// Only these Nodes
    #[arg(value_name = "NODE", value_parser = node_name)]
    pub nodes: Vec<String>,

    /// Only Nodes with these labels
    #[arg(long, value_name = "SELECTOR", value_parser = not_blank)]
    pub node_selector: Option<String>,

    /// Only Nodes created at least this long ago, such as 10m
    #[arg(long, value_name = "DURATION", value_parser = duration::parse, allow_hyphen_values = true)]
    pub older_than: Option<Duration>,

    /// Exit with 3 if any Node lacks an object
    #[arg(long)]
    pub exit_code: bool,

    #[command(flatten)]
    pub objects: Objects,

    #[command(flatten)]
    pub output: Output,

    #[command(flatten)]
    pub contexts: Contexts,
}

/// Show each object that has no Node, and why
#[derive(Args)]
#[command(after_help = "\
Examples:
  # Every built-in kind, with owners and finalizers
  kubectl nrt-gc list-orphans --kinds known -o wide

  # Fail a pipeline when something has been there for over a week
  kubectl nrt-gc list-orphans --older-than 7d --exit-code

  # A kind of your own
  kubectl nrt-gc list-orphans --rule fans.example.com=field:spec.nodeName")]
pub struct ListOrphans {
    /// Only the objects of these nodes
    #[arg(value_name = "NODE", value_parser = node_name)]
    pub nodes: Vec<String>,

    /// Show only the rows with one of these statuses, separated by commas
    #[arg(long, value_name = "STATUS", value_delimiter = ',', ignore_case = true, value_parser = values::status())]
    pub status: Vec<Status>,

    /// Exit with 3 if any object is Orphaned; the same as --fail-on Orphaned
    #[arg(long)]
    pub exit_code: bool,

    /// Exit with 3 if any object has one of these statuses, separated by commas
    #[arg(long, value_name = "STATUS", value_delimiter = ',', ignore_case = true, value_parser = values::status())]
    pub fail_on: Vec<Status>,

    /// Sort the rows by this column
    #[arg(long, value_name = "COLUMN", ignore_case = true)]
    pub sort_by: Option<Column>,

    #[command(flatten)]
    pub selection: Selection,

    #[command(flatten)]
    pub output: Output,

    #[command(flatten)]
    pub contexts: Contexts,
}

/// Delete the orphaned objects, after showing them and asking
#[derive(Args)]
#[command(after_help = "\
Examples:
  # See what would go, checked by the server
  kubectl nrt-gc prune --dry-run=server

  # Write a plan for review, and later delete no more than that, with a way back
  kubectl nrt-gc prune --dry-run -o json > plan.json
  kubectl nrt-gc prune -f plan.json --backup orphans.json

  # In a script: no prompt, and nothing at all if over 100 would go
  kubectl nrt-gc prune --yes --max-deletes 100")]
pub struct Prune {
    /// Only the objects of these nodes
    #[arg(value_name = "NODE", value_parser = node_name)]
    pub nodes: Vec<String>,

    /// Delete at most what this reviewed JSON or YAML report shows as Orphaned; - is stdin
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath, action = ArgAction::Append, conflicts_with_all = ["nodes", "kinds", "rules", "selector", "namespace", "older_than"])]
    pub filename: Vec<PathBuf>,

    #[command(flatten)]
    pub deleting: Deleting,

    /// Sort the rows by this column
    #[arg(long, value_name = "COLUMN", ignore_case = true)]
    pub sort_by: Option<Column>,

    /// If more than N objects would go, delete none and exit with 1
    #[arg(long, value_name = "N")]
    pub max_deletes: Option<usize>,

    /// First save the objects to this new file, which `restore` puts back
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub backup: Option<PathBuf>,

    #[command(flatten)]
    pub selection: Selection,

    #[command(flatten)]
    pub output: Output,

    #[command(flatten)]
    pub contexts: NoContexts,
}

/// Put back what `prune --backup` saved; never overwrites
#[derive(Args)]
#[command(after_help = "\
Examples:
  # Everything in the backup
  kubectl nrt-gc restore orphans.json

  # One node's objects, marked so that a running watch leaves them alone
  kubectl nrt-gc restore orphans.json worker-7 --keep")]
pub struct Restore {
    /// The backup; - is stdin
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: PathBuf,

    /// Only the objects of these nodes
    #[arg(value_name = "NODE", value_parser = node_name)]
    pub nodes: Vec<String>,

    /// Say what would be restored, and write nothing
    #[arg(long, value_name = "MODE", num_args = 0..=1, require_equals = true, default_value = "none", default_missing_value = "client")]
    pub dry_run: DryRun,

    /// Add the annotation nrt-gc/keep, so that prune and watch leave the objects alone
    #[arg(long)]
    pub keep: bool,

    #[command(flatten)]
    pub output: Output,

    #[command(flatten)]
    pub contexts: NoContexts,
}

/// Collect what Nodes leave as they go; only reports without --yes
#[derive(Args)]
#[command(after_help = "\
Examples:
  # See what it would do
  kubectl nrt-gc watch

  # In nfd-gc's place, whose flags may also be spelled with one dash
  kubectl nrt-gc watch --yes --kinds=nrt,nodefeature -gc-interval=1h -port=8080 --address=::")]
pub struct Watch {
    #[command(flatten)]
    pub deleting: Deleting,

    /// How long a node must stay missing before its objects go
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = duration::parse, allow_hyphen_values = true)]
    pub grace: Duration,

    /// The time between scans of the whole cluster; 0 for no periodic ones
    #[arg(long, value_name = "DURATION", default_value = "1h", value_parser = duration::parse, allow_hyphen_values = true)]
    pub gc_interval: Duration,

    /// Delete at most N objects in any hour; the rest wait
    #[arg(long, value_name = "N")]
    pub max_deletes: Option<usize>,

    /// Serve /healthz, /readyz and /metrics on this port; 0 picks a free one
    #[arg(long)]
    port: Option<u16>,

    /// What nfd-gc called --port until 0.17, except that 0 opens none
    #[arg(long, value_name = "PORT", overrides_with = "port")]
    metrics: Option<u16>,

    /// The address that --port listens on; :: is every address, IPv4 and IPv6
    #[arg(long, value_name = "IP", default_value = "127.0.0.1")]
    address: IpAddr,

    #[command(flatten)]
    pub selection: Selection,

    #[command(flatten)]
    pub output: Output,

    #[command(flatten)]
    pub contexts: NoContexts,
}

impl Watch {
    pub fn endpoint(&self) -> Option<SocketAddr> {
        let port = self.port.or(self.metrics.filter(|&port| port != 0))?;
        Some(SocketAddr::new(self.address, port))
    }
}

#[derive(Args)]
pub struct Deleting {
    /// Delete, without asking
    #[arg(short, long)]
    pub yes: bool,

    /// Make every check but delete nothing, even with --yes
    #[arg(long, value_name = "MODE", num_args = 0..=1, require_equals = true, default_value = "none", default_missing_value = "client")]
    pub dry_run: DryRun,

    /// The most objects to delete at once [default: up to 100, while the server keeps up]
    #[arg(long, value_name = "N", value_parser = concurrency)]
    pub concurrency: Option<usize>,

    /// Record a Kubernetes Event for each delete
    #[arg(long)]
    pub events: bool,

    /// Lift every guard: go on even if no Node is visible, or a --rule matches no live Node, contradicts a built-in kind or names a guarded one
    #[arg(long)]
    pub allow_all: bool,
}

impl Deleting {
    pub fn deletion(&self) -> Deletion {
        Deletion { dry_run: self.dry_run, concurrency: self.concurrency }
    }
}
