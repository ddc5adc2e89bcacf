//! `list-orphans`: shows each object that has no Node, and why. Never writes.

use anyhow::Result;

use super::{exit::Exit, survey::Survey};
use crate::{cli::ListOrphans, connect::Flags, orphan::Status};

pub async fn run(args: &ListOrphans, flags: &Flags) -> Result<Exit> {
    let (selection, scope) = (&args.selection, args.selection.scope(&args.nodes));
    let survey = Survey::take(flags, selection.objects.chunk_size, &scope, selection.overrides(false)).await?;
    survey.report(|_| None).print(args.output.layout())?;

    for guard in survey.guards.holding() {
        log::warn!("{guard}; prune refuses without {}", guard.remedy());
    }
    survey.note_reviews();
    let only_live_nodes = !args.nodes.is_empty() && args.nodes.iter().all(|node| survey.sweep.nodes.contains(node));
    match survey.orphans().len() {
        0 if only_live_nodes && survey.is_complete() => {}
        0 => log::info!("{}", survey.tally()),
        orphans => {
            let plain = flags.for_pasting().filter(|_| selection.is_default() && args.nodes.is_empty());
            let same = plain.unwrap_or(" (and the same arguments)".into());
            log::info!("{}; {orphans} can be deleted with: kubectl nrt-gc prune{same}", survey.tally());
        }
    }
    Ok(Exit::after_listing(survey.is_complete(), args.exit_code && survey.scan().count(Status::Orphaned) > 0))
}
