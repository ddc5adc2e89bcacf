//! The work follows the size of the input. The benchmark has the times.

use super::{cluster, overview};
use crate::{prelude::*, support::workloads::*};

#[test]
fn many_missing_nodes_take_one_list_of_pods_and_little_memory() {
    let cluster = cluster();
    cluster.create_nodes([machine("live")]);
    let missing = numbered("gone", 200);
    let all = where_label(HOSTNAME, &Vec::from_iter(missing.iter().map(String::as_str)));
    cluster.create(&VOLUME, missing.iter().map(|name| local_volume(name, all.clone())));
    cluster.create_running([on_node(pod("left", &[]), &missing[7]), on_node(pod("fine", &[]), "live")]);

    let proxy = Proxy::start(&cluster);
    let rows = overview(&proxy.shell);
    assert_eq!(rows.len(), 200);
    assert_eq!(rows[..2], ["gone-00007 Missing 0 201 0 0 0", "gone-00000 Missing 0 200 0 0 0"]);
    assert_eq!(proxy.count("list", &POD), 2, "the Pending ones, and then all");
}
