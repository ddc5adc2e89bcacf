//! Rewrites the spellings that Go programs accept into those that clap does.

use std::ffi::OsString;

use clap::{Arg, CommandFactory};

use super::root::Cli;

/// nfd-gc's flags, which Go's `flag` package takes with one dash.
const GO_FLAGS: [&str; 7] = ["gc-interval", "kubeconfig", "port", "metrics", "list-size", "version", "help"];

/// Moves the subcommand to the front, so that any flag may precede it, gives Go's flags their
/// second dash, and resolves `--switch=true` and `--switch=false`. `args` starts with the program.
pub fn normalize(args: Vec<OsString>) -> Vec<OsString> {
    let cli = Cli::command();
    let flags: Vec<&Arg> = cli.get_subcommands().chain([&cli]).flat_map(|command| command.get_arguments()).collect();
    let find = |word: &str| flags.iter().copied().find(|flag| spellings(flag).any(|spelling| spelling == word));

    let mut args = args.into_iter();
    let mut front: Vec<OsString> = args.next().into_iter().collect();
    // Each word is kept with the switch that it spells, if any, so that `--switch=false` can take it out again.
    let mut rest: Vec<(Option<&Arg>, OsString)> = Vec::new();
    while let Some(arg) = args.next() {
        let word = match arg.to_str() {
            Some("--") => {
                rest.extend([arg].into_iter().chain(&mut args).map(|arg| (None, arg)));
                break;
            }
            Some(word) if word.starts_with('-') => word,
            _ if front.len() == 1 => {
                front.push(arg);
                continue;
            }
            _ => {
                rest.push((None, arg));
                continue;
            }
        };
        let is_go_flag = word[1..].split('=').next().is_some_and(|name| GO_FLAGS.contains(&name));
        let word = if is_go_flag { format!("-{word}") } else { word.into() };
        let (name, value) = word.split_once('=').map_or((&*word, None), |(name, value)| (name, Some(value)));

        match (find(name), value) {
            (Some(flag), _) if !flag.get_action().takes_values() => match value {
                None | Some("true" | "True" | "TRUE" | "t" | "T" | "1") => rest.push((Some(flag), name.into())),
                Some("false" | "False" | "FALSE" | "f" | "F" | "0") => {
                    rest.retain(|(earlier, _)| *earlier != Some(flag))
                }
                Some(_) => rest.push((None, word.into())),
            },
            (Some(flag), None) if !flag.is_require_equals_set() => {
                rest.extend([word.into()].into_iter().chain(args.next()).map(|arg| (None, arg)));
            }
            _ => rest.push((None, word.into())),
        }
    }
    front.extend(rest.into_iter().map(|(_, arg)| arg));
    front
}

pub(super) fn spellings(flag: &Arg) -> impl Iterator<Item = String> {
    let long = flag.get_long().into_iter().chain(flag.get_all_aliases().into_iter().flatten());
    long.map(|name| format!("--{name}")).chain(flag.get_short().map(|letter| format!("-{letter}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rewrites_what_go_accepts() {
        for (given, expected) in [
            ("--context prune -o json list-orphans a", "list-orphans --context prune -o json a"),
            ("-gc-interval 1h watch -port=1 -list-size 2 -v=3", "watch --gc-interval 1h --port=1 --list-size 2 -v=3"),
            ("--dry-run prune", "prune --dry-run"),
            ("prune -y --yes=false --no-headers=true", "prune --no-headers"),
            ("prune --yes=maybe", "prune --yes=maybe"),
            ("prune --token -help -- -port", "prune --token -help -- -port"),
            ("-version", "--version"),
        ] {
            let args = |line: &str| format!("plugin {line}").split(' ').map(OsString::from).collect::<Vec<_>>();
            assert_eq!(normalize(args(given)), args(expected), "{given}");
        }
    }
}
