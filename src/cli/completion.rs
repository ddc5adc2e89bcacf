//! Shell completion: scripts for the program's own name, and answers to kubectl's `__complete`.

use std::{ffi::OsString, iter};

use clap::{Arg, CommandFactory, FromArgMatches, ValueHint};
use clap_complete::{ArgValueCandidates, CompletionCandidate, aot, engine};
use strum::IntoEnumIterator;

use super::{
    normalize::{normalize, spellings},
    root::{Cli, NAME, Shell},
};
use crate::connect::{Flags, Kubeconfig, Section};

/// The name under which kubectl asks the plugin for completions.
pub const HELPER: &str = "kubectl_complete-nrt_gc";

const OFFER_FILES: &str = ":0\n";
const OFFER_NO_FILES: &str = ":4\n";

pub fn script(shell: Shell) -> String {
    let shell = match shell {
        Shell::Bash => aot::Shell::Bash,
        Shell::Zsh => aot::Shell::Zsh,
        Shell::Fish => aot::Shell::Fish,
        Shell::Powershell => aot::Shell::PowerShell,
    };
    let mut script = Vec::new();
    aot::generate(shell, &mut Cli::command(), NAME, &mut script);
    // For a name with hyphens, the bash generator's case labels differ from the values that it assigns.
    String::from_utf8_lossy(&script).replace(&NAME.replace('-', "__subcmd__"), &NAME.replace('-', "__"))
}

/// Completes the last of `args`, which start with the program's name. Only `node_names` contacts a server.
pub fn answer(mut args: Vec<OsString>, node_names: impl FnOnce(&Flags) -> Vec<String>) -> String {
    let partial = if args.len() > 1 { args.pop() } else { None }.unwrap_or_default().to_string_lossy().into_owned();
    let mut args = normalize(args);
    // The value of --dry-run can only follow an equals sign, so the next word is not its value.
    args.retain(|arg| arg != "--dry-run");
    // kubectl's scripts put `--flag=` back in front of each candidate themselves.
    let joined = partial.split_once('=').filter(|(flag, _)| flag.starts_with('-')).map(|(flag, _)| flag);
    let flag = joined.map(OsString::from).or(args.last().cloned()).unwrap_or_default();

    let mut cli = with_kubeconfig_names(Cli::command(), &args);
    let is_file =
        |arg: &Arg| arg.get_value_hint() == ValueHint::FilePath && spellings(arg).any(|spelling| flag == *spelling);
    let is_backup = flag == "restore" && !partial.starts_with('-');
    if is_backup || cli.get_subcommands().chain([&cli]).flat_map(|command| command.get_arguments()).any(is_file) {
        return OFFER_FILES.into();
    }

    if let Some(flags) = flags_before_node(&args).filter(|_| !partial.starts_with('-')) {
        let names = node_names(&flags);
        for (command, id) in [("inspect", "nodes"), ("recover", "nodes"), ("recover", "moved_to")] {
            cli = cli.mut_subcommand(command, |command| command.mut_arg(id, |arg| arg.add(offering(names.clone()))));
        }
    }

    args.push(partial.as_str().into());
    let index = args.len() - 1;
    let prefix = joined.map(|flag| format!("{flag}=")).unwrap_or_default();
    let candidates = engine::complete(&mut cli, args, index, None).unwrap_or_default();
    let lines = candidates.iter().filter(|candidate| !candidate.is_hide_set()).filter_map(|candidate| {
        let value = candidate.get_value().to_str()?.strip_prefix(&prefix)?;
        // As in kubectl, flags are offered only after a dash.
        if value.contains(char::is_control) || (value.starts_with('-') && !partial.starts_with('-')) {
            return None;
        }
        Some(candidate.get_help().map_or_else(|| format!("{value}\n"), |help| format!("{value}\t{help}\n")))
    });
    lines.chain(iter::once(OFFER_NO_FILES.into())).collect()
}

/// The connection flags among `args`, if the word after them would be a NODE of `inspect` or `recover`.
fn flags_before_node(args: &[OsString]) -> Option<Flags> {
    const NEXT_WORD: &str = "NODE";
    // `recover` does not parse without its fact, which may be yet to come.
    let lenient = Cli::command().ignore_errors(true);
    let matches = lenient.try_get_matches_from([args, &[NEXT_WORD.into()]].concat()).ok()?;
    let (_, own) = matches.subcommand().filter(|(name, _)| ["inspect", "recover"].contains(name))?;
    let takes_it = |id: &str| own.try_get_raw(id).ok().flatten().into_iter().flatten().any(|word| word == NEXT_WORD);
    Flags::from_arg_matches(&matches).ok().filter(|_| takes_it("nodes") || takes_it("moved_to"))
}

fn offering(names: Vec<String>) -> ArgValueCandidates {
    ArgValueCandidates::new(move || names.iter().map(CompletionCandidate::new).collect::<Vec<_>>())
}

fn with_kubeconfig_names(cli: clap::Command, args: &[OsString]) -> clap::Command {
    let joined = args.iter().filter_map(|arg| arg.to_str()?.strip_prefix("--kubeconfig=").map(OsString::from));
    let spaced = args.array_windows().filter(|[flag, _]| flag == "--kubeconfig").map(|[_, file]| file.clone());
    // A broken kubeconfig offers no names; the command itself will say what is wrong.
    let config = Kubeconfig::load(joined.chain(spaced).next_back().as_deref()).unwrap_or_default();
    let offering = |section: Section| offering(config.names(section).map(Into::into).collect());
    let cli =
        Section::iter().fold(cli, |cli, section| cli.mut_arg(section.to_string(), |arg| arg.add(offering(section))));
    cli.mut_subcommands(|command| {
        command.mut_args(|arg| if arg.get_id() == "contexts" { arg.add(offering(Section::Context)) } else { arg })
    })
}
