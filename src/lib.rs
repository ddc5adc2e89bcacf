//! `kubectl nrt-gc` finds and deletes the per-node objects that deleted Nodes leave behind.
//!
//! This is a library only so that one program can be built under several names.

mod api;
mod backup;
mod cli;
mod clock;
mod commands;
mod connect;
mod delete;
mod diagnosis;
mod duration;
mod files;
mod json;
mod metrics;
mod names;
mod orphan;
mod output;
mod recover;
mod scan;
mod shell;
mod snapshot;
mod stop;
mod task;
mod transport;
mod watch;

#[cfg(test)]
mod testing;

use std::{env, ffi::OsString, path::Path, process::ExitCode};

use anyhow::Result;

use crate::{
    cli::{Cli, Command, completion},
    commands::Exit,
    output::{logger, write_stdout},
};

/// Runs the program with the arguments of this process.
pub fn main() -> ExitCode {
    let args: Vec<OsString> = env::args_os().collect();
    // Going by the name lets a symlink serve as the helper, where krew installs only one file.
    if args.first().and_then(|program| Path::new(program).file_stem()).is_some_and(|name| name == completion::HELPER) {
        // kubectl wants exit 0, whatever happens.
        let _ = write_stdout(&completion::answer(args, node_names));
        return Exit::Done.into();
    }

    let cli = cli::parse(args).unwrap_or_else(|error| error.exit());
    logger::install(cli.verbosity, matches!(cli.command, Command::Watch(_)));
    let exit = run(&cli).unwrap_or_else(|error| {
        log::error!("{error:#}");
        Exit::Failed
    });
    log::logger().flush();
    exit.into()
}

fn run(cli: &Cli) -> Result<Exit> {
    block_on(async {
        match &cli.command {
            Command::Inspect(args) => commands::inspect::run(args, &cli.connection).await,
            Command::Discover(args) => commands::discover::run(args, &cli.connection).await,
            Command::ListMissing(args) => commands::list_missing::run(args, &cli.connection).await,
            Command::ListOrphans(args) => commands::list_orphans::run(args, &cli.connection).await,
            Command::Prune(args) => commands::prune::run(args, &cli.connection).await,
            Command::Recover(args) => commands::recover::run(args, &cli.connection).await,
            Command::Restore(args) => commands::restore::run(args, &cli.connection).await,
            Command::Watch(args) => commands::watch::run(args, &cli.connection).await,
            Command::Completion { shell } => write_stdout(&completion::script(*shell)).map(|_| Exit::Done),
        }
    })
}

/// A cluster that cannot be read offers no names, and the command itself will say what is wrong.
fn node_names(flags: &connect::Flags) -> Vec<String> {
    block_on(commands::complete::node_names(flags)).unwrap_or_default()
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    // The work runs on this thread. Connections, deletes and signals have the other, and outlive a blocked pipe.
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let result = runtime.block_on(work);
    // A stalled DNS lookup must not hold up the exit.
    runtime.shutdown_background();
    result
}
