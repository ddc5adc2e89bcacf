//! A kind that cannot be read is named, makes the exit code 1, and stops nothing.

use super::{incident, items};
use crate::{prelude::*, support::workloads::*};

#[test]
fn a_forbidden_kind_a_broken_group_and_a_kind_that_hangs_stop_nothing() {
    let cluster = incident();
    let proxy = Proxy::start(&cluster);
    let is_partial = |args: &str, named: &[&str], shown: &str| {
        let output = proxy.shell.run(&format!("inspect metal-07 --request-timeout=5s -o json {args}")).exits(1);
        let not_searched = output.stderr.lines().last().unwrap();
        assert!(named.iter().all(|name| not_searched.contains(name)), "{}", output.stderr);
        assert_eq!(output.json()["summary"]["complete"], false);
        assert!(items(&output).contains(&shown.into()), "{}", output.stdout);
    };

    for (resource, shown) in [
        (&VOLUME, "Pod/job=Blocked"),
        (&CLAIM, "PersistentVolume/local-07=Stranded"),
        (&POD, "PersistentVolumeClaim/data-kafka-6=Stranded"),
        (&NRT, "Pod/kafka-6=Blocked"),
    ] {
        proxy.on("list", resource, ALWAYS, || Action::status(403, "Forbidden"));
        is_partial("", &[resource.plural], shown);
    }
    proxy.on("list", &LEASE, ALWAYS, || Action::Stall);
    is_partial("", &["leases"], "Pod/kafka-6=Blocked");

    proxy.script(|seen| match seen.uri.split('?').next().unwrap() {
        "/apis/example.com/v1" => Action::status(503, "ServiceUnavailable"),
        "/api/v1/configmaps" => Action::Stall,
        "/apis/apps/v1/deployments" => Action::status(403, "Forbidden"),
        _ => Action::Pass,
    });
    is_partial("--everywhere", &["example.com/v1", "configmaps", "deployments.apps"], "Pod/kafka-6=Blocked");

    proxy.on("list", &NODE, ALWAYS, || Action::status(403, "Forbidden"));
    assert_eq!(proxy.shell.run("inspect").exits(1).says("cannot list nodes").stdout, "");
}

#[test]
fn a_node_that_joins_while_the_volumes_are_read_strands_nothing() {
    let cluster = super::cluster();
    cluster.create_nodes([machine("live")]);
    let (proxy, admin) = (Proxy::start(&cluster), (*cluster).clone());
    proxy.on("list", &VOLUME, 1, move || {
        admin.create_nodes([machine("new")]);
        admin.create_bound(local_volume("fresh", where_label(HOSTNAME, &["new"])), "fresh");
        Action::Pass
    });
    assert_eq!(items(&proxy.shell.run("inspect -o json").exits(0)), [""; 0]);
    assert_eq!(cluster.names(&VOLUME), ["fresh"]);
}
