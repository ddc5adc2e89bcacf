//! Reads the command line.

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, error::ErrorKind};

use super::{
    normalize::normalize,
    root::{Cli, Command, NAME},
};

pub fn parse(args: Vec<OsString>) -> Result<Cli, clap::Error> {
    let args = normalize(args);
    let mut command = Cli::command().mut_subcommands(|subcommand| subcommand.display_name(NAME));
    let cli = Cli::from_arg_matches(&command.try_get_matches_from_mut(args)?)?;
    let validated = match &cli.command {
        Command::ListOrphans(args) => args.selection.validate(),
        Command::ListMissing(args) => args.objects.validate(),
        Command::Prune(args) => args.selection.validate(),
        Command::Watch(args) => args.selection.validate(),
        Command::Discover(_) | Command::Completion { .. } => Ok(()),
    };
    validated.map_err(|why| command.error(ErrorKind::ArgumentConflict, why))?;
    Ok(cli)
}
