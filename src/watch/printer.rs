//! Writes `watch`'s rows. Only this waits for a pipe, so the machine hears of every Node however slowly that is read.

use std::{io::Write, ops::ControlFlow, sync::Arc, time::Duration};

use anyhow::{Error, Result};
use futures::{StreamExt, channel::oneshot};
use jiff::Timestamp;
use tokio::time::timeout;

use crate::{
    api::Cluster,
    metrics::Metrics,
    orphan::{Finding, Kind, Outcome},
    output::{Row, Stream, progress},
};

/// The printer wakes at least this often, to show `/healthz` that it is alive.
const PULSE: Duration = Duration::from_secs(10);
/// A row takes several kilobytes while it is laid out, so a backlog is printed in parts.
const ROWS_AT_ONCE: usize = 200;

pub enum Printout {
    /// What a full scan found, for the table's widths.
    Shape {
        kinds: Vec<Arc<Kind>>,
        longest_name: usize,
    },
    Kept(Vec<Arc<Finding>>),
    Done(Arc<Finding>, Outcome),
    /// This sender is dropped once all that came before it is written.
    Receipt(oneshot::Sender<()>),
    Fatal(Error),
}

/// Prints until nobody reads any more.
pub async fn print_all(
    mut printouts: impl futures::Stream<Item = Printout> + Unpin,
    mut out: Stream<impl Write>,
    cluster: &Cluster,
    metrics: &Metrics,
) -> Result<()> {
    let mut next = async || loop {
        metrics.beat();
        if let Ok(printout) = timeout(PULSE, printouts.next()).await {
            return printout;
        }
    };
    let mut printout = progress::scanning(next(), || cluster.listed()).await;
    loop {
        let now = cluster.transport.now();
        let flow = match printout {
            Some(Printout::Shape { kinds, longest_name }) => {
                out.reserve(&kinds, longest_name);
                ControlFlow::Continue(())
            }
            Some(Printout::Kept(findings)) => print_kept(&mut out, &findings, now)?,
            Some(Printout::Done(finding, outcome)) => out.print(&[Row::new(&finding, Some(&outcome))], now)?,
            Some(Printout::Receipt(_written)) => {
                log::logger().flush();
                ControlFlow::Continue(())
            }
            Some(Printout::Fatal(error)) => return Err(error),
            None => ControlFlow::Break(()),
        };
        if flow.is_break() {
            return Ok(());
        }
        printout = next().await;
    }
}

fn print_kept(out: &mut Stream<impl Write>, findings: &[Arc<Finding>], now: Timestamp) -> Result<ControlFlow<()>> {
    for part in findings.chunks(ROWS_AT_ONCE) {
        let rows = Vec::from_iter(part.iter().map(|finding| Row::new(finding, None)));
        if out.print(&rows, now)?.is_break() {
            return Ok(ControlFlow::Break(()));
        }
    }
    Ok(ControlFlow::Continue(()))
}
