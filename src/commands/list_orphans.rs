//! `list-orphans`: shows each object that has no Node, and why. Never writes.

use anyhow::Result;

use super::{exit::Exit, survey::Survey};
use crate::{cli::ListOrphans, connect::Flags, orphan::Status};

pub async fn run(args: &ListOrphans, flags: &Flags) -> Result<Exit> {
    let survey = Survey::take(flags, &args.selection, &args.nodes, false).await?;
    survey.report(|_| None).print(args.selection.layout())?;

    for guard in survey.guards.holding() {
        log::warn!("{guard}; prune refuses without --allow-all");
    }
    match survey.orphans().len() {
        0 => log::info!("{}", survey.tally()),
        orphans => {
            let plain = args.selection.is_default() && args.nodes.is_empty() && !flags.change_target();
            let same = if plain { "" } else { " (and the same arguments)" };
            log::info!("{}; {orphans} can be deleted with: kubectl nrt-gc prune{same}", survey.tally());
        }
    }

    Ok(if !survey.is_complete() {
        Exit::Failed
    } else if args.exit_code && survey.scan().count(Status::Orphaned) > 0 {
        Exit::Found
    } else {
        Exit::Done
    })
}
