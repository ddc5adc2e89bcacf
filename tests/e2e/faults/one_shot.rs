//! An error is never absence.

use super::HTTP;
use crate::{prelude::*, support::control_plane::free_ports};

#[test]
fn a_failed_node_page_voids_the_scan() {
    let cluster = Cluster::with(&["a", "b", "c"], &["a", "b", "c", "d"]);
    let proxy = Proxy::speaking(&cluster, HTTP);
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
        let (proxy, mut pages) = (Proxy::speaking(&cluster, HTTP), 0);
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
    reader.spawn("watch").until_said(r#"needs the "watch" permission on nodes"#);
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
    let proxy = Proxy::speaking(&cluster, HTTP);
    let about = |kind, name, message| {
        let details = json!({ "kind": kind, "name": name });
        json!({ "kind": "Status", "status": "Failure", "code": 404, "message": message, "details": details })
            .to_string()
    };
    let own = r#"nodes "b" not found"#;
    for body in [
        "<html>Not Found</html>".into(),
        String::new(),
        about("", "", own),
        about("nodes", "c", own),
        about("clusters", "b", own),
        // A tenant's proxy, of a Node that it hides.
        about("nodes", "b", r#"nodes. "b" not found"#),
    ] {
        proxy.on("get", &NODE, ALWAYS, move || Action::Reply(404, body.clone()));
        assert_eq!(proxy.shell.run("prune --yes -o json").exits(1).each("result"), ["b=Failed"]);
    }
    assert_eq!(proxy.count("delete", &NRT), 0);
}

#[test]
fn a_gateways_answer_to_a_delete_is_no_success() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let proxy = Proxy::speaking(&cluster, HTTP);
    for (code, body) in [(404, "404 page not found"), (200, "<html>Sign in</html>"), (200, "{}")] {
        proxy.on("delete", &NRT, ALWAYS, move || Action::Reply(code, body.into()));
        assert_eq!(proxy.shell.run("prune --yes -o json").exits(1).each("result"), ["b=Failed"]);
    }
}

#[test]
fn a_reply_that_is_no_list_is_no_empty_list() {
    let cluster = Cluster::with(&["a"], &["a"]);
    let proxy = Proxy::speaking(&cluster, HTTP);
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
fn a_list_that_never_ends_meets_a_limit() {
    let cluster = Cluster::with(&["a"], &["a"]);
    let proxy = Proxy::speaking(&cluster, HTTP);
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

#[cfg(target_os = "linux")]
#[test]
fn one_endless_page_of_tiny_items_meets_a_limit_within_a_gibibyte() {
    let cluster = Cluster::with(&["a"], &["a"]);
    let proxy = Proxy::speaking(&cluster, HTTP);
    let item = r#"{"metadata":{"name":"a","uid":"1","resourceVersion":"1"}},"#;
    for resource in [&NRT, &NODE, &LEASE] {
        proxy.on("list", resource, ALWAYS, || Action::Endless(r#"{"items":["#, item.repeat(1000)));
        let script = "ulimit -v 1048576; kubectl-nrt-gc list-orphans --request-timeout 5m";
        Process::spawn(proxy.shell.command("/bin/sh").args(["-c", script]))
            .finish()
            .exits(1)
            .says("limit of 1000000 objects");
    }
    proxy.script(|_| Action::Endless(r#"{"groups":["#, r#"{"name":""},"#.repeat(1000)));
    proxy.shell.run("list-orphans --request-timeout 5m").exits(1).says("limit of 16 MiB");
}

#[test]
fn request_timeout_sets_the_deadline() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let proxy = Proxy::speaking(&cluster, HTTP);
    proxy.script(|_| Action::Stall);
    proxy
        .shell
        .run("prune --yes --request-timeout 1ms")
        .exits(1)
        .says("timed out after 0.001s")
        .says(&format!("127.0.0.1:{}", proxy.port));
}

#[test]
fn a_long_wait_is_announced_and_can_be_interrupted() {
    let cluster = Cluster::with(&["a"], &["b", "c"]);
    let proxy = Proxy::speaking(&cluster, HTTP);
    proxy.on("delete", &NRT, 1, || Action::Throttle(300));
    let prune = proxy.shell.spawn("prune --yes --concurrency 1");
    prune.until_said("429 Too Many Requests (waiting 300s");
    prune.stop().exits(130).says("2 not attempted");
}

#[test]
fn an_admission_policys_refusal_is_given_in_its_own_words() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let proxy = Proxy::speaking(&cluster, HTTP);
    for message in [
        r#"admission webhook "freeze.example.com" denied the request: not on a Friday"#,
        "ValidatingAdmissionPolicy 'freeze' with binding 'all' denied request: not on a Friday",
    ] {
        for code in [403, 404, 409, 422] {
            proxy.on("delete", &NRT, ALWAYS, move || Action::status(code, message));
            let reason = &proxy.shell.run("prune --yes -o json").exits(1).each("reason")[0];
            assert!(reason.ends_with("not on a Friday"), "{reason}");
        }
    }
}

#[test]
fn an_object_with_odd_metadata_voids_no_other() {
    let cluster = Cluster::with(&["a"], &["b", "c"]);
    let mut items = cluster.items(&NRT);
    items[0]["metadata"]["creationTimestamp"] = "9999-12-31T23:59:59Z".into();
    items.push(NRT.object("no-uid"));
    let list = json!({ "kind": "List", "metadata": { "resourceVersion": "1" }, "items": items });
    let proxy = Proxy::speaking(&cluster, HTTP);
    proxy.on("list", &NRT, ALWAYS, move || Action::Reply(200, list.to_string()));
    assert_eq!(
        proxy.shell.run("list-orphans -o json").exits(0).each("status"),
        ["b=Orphaned", "c=Orphaned", "no-uid=Unattributed"]
    );
}

#[test]
fn an_unreachable_server_is_named_with_the_cause() {
    let cluster = Cluster::empty();
    let [port] = free_ports();
    let output = cluster.shell_at(port, &cluster.token).run("list-orphans").exits(1);
    assert_eq!(output.says(&format!("https://127.0.0.1:{port}")).says("Connection refused").stderr.lines().count(), 1);
}
