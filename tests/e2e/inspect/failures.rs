//! A kind that cannot be read is named, makes the exit code 1, and stops nothing.

use super::{commands, incident, items, overview, page, words};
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
    let (proxy, admin) = (Proxy::start(&cluster), (**cluster).clone());
    proxy.on("list", &VOLUME, 1, move || {
        admin.create_nodes([machine("new")]);
        admin.create_bound(local_volume("fresh", where_label(HOSTNAME, &["new"])), "fresh");
        Action::Pass
    });
    assert_eq!(items(&proxy.shell.run("inspect -o json").exits(0)), [""; 0]);
    assert_eq!(cluster.names(&VOLUME), ["fresh"]);
}

#[test]
fn a_node_that_returns_after_any_list_of_nodes_has_its_present_state() {
    for lists_before in [1, 2] {
        let cluster = super::cluster();
        cluster.create_nodes([machine("live")]);
        cluster.create_bound(disk_on("back", "disk"), "data");
        cluster.create_bound(disk_on("gone", "other"), "other");
        let proxy = Proxy::start(&cluster);
        let admin = (**cluster).clone();
        let mut lists = 0;
        let mut is_back = false;
        proxy.script(move |seen| {
            let is_about_it = seen.is("get", &NODE) || seen.uri.contains("nodeName%3Dback");
            lists += usize::from(seen.is("list", &NODE));
            if lists >= lists_before && is_about_it && !is_back {
                admin.create_nodes([machine("back")]);
                is_back = true;
            }
            Action::Pass
        });
        assert_eq!(overview(&proxy.shell), ["gone Missing 0 2 0 0 0"], "{lists_before}");
    }
}

#[test]
fn a_node_that_a_gateway_hides_is_not_missing() {
    let cluster = super::cluster();
    cluster.create_nodes([machine("live")]);
    cluster.create(&LEASE, [lease("hidden", 45, 40)]);
    for node in ["hidden", "gone"] {
        cluster.create_bound(disk_on(node, node), node);
        cluster.create(&POD, [pod(node, &[node])]);
    }
    let proxy = Proxy::start(&cluster);
    for code in [403, 404] {
        proxy.script(
            move |seen| if seen.uri.ends_with("/nodes/hidden") { Action::status(code, "no") } else { Action::Pass },
        );
        assert_eq!(overview(&proxy.shell), ["gone Missing 1 2 0 0 0", "hidden Hidden 0 0 0 0 0"]);
        let page = proxy.shell.run("inspect pod/hidden").exits(0).stdout;
        assert!(page.starts_with("hidden is Hidden") && commands(&page).is_empty(), "{page}");
    }
    proxy.on("get", &NODE, ALWAYS, || Action::status(500, "InternalError"));
    let page = proxy.shell.run("inspect gone").exits(1).stdout;
    assert!(words(&page).contains("may be alive") && !page.contains("Its disks are gone"), "{page}");
}

#[test]
fn the_released_roles_still_do_and_what_they_lack_is_named() {
    let cluster = incident().keep();
    cluster.create_running([made_by(on_node(pod("api-1", &[]), "metal-05.lab.test"), "ReplicaSet", "api")]);
    let list: &[&str] = &["list"];
    let mut rules =
        Vec::from_iter([NODE, LEASE, NRT, FEATURE, CSI_NODE, ATTACHMENT].map(|kind| (kind.group(), kind.plural, list)));
    rules.extend([POD, CLAIM, VOLUME, CAPACITY].map(|kind| (kind.group(), kind.plural, list)));
    rules.push(("resource.k8s.io", "resourceslices", list));
    let shell = cluster.shell_at(cluster.port, &cluster.token_for(&rules));
    assert_eq!(overview(&shell), overview(&cluster.shell()));
    shell.run("inspect").says("what could not be read: events, replicasets.apps");
    let page = page(&shell, "metal-07");
    assert!(page.contains("may be alive, since these were not all read: Events"), "{page}");
}

#[test]
fn a_time_at_the_end_of_the_calendar_fails_nothing() {
    let cluster = super::cluster();
    let mut odd = not_ready("odd", 0);
    odd["status"]["conditions"][0]["lastTransitionTime"] = "9999-12-31T23:59:59Z".into();
    cluster.create_nodes([machine("live"), odd]);
    assert_eq!(overview(&cluster.shell()), ["odd NotReady 0 0 0 0 0"]);
    assert!(page(&cluster.shell(), "odd").starts_with("odd is NotReady since 9999-"));
}
