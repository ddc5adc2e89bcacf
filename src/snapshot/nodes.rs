//! Lists the Nodes, and asks for each name that is not among them.

use std::{collections::BTreeSet, sync::Arc};

use kube::api::ListParams;
use parking_lot::Mutex;

use super::reading::Reading;
use crate::{
    api::{AT_ONCE, Cluster, Listing, NODES, Shape, is_withheld, look_up_node},
    clock::Dated,
    diagnosis::{
        Answer,
        objects::{LabelPool, Node},
    },
    orphan::could_name_a_node,
    task::join_some,
    transport::ApiError,
};

pub async fn list(cluster: &Cluster) -> Result<Dated<Vec<Node>>, ApiError> {
    let pool = Arc::new(Mutex::new(LabelPool::new()));
    let keep = move |node| Node::new(node, &mut pool.lock());
    let mut list = Listing::new(cluster, NODES, ListParams::default(), Shape::Whole).read(keep).await?;
    list.items.sort_unstable_by(|one, other| one.name().cmp(other.name()));
    Ok(Dated { value: list.items, as_of: list.as_of })
}

/// Notes the answer for each of `names`, and returns whether any is a Node after all.
pub async fn ask_for(cluster: &Cluster, names: BTreeSet<Box<str>>, reading: &mut Reading) -> bool {
    let visible = reading.snapshot.nodes.first().map(Node::name);
    let results = join_some(AT_ONCE, names.iter().map(|name| exists(cluster, name, visible))).await;
    let mut is_any_back = false;
    reading.snapshot.asked.clear();
    for (name, result) in names.into_iter().zip(results) {
        let answer = match result {
            Ok(false) => Answer::NotFound,
            // The next list should have it. This answer stands only if that leaves it out again.
            Ok(true) => {
                is_any_back = true;
                Answer::Withheld
            }
            Err(error) if is_withheld(&error) => Answer::Withheld,
            Err(error) => {
                reading.failures.push(error);
                Answer::Failed
            }
        };
        reading.snapshot.asked.insert(name, answer);
    }
    is_any_back
}

async fn exists(cluster: &Cluster, name: &str, visible: Option<&str>) -> Result<bool, ApiError> {
    if !could_name_a_node(name) {
        return Ok(false);
    }
    let ask = |attempt| async move { look_up_node(cluster, &attempt, name, visible).await };
    Ok(cluster.transport.retrying(&NODES.get(name), ask).await?.exists)
}
