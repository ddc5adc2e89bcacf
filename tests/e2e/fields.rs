//! `--rule PLURAL.GROUP=field:PATH`.

use crate::{prelude::*, watch::synced};

const RULE: &str = "--rule widgets.example.com=field:spec.host.name";

#[test]
fn only_a_string_that_could_be_a_name_is_taken_for_a_node() {
    let cluster = Cluster::with(&["a"], &[]);
    let odd = [
        json!(""),
        json!(7),
        json!(true),
        json!(["b"]),
        json!({ "name": "b" }),
        json!("aws:///zone/i-0abc"),
        json!("b c"),
        json!("_"),
        json!("b."),
        json!(".."),
        json!("A"),
    ];
    cluster.create(
        &WIDGET,
        odd.iter().enumerate().map(|(i, value)| WIDGET.holding(&format!("odd-{i}"), "spec.host.name", value.clone())),
    );
    cluster.create(
        &WIDGET,
        [WIDGET.object("odd-absent"), WIDGET.holding("odd-list", "spec.host", json!([{ "name": "b" }]))],
    );
    let deep = (0..200).fold(json!(0), |inner, _| json!({ "in": inner }));
    cluster.create(
        &WIDGET,
        ["a", "b"].map(|node| {
            WIDGET.holding(&format!("of-{node}"), "spec", json!({ "host": { "name": node }, "deep": deep }))
        }),
    );

    let shell = cluster.shell();
    let statuses = shell
        .run(&format!("prune --yes --allow-all {RULE} -o json"))
        .exits(0)
        .says("1 Deleted, 13 kept")
        .each("status");
    assert!(
        statuses
            .iter()
            .all(|status| status.ends_with("=Unattributed")
                || ["of-b=Orphaned", "odd-10=Ambiguous"].contains(&&**status)),
        "{statuses:?}"
    );
    shell.run("prune --yes --allow-all --rule widgets.example.com=field:spec.host").exits(0).says("14 kept");
    shell.run("prune --yes --rule widgets.example.com=field:spec.typo").exits(1).says("probably wrong");
    cluster.delete(&WIDGET, ["of-a"]);
}

#[test]
fn large_objects_come_in_small_pages() {
    let cluster = Cluster::with(&["a"], &[]);
    let spec = json!({ "host": { "name": "a" }, "bulk": "x".repeat(20_000) });
    cluster.create(&WIDGET, numbered("large", 1_200).iter().map(|name| WIDGET.holding(name, "spec", spec.clone())));
    let proxy = Proxy::start(&cluster);
    proxy.shell.run(&format!("list-orphans --disable-compression {RULE}")).exits(0);
    assert_eq!(proxy.largest_reply() / 1_000_000, 10, "500 objects of 20 kB");
    proxy.shell.run("list-orphans --disable-compression --rule widgets.example.com=name").exits(0);
    assert!(proxy.largest_reply() < 1_000_000, "only metadata");
}

#[test]
fn a_first_page_of_small_objects_does_not_vouch_for_the_rest() {
    let cluster = Cluster::with(&["a"], &[]);
    let proxy = Proxy::start(&cluster);
    proxy.script(|seen| {
        let more = json!({ "resourceVersion": "1", "continue": "next", "remainingItemCount": 50_000 });
        let metadata = if seen.uri.contains("continue") { json!({ "resourceVersion": "1" }) } else { more };
        let items = vec![WIDGET.holding("small", "spec.host.name", "a"); 500];
        let page = json!({ "kind": "List", "metadata": metadata, "items": items });
        if seen.is("list", &WIDGET) { Action::Reply(200, page.to_string()) } else { Action::Pass }
    });
    proxy.shell.run(&format!("list-orphans {RULE}")).exits(0);
    let pages = proxy.seen().into_iter().filter(|seen| seen.is("list", &WIDGET));
    assert_eq!(
        pages.map(|seen| seen.uri.split(['?', '&']).any(|pair| pair == "limit=500")).collect::<Vec<_>>(),
        [true; 2]
    );
}

#[test]
fn watch_lists_a_kind_in_full_where_the_server_cannot_select_by_its_field() {
    let nodes = numbered("n", 4);
    let cluster = Cluster::with(&["a"], &[]);
    cluster.add(&NODE, &nodes);
    cluster.create(
        &WIDGET,
        nodes.iter().map(String::as_str).chain(["a"]).map(|node| WIDGET.holding(node, "spec.host.name", node)),
    );
    let shell = cluster.shell();
    let watch = synced(&shell, &format!("--yes --grace 0s {RULE}"));
    cluster.delete(&NODE, &nodes[..1]);
    watch.until_said("Deleted");
    nodes[1..].iter().for_each(|node| cluster.delete(&NODE, [node]));
    watch.until("the rest go", || cluster.names(&WIDGET) == ["a"]);
    assert!(!watch.stderr().contains("Warning"));
}

#[test]
fn watch_uses_a_field_selector_where_the_server_has_one() {
    let cluster = Cluster::with(&["a", "b"], &[]);
    cluster.create(&WIDGET, ["a", "b"].map(|node| WIDGET.holding(node, "spec.host.name", node)));
    let (proxy, items) = (Proxy::start(&cluster), cluster.items(&WIDGET));
    let watch = synced(&proxy.shell, &format!("--yes --grace 0s {RULE}"));
    // As a server that takes the selector and ignores it, which every version can be made to do.
    proxy.script(move |seen| match seen.is("list", &WIDGET) {
        true if seen.uri.contains("fieldSelector=spec.host.name%3Db") => Action::Reply(
            200,
            json!({ "kind": "List", "metadata": { "resourceVersion": "1" }, "items": items }).to_string(),
        ),
        true => Action::status(500, "a full list"),
        false => Action::Pass,
    });
    cluster.delete(&NODE, ["b"]);
    watch.until("b goes", || cluster.names(&WIDGET) == ["a"]);
}
