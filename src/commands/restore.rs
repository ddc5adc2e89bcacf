//! `restore`: puts a backup back, and gives an account of each object.

use std::{
    collections::{BTreeMap, HashSet},
    time::Duration,
};

use anyhow::{Context, Result};
use serde::Serialize;

use super::{
    exit::Exit,
    setup::{connect, coverage},
};
use crate::{
    api::AT_ONCE,
    backup::{self, Restored, Restorer, Saved},
    cli::Restore,
    connect::Flags,
    orphan::kind_label,
    output::{Coverage, Format, Heading, Record, count, print_records, progress},
    stop::Stop,
    task::join_some,
};

/// After Ctrl-C, an object that has been created gets this long to have its status too.
const DRAIN: Duration = Duration::from_secs(3);
const RESULTS: [&str; 4] = ["Restored", "WouldRestore", "Exists", "Failed"];

pub async fn run(args: &Restore, flags: &Flags) -> Result<Exit> {
    let unusable = || format!("nothing was restored, because the backup {} cannot be used", args.file.display());
    let document = backup::file::read(&args.file).with_context(unusable)?;
    let objects =
        backup::file::objects(&document).and_then(|objects| of_nodes(objects, &args.nodes)).with_context(unusable)?;
    let cluster = connect(flags, None).await?;
    log::info!("Restoring to {}", cluster.transport.session().describe());
    let restorer = Restorer::new(&cluster, &objects, args.dry_run, args.keep).await;

    let stop = Stop::on_signal(DRAIN, Duration::MAX, Exit::Interrupted as u8)?;
    let bar = progress::bar("Restoring", objects.len());
    let restore = async |saved| {
        if stop.is_requested() {
            return RestoreRecord::new(saved, "Failed", Some("Not attempted; restore it again".into()));
        }
        let result = stop.until_overdue(restorer.restore(saved)).await.context("interrupted; restore it again");
        bar.inc(1);
        match result.flatten() {
            Ok(Restored::Yes(note)) => RestoreRecord::new(saved, "Restored", note.map(Into::into)),
            Ok(Restored::Would) => RestoreRecord::new(saved, "WouldRestore", None),
            Ok(Restored::Exists { is_kept: false, .. }) if args.keep => RestoreRecord::new(
                saved,
                "Exists",
                Some("Left as it is, without nrt-gc/keep; add that with kubectl annotate".into()),
            ),
            Ok(Restored::Exists { has_another_status: true, .. }) => {
                RestoreRecord::new(saved, "Exists", Some("Left as it is, with another status than the backup's".into()))
            }
            Ok(Restored::Exists { .. }) => RestoreRecord::new(saved, "Exists", Some("Left as it is".into())),
            Err(error) => RestoreRecord::new(saved, "Failed", Some(format!("{error:#}"))),
        }
    };
    let items: Vec<RestoreRecord<'_>> = join_some(AT_ONCE, objects.iter().map(restore)).await;
    bar.finish_and_clear();

    let results = RESULTS.map(|result| (result, items.iter().filter(|item| item.result == result).count()));
    let layout = args.output.layout();
    let failed = items.iter().filter(|item| item.result == "Failed");
    let has_failed = failed.clone().count() > 0;
    for item in failed.filter(|_| layout.format == Format::Name) {
        log::error!(
            "{} {}: {}",
            kind_label(item.kind, item.group),
            item.name,
            item.reason.as_deref().unwrap_or_default()
        );
    }
    let summary = Summary { coverage: coverage(&cluster, items.len(), !has_failed), results: results.into() };
    print_records(items.into_iter().map(|item| (None, item)), &summary, layout)?;

    let counts =
        results.iter().filter(|(_, number)| *number > 0).map(|(result, number)| format!(", {number} {result}"));
    log::info!("{}{}", count(objects.len(), "object"), counts.collect::<String>().replacen(',', ":", 1));
    Ok(if stop.is_requested() { Exit::Interrupted } else { Exit::after_listing(!has_failed, false) })
}

/// Picks the objects of the nodes in `names`. A name that has none is probably a typo, and so is an error.
fn of_nodes<'a>(objects: Vec<Saved<'a>>, names: &[String]) -> Result<Vec<Saved<'a>>> {
    if names.is_empty() {
        return Ok(objects);
    }
    let mut selected = Vec::new();
    let mut seen = HashSet::new();
    for saved in objects {
        let its_nodes = saved.nodes_among(names);
        if !its_nodes.is_empty() {
            selected.push(saved);
        }
        seen.extend(its_nodes);
    }
    let unseen = names.iter().find(|name| !seen.contains(name.as_str()));
    unseen.map_or(Ok(selected), |name| {
        Err(anyhow::anyhow!("it has no object of node {name}; --dry-run without a node lists what it has"))
    })
}

#[derive(Serialize)]
struct Summary {
    #[serde(flatten)]
    coverage: Coverage,
    results: BTreeMap<&'static str, usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RestoreRecord<'a> {
    api_version: &'a str,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
    result: &'static str,
    reason: Option<String>,
    #[serde(skip)]
    group: &'a str,
}

impl<'a> RestoreRecord<'a> {
    fn new(saved: &'a Saved<'_>, result: &'static str, reason: Option<String>) -> Self {
        let head = &saved.head;
        let place = &saved.head.metadata;
        let api_version = &head.api_version;
        let kind = &head.kind;
        let namespace = place.namespace.as_deref();
        let name = &place.name;
        RestoreRecord { api_version, kind, namespace, name, result, reason, group: saved.group() }
    }
}

impl Record for RestoreRecord<'_> {
    const HEADINGS: &'static [Heading] =
        &[Heading::KIND, Heading::NAMESPACE, Heading::NAME, Heading::whole("RESULT"), Heading::REASON];

    fn cells(&self) -> Vec<String> {
        let namespace = self.namespace.unwrap_or_default();
        let reason = self.reason.as_deref().unwrap_or_default();
        [&kind_label(self.kind, self.group), namespace, self.name, self.result, reason].map(Into::into).into()
    }

    fn name(&self) -> Option<String> {
        RESULTS[..2]
            .contains(&self.result)
            .then(|| format!("{}.{}/{}", self.kind.to_lowercase(), self.group, self.name))
    }
}
