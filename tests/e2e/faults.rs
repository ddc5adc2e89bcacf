//! An error is never absence.

use crate::{prelude::*, support::control_plane::free_ports};

#[test]
fn a_failed_node_page_voids_the_scan() {
    let cluster = Cluster::with(&["a", "b", "c"], &["a", "b", "c", "d"]);
    let proxy = Proxy::start(&cluster);
    proxy.script(|seen| {
        if seen.is("list", &NODE) && seen.uri.contains("continue=") {
            Action::status(500, "etcd is down")
        } else {
            Action::Pass
        }
    });
    assert_eq!(
        proxy.shell.run("prune --yes --chunk-size 2").exits(1).says("cannot list nodes").says("etcd is down").stdout,
        ""
    );
    assert_eq!(cluster.names(&NRT).len(), 4);
}

#[test]
fn an_expired_continue_token_restarts_the_list() {
    let cluster = Cluster::with(&["a", "b", "c"], &["a", "b", "c", "d"]);
    for resource in [&NODE, &NRT] {
        let (proxy, mut pages) = (Proxy::start(&cluster), 0);
        proxy.on("list", resource, 2, move || {
            pages += 1;
            if pages == 2 { Action::status(410, "Expired") } else { Action::Pass }
        });
        let output = proxy.shell.run("list-orphans --chunk-size 2 -o json").exits(0);
        assert_eq!(
            (output.each("status"), &output.json()["summary"]["examined"]),
            (vec!["d=Orphaned".into()], &json!(4))
        );
        assert_eq!(proxy.count("list", resource), 4);
    }
}

