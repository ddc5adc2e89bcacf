//! `--everywhere`.

use super::{DEAD, LIVE, assert_says, incident, items, page};
use crate::prelude::*;

const CONFIG_MAP: Resource = resource("v1", "ConfigMap", "configmaps", Some("default"));
const SECRET: Resource = resource("v1", "Secret", "secrets", Some("default"));

#[test]
fn a_mention_shows_its_path_and_never_the_text_around_it() {
    let cluster = incident().keep();
    cluster.add(&NODE, [format!("{DEAD}-gpu")]);
    let config = |name: &str, key: &str, value: &str| CONFIG_MAP.holding(name, "data", json!({ key: value }));
    cluster.create(
        &CONFIG_MAP,
        [
            config("in-text", "url", &format!("https://admin:hunter2@{DEAD}:443/")),
            config("in-key", &format!("hunter2_{DEAD}"), "x"),
            config("by-hostname", "host", "metal-07"),
            config("longer", "hosts", &format!("{DEAD}-gpu x{DEAD} metal-070")),
        ],
    );
    cluster
        .create(&WIDGET, [WIDGET.holding("listed", "spec", json!({ "hosts": [LIVE, DEAD], "weights": { DEAD: 1 } }))]);
    let labelled = SECRET.with("labelled", json!({ "labels": { "node": DEAD } }));
    cluster.create(&SECRET, [labelled, SECRET.holding("in-data", "stringData.host", DEAD)]);
    cluster.create(&EVENT, [EVENT.holding("told", "involvedObject", json!({ "kind": "Node", "name": DEAD }))]);

    let proxy = Proxy::start(&cluster);
    let output = proxy.shell.run("inspect metal-07.lab.test --everywhere -o json -v 6").exits(0);
    let mentions = Vec::from_iter(output.each("path").into_iter().filter(|item| !item.ends_with("=-")));
    assert_eq!(
        mentions,
        [
            "by-hostname=data.host",
            "in-key=data[*metal-07.lab.test*]",
            "in-text=data.url",
            "labelled=metadata.labels.node",
            "listed=spec.hosts[1]",
        ]
    );
    assert_eq!(items(&output).len(), 12 + mentions.len(), "an object that has another status is no mention");
    let page = proxy.shell.run("inspect metal-07.lab.test --everywhere").exits(0);
    assert!(page.stdout.contains(r#"spec.weights["metal-07.lab.test"]"#), "{}", page.stdout);
    assert!(page.stdout.contains("Not searched: the text of Events, and the data of Secrets.\n"));
    assert!([output.stdout, output.stderr, page.stdout, page.stderr].iter().all(|text| !text.contains("hunter2")));
    assert!(
        proxy
            .seen()
            .iter()
            .all(|seen| seen.method == "GET" && (!seen.uri.contains("/events") || seen.uri.contains("fieldSelector")))
    );
}

#[test]
fn secrets_are_read_as_metadata_or_not_at_all() {
    let cluster = Cluster::with(&["live"], &[]);
    let proxy = Proxy::start(&cluster);
    // The list is empty at first, and for any other kind that would be asked for again, whole.
    proxy.shell.run("inspect gone --everywhere").exits(0).says("Nothing that was searched refers to gone");
    proxy.on("list", &SECRET, ALWAYS, || Action::status(406, "NotAcceptable"));
    proxy.shell.run("inspect gone --everywhere").exits(1).says("cannot list secrets");

    assert_eq!(proxy.count("list", &SECRET), 2);
    for seen in proxy.seen().iter().filter(|seen| seen.uri.contains("secrets")) {
        assert_eq!(seen.headers["accept"], "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1");
    }
}

#[test]
fn a_name_that_is_only_mentioned_gets_a_page_and_what_is_too_deep_is_named() {
    let cluster = Cluster::with(&["live"], &[]);
    cluster.create(&WIDGET, [WIDGET.holding("w", "spec.lock", "forgotten-delete")]);
    assert_eq!(items(&cluster.shell().run("inspect forgotten --everywhere -o json").exits(0)), ["Widget/w=Mention"]);

    cluster.create(&WIDGET, [WIDGET.holding("deep", &["a"; 110].join("."), "forgotten")]);
    let output = cluster.shell().run("inspect forgotten --everywhere -o json").exits(1);
    assert_eq!(items(&output.says("widgets.example.com: an object is nested too deeply")), ["Widget/w=Mention"]);
}

#[test]
fn what_a_leftover_means_is_said() {
    let cluster = Cluster::with(&["live"], &[]).keep();
    let logical_volume = resource("topolvm.io/v1", "LogicalVolume", "logicalvolumes", None);
    cluster.install([&logical_volume]);
    cluster.create(&logical_volume, [logical_volume.holding("pvc-1", "spec.nodeName", "lvm")]);
    cluster.create(&logical_volume, [logical_volume.holding("pvc-2", "spec.nodeName", "live")]);
    cluster.add(&SECRET, ["edge.node-password.k3s"]);
    let shell = cluster.shell();
    for args in ["lvm", "lvm --everywhere"] {
        assert_eq!(items(&shell.run(&format!("inspect {args} -o json"))), ["LogicalVolume/pvc-1=Mention"]);
        assert_says(&page(&shell, args), &["records data of a volume", "a delete destroys the volume"]);
    }
    let page = page(&shell, "edge --everywhere");
    assert!(page.contains("cannot join while this Secret exists") && !page.contains("never have been"), "{page}");
}

#[test]
fn deprecations_are_not_passed_on_and_forbidden_kinds_share_a_line() {
    let cluster = Cluster::with(&["live"], &["gone"]);
    assert_eq!(cluster.shell().run("inspect gone --everywhere").exits(0).stderr, "");
    let shell = cluster.shell_at(cluster.port, &cluster.token_for(&[("", "nodes", &["list"])]));
    let output = shell.run("inspect live --everywhere").exits(1);
    assert!(output.stderr.lines().count() <= 2 && output.stdout.contains("configmaps"), "{output:?}");
}
