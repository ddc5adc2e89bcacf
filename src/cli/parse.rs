//! Reads the command line.

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, error::ErrorKind};

use super::{
    grouped_help::grouped,
    normalize::normalize,
    root::{Cli, Command, NAME},
    short_help::shortened,
};
use crate::output::Format;

pub fn parse(args: Vec<OsString>) -> Result<Cli, clap::Error> {
    let args = normalize(args);
    let mut command = grouped(Cli::command()).mut_subcommands(|subcommand| subcommand.display_name(NAME));
    if args.iter().any(|arg| arg == "-h") {
        command = shortened(command);
    }
    let cli = Cli::from_arg_matches(&command.try_get_matches_from_mut(args)?)?;
    let flags = &cli.connection;
    let validated = match &cli.command {
        Command::Inspect(args) if args.output.layout().format == Format::Name => {
            Err("inspect has no -o name, since what it shows is not safe to delete; use -o json".into())
        }
        Command::Inspect(args) => args.contexts.validate(flags, args.output.layout()),
        Command::Discover(args) => args.contexts.validate(flags, args.output.layout()),
        Command::ListOrphans(args) => {
            args.selection.validate().and(args.contexts.validate(flags, args.output.layout()))
        }
        Command::ListMissing(args) => args.objects.validate().and(args.contexts.validate(flags, args.output.layout())),
        Command::Prune(args) => match args.filename.len() {
            0 => args.selection.validate().and(args.contexts.validate()),
            1 => args.contexts.validate(),
            _ => Err("-f takes one plan; apply several one after another".into()),
        },
        Command::Recover(args) => args.validate(),
        Command::Restore(args) => args.contexts.validate(),
        Command::Watch(args) => args.selection.validate().and(args.contexts.validate()),
        Command::Completion { .. } => Ok(()),
    };
    validated.map_err(|why| command.error(ErrorKind::ArgumentConflict, why))?;
    Ok(cli)
}
