//! Reads the snapshot that a plan is made from.

use std::{sync::Arc, time::Duration};

use anyhow::{Result, bail};

use crate::{
    api::Cluster,
    clock::Moment,
    diagnosis::Question,
    snapshot::{self, Reading},
};

/// A list of 150,000 Pods takes most of a minute.
const LONGEST_READING: Duration = Duration::from_secs(90);
const TRIES: usize = 2;

pub async fn read_evidence(cluster: &Arc<Cluster>, question: &Question) -> Result<Reading> {
    for _ in 0..TRIES {
        let started = Moment::now();
        let reading = snapshot::read(cluster, question).await?;
        if started.is_within(LONGEST_READING) {
            return Ok(reading);
        }
    }
    bail!(
        "reading the cluster takes over {} s, which is too long to act on; try again when the server is less busy",
        LONGEST_READING.as_secs()
    )
}
