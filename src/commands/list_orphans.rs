//! `list-orphans`: shows each object that has no Node, and why. Never writes.

use anyhow::Result;

use super::{Exit, report, scan_once, tally};
use crate::{cli::ListOrphans, connect::Flags, orphan::Status};

pub async fn run(args: &ListOrphans, flags: &Flags) -> Result<Exit> {
    let (api, sweep) = scan_once(flags, &args.selection, &args.nodes).await?;
    report(&api, &sweep, |_| None).print(args.selection.layout())?;

    for doubt in sweep.scan.doubts() {
        log::warn!("{doubt}; prune refuses without --allow-all");
    }
    let orphaned = sweep.scan.count(Status::Orphaned);
    if orphaned == 0 || !sweep.scan.doubts().is_empty() {
        log::info!("{}", tally(&sweep));
    } else {
        let plain = args.selection.is_default() && args.nodes.is_empty() && !flags.change_target();
        let same = if plain { "" } else { " (and the same arguments)" };
        log::info!("{}; {orphaned} can be deleted with: kubectl nrt-gc prune{same}", tally(&sweep));
    }

    Ok(if !sweep.errors.is_empty() {
        Exit::Failed
    } else if args.exit_code && orphaned > 0 {
        Exit::OrphansFound
    } else {
        Exit::Done
    })
}
