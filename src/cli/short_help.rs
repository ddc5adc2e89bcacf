//! `-h`, which leaves out the flags that are seldom needed so that it fits a screen.
//!
//! clap's own `hide_short_help` would turn `--help` into its long form, which is three times as many lines.

use clap::{Arg, Command};

const SELDOM_NEEDED: [&str; 11] = [
    "all-namespaces",
    "allow-all",
    "chunk-size",
    "concurrency",
    "events",
    "ignore-heartbeat",
    "metrics",
    "no-headers",
    "sort-by",
    "trust-rule",
    "v",
];
const POINTER: &str = "--help shows every flag, including kubectl's own, such as --context and --kubeconfig.";

pub fn shortened(command: Command) -> Command {
    let is_seldom_needed = |arg: &Arg| {
        arg.get_help_heading() == Some("Connection") || arg.get_long().is_some_and(|name| SELDOM_NEEDED.contains(&name))
    };
    let ending = command.get_after_help().map_or(POINTER.into(), |examples| format!("{examples}\n\n{POINTER}"));
    command
        .mut_args(|arg| if is_seldom_needed(&arg) { arg.hide(true) } else { arg })
        .after_help(ending)
        .mut_subcommands(shortened)
}
