//! The flags of `recover`.

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueHint};

use super::{
    contexts::NoContexts,
    selection::Output,
    values::{FormatParser, claim_name, node_name, volume_name},
};
use crate::{
    delete::DryRun,
    diagnosis::{
        Question,
        recovery::{Fact, Request},
    },
    output::Format,
};

/// Free what a dead machine blocks, and erase no disk
#[derive(Args)]
#[command(mut_arg("output", |output| output.value_parser(FormatParser::without_names())))]
#[command(group = ArgGroup::new("fact").required(true), after_help = "\
Give the one fact that the cluster cannot know. Each also asserts that nothing
still runs under the node's name. It shows its steps, and asks first.

Examples:
  # The machine is off, so let its Pods and attached volumes go
  kubectl nrt-gc recover worker-7 --powered-off

  # It is back under another name, so keep its data
  kubectl nrt-gc recover worker-7 --moved-to worker-7b

  # The disks are gone for good, so start afresh elsewhere
  kubectl nrt-gc recover worker-7 worker-8 --disks-lost")]
pub struct Recover {
    /// The nodes whose machines are dead
    #[arg(value_name = "NODE", value_parser = node_name, required = true)]
    pub nodes: Vec<String>,

    /// It is off: let its Pods and attached volumes go
    #[arg(long, group = "fact")]
    powered_off: bool,

    /// Its disks are now in the Ready Node NEW: move its volumes there
    #[arg(long, value_name = "NEW", value_parser = node_name, group = "fact")]
    moved_to: Option<String>,

    /// Its disks are gone: delete their claims, so that the Pods start empty
    #[arg(long, group = "fact")]
    disks_lost: bool,

    /// Only this claim, even if a hint says that its data is alive; repeatable
    #[arg(long = "claim", value_name = "NAMESPACE/NAME", value_parser = claim_name, conflicts_with = "powered_off")]
    claims: Vec<(String, String)>,

    /// Give a new claim this volume, whose disk you have seen to be empty; repeatable
    #[arg(long = "new-volume", value_name = "VOLUME", value_parser = volume_name)]
    new_volumes: Vec<String>,

    /// Go ahead, without asking
    #[arg(short, long)]
    yes: bool,

    /// Make every check but change nothing, even with --yes
    #[arg(long, value_name = "MODE", num_args = 0..=1, require_equals = true, default_value = "none", default_missing_value = "client")]
    pub dry_run: DryRun,

    /// First save the objects to this new file [default: nrt-gc-recover-*.json]
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub backup: Option<PathBuf>,

    #[command(flatten)]
    pub output: Output,

    #[command(flatten)]
    contexts: NoContexts,
}

impl Recover {
    pub fn request(&self) -> Request {
        let fact = match &self.moved_to {
            Some(node) => Fact::MovedTo(node.clone()),
            None if self.disks_lost => Fact::DisksLost,
            None => Fact::PoweredOff,
        };
        let question = Question { is_for_recovery: true, nodes: self.nodes.clone(), ..Question::default() };
        let claims = self.claims.iter().cloned().collect();
        Request { question, fact, claims, new_volumes: self.new_volumes.iter().cloned().collect() }
    }

    pub fn must_ask(&self) -> bool {
        !self.yes && self.dry_run == DryRun::None
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        if self.output.layout().format == Format::Name {
            Err("recover has no -o name, since what it shows is not safe to delete; use -o json".into())
        } else if self.moved_to.is_some() && self.nodes.len() > 1 {
            Err("--moved-to takes one NODE; run it once for each machine".into())
        } else if self.moved_to.as_ref().is_some_and(|new| self.nodes.contains(new)) {
            Err("--moved-to names NODE itself; give the machine's new name".into())
        } else {
            self.contexts.validate()
        }
    }
}
