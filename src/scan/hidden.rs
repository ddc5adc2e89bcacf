//! Asks for the nodes that a list has left out, to find those that a gateway hides.

use std::collections::BTreeSet;

use crate::{
    api::{Cluster, withheld_among},
    orphan::{Filter, Node, Nodes, View, could_name_a_node},
    transport::ApiError,
};

/// A gateway hides Nodes by a pattern of their names, so a sample of this size that is spread over them shows it.
const SAMPLE: usize = 100;

/// Which of the missing nodes a scan asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AskFor {
    /// A command that deletes asks for each just before its delete.
    #[default]
    None,
    /// The rest is asked for only if the sample has a hidden Node.
    Sample,
    All,
}

pub async fn hidden_nodes(
    cluster: &Cluster,
    ask_for: AskFor,
    views: &[View],
    nodes: &Nodes,
    filter: &Filter,
) -> Result<Nodes, ApiError> {
    if ask_for == AskFor::None {
        return Ok(Nodes::default());
    }
    let mut missing = BTreeSet::new();
    for view in views {
        for object in view.without_node(nodes, filter) {
            missing.extend(object.node_names().filter(|name| !nodes.contains(name) && could_name_a_node(name)));
        }
    }
    let (sample, rest) = split_off_sample(&missing);
    let visible = nodes.names().next().map(|name| &**name);

    let mut hidden = withheld_among(cluster, &sample, visible).await?;
    if ask_for == AskFor::All || !hidden.is_empty() {
        hidden.extend(withheld_among(cluster, &rest, visible).await?);
    }
    Ok(hidden.into_iter().map(|name| Node::new(name, None)).collect())
}

/// The sample has the first name and the last, and is evenly spaced between them.
fn split_off_sample<'a>(names: &BTreeSet<&'a str>) -> (Vec<&'a str>, Vec<&'a str>) {
    let mut sample = Vec::new();
    let mut rest = Vec::new();
    for (place, &name) in names.iter().enumerate() {
        if place >= sample.len() * (names.len() - 1) / (SAMPLE - 1) {
            sample.push(name);
        } else {
            rest.push(name);
        }
    }
    (sample, rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sample_spans_the_names() {
        for count in [1, 2, 99, 100, 101, 199, 5_000] {
            let names = Vec::from_iter((0..count).map(|number| format!("{number:04}")));
            let (sample, rest) = split_off_sample(&names.iter().map(String::as_str).collect());
            assert_eq!((sample.len(), sample.len() + rest.len()), (count.min(SAMPLE), count));
            assert_eq!([sample[0], sample[sample.len() - 1]], [&names[0], &names[count - 1]]);
        }
    }
}
