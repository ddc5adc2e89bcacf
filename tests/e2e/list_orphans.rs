use std::{fs::File, io};

use crate::prelude::*;

#[test]
fn prints_a_kubectl_table_and_only_reads() {
    let cluster = Cluster::with(&["a"], &["a", "worker-7", "b"]);
    let proxy = Proxy::start(&cluster);
    let output = proxy.shell.kubectl("nrt-gc list-orphans").exits(0);

    let lines: Vec<&str> = output.stdout.lines().collect();
    assert_eq!(lines.len(), 3);
    assert_eq!(lines[0], "KIND                   NAME       NODE       STATUS     AGE   REASON");
    assert!(lines[1].starts_with("NodeResourceTopology   b          b          Orphaned   "));
    assert!(lines[2].starts_with("NodeResourceTopology   worker-7") && lines[2].ends_with("   Node not found"));
    assert!(
        output
            .stderr
            .contains("kind\n2 of 3 objects have no Node; 2 can be deleted with: kubectl nrt-gc prune --kubeconfig=")
    );

    for seen in proxy.seen() {
        assert_eq!(seen.method, "GET");
        assert!(!seen.uri.contains("resourceVersion"), "a read may be stale: {}", seen.uri);
        assert!(seen.headers["user-agent"].to_str().unwrap().starts_with("kubectl-nrt-gc/"));
        if seen.is("list", &NRT) {
            assert!(
                seen.headers["accept"].to_str().unwrap().starts_with("application/json;as=PartialObjectMetadataList")
            );
        }
    }
}

#[test]
fn every_format_gives_the_same_answer() {
    let cluster = Cluster::with(&["a"], &["a"]);
    let owner = json!({ "apiVersion": "v1", "kind": "Namespace", "name": "nfd", "uid": "1" });
    cluster.create(&NRT, [NRT.with("123", json!({ "ownerReferences": [owner], "finalizers": ["example.com/hold"] }))]);
    cluster.create(&NRT, [NRT.with("no", json!({ "annotations": { "nrt-gc/keep": "true" } }))]);
    let (shell, metadata) = (cluster.shell(), &cluster.get(&NRT, "123")["metadata"]);

    let document = shell.run("list-orphans -o json").exits(0).json();
    let item = json!({
        "apiVersion": NRT.api_version, "kind": NRT.kind, "namespace": null, "name": "123", "uid": metadata["uid"], "node": "123",
        "rule": "noderesourcetopologies.topology.node.k8s.io=name",
        "status": "Orphaned", "creationTimestamp": metadata["creationTimestamp"],
        "reason": "Node not found; a delete runs its finalizers: example.com/hold",
        "deletionTimestamp": null, "finalizers": ["example.com/hold"],
        "owners": [{ "apiVersion": "v1", "kind": "Namespace", "name": "nfd" }],
    });
    assert_eq!(document["items"][0], item);
    let statuses = json!({ "Orphaned": 1, "Ambiguous": 0, "NeedsReview": 0, "Heartbeating": 0, "Protected": 1, "Terminating": 0, "Unattributed": 0 });
    let (time, server) = (document["summary"]["time"].clone(), format!("https://127.0.0.1:{}", cluster.port));
    assert!(time.as_str().unwrap().parse::<jiff::Timestamp>().is_ok());
    let summary = json!({ "examined": 3, "complete": true, "time": time, "context": "throwaway", "server": server, "guards": [], "statuses": statuses });
    assert_eq!(document["summary"], summary);
    let mut yaml: Value = serde_saphyr::from_str(&shell.run("list-orphans -oyaml").stdout).unwrap();
    yaml["summary"]["time"] = time;
    assert_eq!(yaml, document);

    let name = shell.run("list-orphans -o name").stdout;
    assert_eq!(name, shell.kubectl("get noderesourcetopologies 123 -o name").stdout);
    let wide = shell.run("list-orphans -o wide --no-headers").stdout;
    let cells: Vec<&str> = wide.split_whitespace().collect();
    assert_eq!(cells[5..8], ["Namespace/nfd", "example.com/hold", metadata["uid"].as_str().unwrap()]);
}

#[test]
fn exit_code_tells_only_of_what_could_be_deleted() {
    let cluster = Cluster::with(&["a"], &["a"]);
    let shell = cluster.shell();
    assert_eq!(shell.run("list-orphans --exit-code").exits(0).says("No orphans among 1 object").stdout, "");
    assert_eq!(shell.run("list-orphans -o json").json()["items"], json!([]));

    cluster.create(&NRT, [NRT.with("kept", json!({ "annotations": { "nrt-gc/keep": "true" } }))]);
    shell.run("list-orphans --exit-code").exits(0);
    shell.run("list-orphans --fail-on Orphaned,Ambiguous").exits(0);
    shell.run("list-orphans --fail-on orphaned,protected").exits(3);
    cluster.add(&NRT, ["b"]);
    shell.run("list-orphans --exit-code").exits(3);
    shell.run("list-orphans --fail-on Terminating").exits(0);
}