#[test]
fn a_missing_permission_is_named() {
    let cluster = Cluster::with(&["a"], &["a", "b"]);
    let blind = cluster.shell_at(cluster.port, &cluster.token_for(&NFD_GC_ROLE[1..]));
    for args in ["list-orphans", "prune --yes --allow-all"] {
        assert_eq!(blind.run(args).exits(1).says(r#"needs the "list" permission on nodes"#).stdout, "");
    }
    let reader = cluster.shell_at(cluster.port, &cluster.token_for(&[("*", "*", &["list"])]));
    let output = reader.run("prune --yes -o json").exits(1);
    assert!(
        output.each("reason")[0]
            .ends_with(r#"needs the "delete" permission on noderesourcetopologies.topology.node.k8s.io"#)
    );
    assert_eq!(cluster.names(&NRT), ["a", "b"]);
}

#[test]
fn only_the_api_servers_own_404_means_that_a_node_is_absent() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let proxy = Proxy::start(&cluster);
    let about = |kind, name| {
        json!({ "kind": "Status", "status": "Failure", "code": 404, "details": { "kind": kind, "name": name } })
            .to_string()
    };
    for body in
        ["<html>Not Found</html>".into(), String::new(), about("", ""), about("nodes", "c"), about("clusters", "b")]
    {
        proxy.on("get", &NODE, ALWAYS, move || Action::Reply(404, body.clone()));
        assert_eq!(proxy.shell.run("prune --yes -o json").exits(1).each("result"), ["b=Failed"]);
    }
    assert_eq!(proxy.count("delete", &NRT), 0);
}

#[test]
fn a_gateways_answer_to_a_delete_is_no_success() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let proxy = Proxy::start(&cluster);
    for (code, body) in [(404, "404 page not found"), (200, "<html>Sign in</html>"), (200, "{}")] {
        proxy.on("delete", &NRT, ALWAYS, move || Action::Reply(code, body.into()));
        assert_eq!(proxy.shell.run("prune --yes -o json").exits(1).each("result"), ["b=Failed"]);
    }
}

#[test]
fn a_reply_that_is_no_list_is_no_empty_list() {
    let cluster = Cluster::with(&["a"], &["a"]);
    let proxy = Proxy::start(&cluster);
    for body in [
        "",
        "{}",
        "<html>Sign in</html>",
        r#"{"kind":"NodeList","metadata":{"resourceVersion":"1"},"items":["#,
        r#"{"kind":"Status","metadata":{"resourceVersion":"1"}}"#,
        r#"{"kind":"Table","metadata":{"resourceVersion":"1"},"columnDefinitions":[{"name":"Age"}],"rows":[{"cells":["1d"]}]}"#,
    ] {
        proxy.on("list", &NODE, ALWAYS, move || Action::Reply(200, body.into()));
        assert_eq!(proxy.shell.run("prune --yes --allow-all").exits(1).says("bad reply").stdout, "");
    }
    proxy.script(|_| Action::Reply(404, "no route".into()));
    proxy.shell.run("list-orphans").exits(1).says("check the server's URL");
}

#[test]
fn a_proxy_that_ignores_the_cheaper_formats_changes_nothing() {
    let cluster = Cluster::with(&["a", "b", "c"], &["a", "b", "c", "d"]);
    let proxy = Proxy::start(&cluster);
    proxy.script(|_| Action::PassAsPlainJson);
    assert_eq!(proxy.shell.run("prune --yes --chunk-size 2 -o json").exits(0).each("result"), ["d=Deleted"]);

    let watch = proxy.shell.spawn("watch --yes --grace 0s");
    watch.until_said("In sync");
    cluster.delete(&NODE, ["c"]);
    watch.until("c is collected", || cluster.names(&NRT) == ["a", "b"]);
}

#[test]
fn a_list_that_never_ends_meets_a_limit() {
    let cluster = Cluster::with(&["a"], &["a"]);
    let proxy = Proxy::start(&cluster);
    let page = |token: usize| {
        Action::Reply(
            200,
            json!({ "kind": "NodeList", "metadata": { "resourceVersion": "1", "continue": token.to_string() } })
                .to_string(),
        )
    };

    let mut pages = 0;
    proxy.on("list", &NODE, ALWAYS, move || {
        pages += 1;
        page(pages % 2)
    });
    proxy.shell.run("list-orphans").exits(1).says("a continue token repeats");

    proxy.on("list", &NODE, ALWAYS, move || page(fastrand::usize(..)));
    proxy.shell.run("list-orphans").exits(1).says("1000 empty pages");

    proxy.on("list", &NODE, ALWAYS, || Action::Endless(r#"{"padding":""#, "x".repeat(1 << 16)));
    proxy.shell.run("list-orphans --request-timeout 5m").exits(1).says("limit of 256 MiB");
}

#[test]
fn a_stalled_server_times_out() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let proxy = Proxy::start(&cluster);
    proxy.on("list", &NODE, ALWAYS, || Action::Stall);
    proxy.shell.run("prune --yes").exits(1).says("timed out after 20s").says(&format!("127.0.0.1:{}", proxy.port));

    proxy.on("get", &NODE, ALWAYS, || Action::Stall);
    assert_eq!(proxy.shell.run("prune --yes --request-timeout 2 -o json").exits(1).each("result"), ["b=Failed"]);
    assert_eq!(cluster.names(&NRT), ["b"]);
}

#[test]
fn throttling_that_does_not_end_is_given_up_on() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let proxy = Proxy::start(&cluster);
    proxy.on("delete", &NRT, ALWAYS, || Action::Throttle(7));
    assert!(proxy.shell.run("prune --yes -o json").exits(1).each("reason")[0].contains("429 Too Many Requests"));
    assert_eq!((proxy.count("get", &NODE), proxy.count("delete", &NRT)), (3, 3));
}

#[test]
fn an_unreachable_server_is_named_with_the_cause() {
    let cluster = Cluster::empty();
    let [port] = free_ports();
    let output = cluster.shell_at(port, &cluster.token).run("list-orphans").exits(1);
    assert_eq!(output.says(&format!("https://127.0.0.1:{port}")).says("Connection refused").stderr.lines().count(), 1);
}

#[test]
fn prune_stops_when_the_server_goes_away_and_says_what_is_left() {
    let cluster = Cluster::with(&["a"], &[]);
    cluster.add(&NRT, numbered("gone", 100));
    let (proxy, mut deletes) = (Proxy::start(&cluster), 0);
    proxy.script(move |seen| {
        let action = if deletes < 5 { Action::Pass } else { Action::HangUp };
        deletes += usize::from(seen.is("delete", &NRT));
        action
    });
    let output = proxy.shell.run("prune --yes --concurrency 1").exits(1).says("(retrying)").says("no longer answers");
    output.says("5 Deleted, 1 Failed, 94 not attempted");
}
