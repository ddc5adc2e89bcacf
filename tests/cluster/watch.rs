//! What `watch` must leave alone.

use crate::{agent, machines::timers, prelude::*};

fn uids(cluster: &Cluster) -> Vec<Value> {
    cluster.items(&NRT).iter().map(|nrt| nrt["metadata"]["uid"].clone()).collect()
}

/// Makes a true orphan and waits until it is collected. That shows that `watch` works, and that a grace has passed.
fn outlast_a_grace(cluster: &Cluster, name: &str) {
    cluster.populate(&[name], &[name]);
    cluster.delete(&NODE, [name]);
    cluster.until_gone(&NRT, name);
}

#[test]
fn a_machine_that_reboots_is_cut_off_or_is_back_within_the_grace_keeps_its_objects() {
    Cluster::run(|cluster| {
        let [mut rebooted, cut_off, mut returning] = cluster.boot(["rebooted", "cut-off", "returning"]);
        agent::install(cluster);
        let written = uids(cluster);
        let shell = cluster.shell();
        let watch = shell.spawn(&format!("watch --yes --kinds known {}", timers::WATCH_GRACE));
        watch.until_said("In sync");

        returning.cut_power();
        cluster.delete(&NODE, ["returning"]);
        watch.until_said("Orphaned");
        returning.boot();
        watch.until_said("NodeReturned");

        cut_off.cut_network();
        rebooted.cut_power();
        cluster.until_not_ready("rebooted");
        rebooted.boot();
        cluster.until_not_ready("cut-off");
        outlast_a_grace(cluster, "witness");
        assert_eq!(uids(cluster), written);

        cut_off.connect_network();
        cut_off.until_ready();
        let rows = watch.stop().exits(0).stdout;
        let deleted = Vec::from_iter(rows.lines().filter(|row| row.contains("Deleted")));
        assert!(matches!(deleted[..], [row] if row.contains("witness")), "{rows}");
        assert_eq!(uids(cluster), written);
    });
}
