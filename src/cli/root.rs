//! The program's own flags, and its subcommands.

use clap::{Parser, Subcommand, ValueEnum};

use super::{
    args::{Discover, Inspect, ListMissing, ListOrphans, Prune, Restore, Watch},
    recover::Recover,
};
use crate::connect;

pub const NAME: &str = "kubectl-nrt-gc";

/// Finds and safely deletes the per-node objects that deleted Nodes leave behind
#[derive(Parser)]
#[command(
    name = NAME,
    bin_name = "kubectl nrt-gc",
    version,
    propagate_version = true,
    args_override_self = true,
    max_term_width = 110,
    after_help = "\
Examples:
  # Show the NodeResourceTopology objects whose Node is gone
  kubectl nrt-gc list-orphans

  # Delete them, after a prompt
  kubectl nrt-gc prune

  # Keep deleting them as Nodes go
  kubectl nrt-gc watch --yes

  # Show the nodes in trouble, and what they block
  kubectl nrt-gc inspect

  # Find out which per-node kinds this cluster has
  kubectl nrt-gc discover"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// Log level: 1 adds retries, 6 every request
    #[arg(short = 'v', long = "v", global = true, value_name = "LEVEL", default_value_t = 0, display_order = 100)]
    pub verbosity: u32,

    #[command(flatten)]
    pub connection: connect::Flags,
}

#[derive(Subcommand)]
pub enum Command {
    ListOrphans(ListOrphans),
    Prune(Prune),
    Watch(Watch),
    Inspect(Inspect),
    Recover(Recover),
    Discover(Discover),
    ListMissing(ListMissing),
    Restore(Restore),
    /// Print the completion script for the kubectl-nrt-gc command
    #[command(after_help = "\
Examples:
  # Complete `kubectl-nrt-gc` in this shell
  source <(kubectl nrt-gc completion bash)

`kubectl nrt-gc <TAB>` needs no script, only kubectl's own completion and kubectl_complete-nrt_gc on the PATH.")]
    Completion {
        shell: Shell,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
    Powershell,
}