#[test]
fn filters_narrow_the_objects_and_never_the_nodes() {
    let cluster = Cluster::with(&["a"], &["c"]);
    cluster.create(&NRT, ["a", "b"].map(|name| NRT.with(name, json!({ "labels": { "pool": "gpu" } }))));
    let shell = cluster.shell();
    for (args, expected) in [
        ("-l pool=gpu", &["b=b"][..]),
        ("-l !pool", &["c=c"]),
        ("a node/c", &["c=c"]),
        ("--older-than 7d", &[]),
        ("--older-than 0", &["b=b", "c=c"]),
    ] {
        assert_eq!(shell.run(&format!("list-orphans -o json {args}")).exits(0).each("node"), expected, "{args}");
    }
    shell.run("list-orphans a typo").says("Node a exists").says("No selected object belongs to node typo");
    shell.run("list-orphans nodefeatures").says("write --kinds nodefeatures");
    shell.run("list-orphans --older-than 7d").says("left out 3 objects under the age of --older-than");
    shell.run("list-orphans -l pool=typo").says("No object matches --selector");
    let live = shell.run("list-orphans a --kinds all").exits(0).stderr;
    assert_eq!(
        live,
        "Node a exists, so its objects are kept. It has: NodeResourceTopology. It lacks: NodeFeature, Lease\n"
    );
    shell.run("list-orphans b").says("kubectl nrt-gc prune b --kubeconfig=");
    shell.run("list-orphans -n default").says("cluster-scoped");
    for command in ["list-orphans", "watch"] {
        shell
            .run(&format!("{command} -l a=("))
            .exits(1)
            .says("unable to parse requirement")
            .says("check the label selector");
    }
}

#[test]
fn finds_an_orphan_on_the_last_page() {
    let cluster = Cluster::with(&["a", "b", "c", "d"], &["a", "b", "c", "d", "z"]);
    for (size, pages) in [(2, 3), (0, 1)] {
        let proxy = Proxy::start(&cluster);
        assert_eq!(
            proxy.shell.run(&format!("list-orphans --chunk-size {size} -o json")).each("status"),
            ["z=Orphaned"]
        );
        assert_eq!(proxy.count("list", &NRT), pages);
    }
}

#[test]
fn text_from_the_cluster_stays_text() {
    let cluster = Cluster::with(&["a"], &[]);
    let hostile = "\u{1b}[2J\nfake\u{9b}\u{202e}\u{7f}";
    cluster.create(&NRT, [NRT.with("b", json!({ "annotations": { "nrt-gc/keep": hostile } }))]);
    let proxy = Proxy::start(&cluster);
    let is_plain = |text: &str| text.chars().all(|c| c == '\n' || c.is_ascii() && !c.is_control());

    for format in ["table", "wide", "json", "yaml"] {
        let output = proxy.shell.run(&format!("list-orphans -o {format}")).exits(0);
        assert!(is_plain(&output.stdout) && !output.stdout.contains("\nfake"), "{output:?}");
        if ["json", "yaml"].contains(&format) {
            let document: Value = serde_saphyr::from_str(&output.stdout).unwrap();
            assert!(document["items"][0]["reason"].as_str().unwrap().ends_with(hostile));
        }
    }
    proxy.on("list", &NODE, 1, || Action::status(500, hostile));
    let stderr = proxy.shell.run("list-orphans").exits(1).stderr;
    assert!(is_plain(&stderr) && stderr.lines().count() == 1, "{stderr:?}");
}

#[test]
fn a_closed_pipe_is_quiet_and_a_failed_write_is_not() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let shell = cluster.shell();
    for args in ["list-orphans", "watch", "completion bash", "--help"] {
        let (_, closed) = io::pipe().unwrap();
        let redirect =
            |command: &mut std::process::Command| _ = command.stdout(closed.try_clone().unwrap()).stderr(closed);
        Process::spawn_with(&mut shell.plugin(args), redirect).finish().exits(0);
    }
    if cfg!(target_os = "linux") {
        let full = File::create("/dev/full").unwrap();
        Process::spawn_with(&mut shell.plugin("list-orphans"), |command| _ = command.stdout(full))
            .finish()
            .exits(1)
            .says("cannot write");
    }
}

#[test]
fn server_warnings_are_shown_once() {
    let cluster = Cluster::with(&["a"], &["a", "b"]);
    let proxy = Proxy::start(&cluster);
    proxy.script(|_| Action::PassWithHeader("warning", r#"299 - "v1alpha2 is deprecated""#.into()));
    assert_eq!(proxy.shell.run("list-orphans").exits(0).stderr.matches("Warning: v1alpha2 is deprecated\n").count(), 1);
}

#[test]
fn sorts_by_any_column() {
    let cluster = Cluster::with(&["live"], &[]);
    cluster.create(&FEATURE, [feature("a", "z"), feature("b", "y"), FEATURE.object("c")]);
    let mut items = cluster.items(&FEATURE);
    // As text, 9d would sort after 100d.
    for (item, days) in items.iter_mut().zip([100, 9, 20]) {
        item["metadata"]["creationTimestamp"] =
            format!("{:.0}", jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * days)).into();
    }
    let (proxy, list) =
        (Proxy::start(&cluster), json!({ "kind": "List", "metadata": { "resourceVersion": "1" }, "items": items }));
    proxy.on("list", &FEATURE, ALWAYS, move || Action::Reply(200, list.to_string()));
    for (args, order) in [
        ("list-orphans --sort-by NODE", "cba"),
        ("list-orphans --sort-by Age", "bca"),
        ("prune --dry-run --sort-by result", "cab"),
    ] {
        let names = proxy.shell.run(&format!("{args} --kinds nodefeature -o json")).exits(0).each("name");
        assert_eq!(names.iter().map(|name| &name[..1]).collect::<String>(), order, "{args}");
    }
}
