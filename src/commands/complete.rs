//! The part of TAB completion that asks the cluster.

use std::time::Duration;

use anyhow::Result;
use tokio::time::timeout;

use super::setup::connect;
use crate::{
    api::{Shape, list_nodes},
    connect::Flags,
};

/// A person waits for this at the prompt.
const LONGEST_COMPLETION: Duration = Duration::from_secs(5);

pub async fn node_names(flags: &Flags) -> Result<Vec<String>> {
    let list = async {
        let cluster = connect(flags, None).await?;
        let nodes = list_nodes(&cluster, Shape::Names).await?.nodes.value;
        Ok(nodes.names().map(ToString::to_string).collect())
    };
    timeout(LONGEST_COMPLETION, list).await?
}
