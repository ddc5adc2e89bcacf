use crate::prelude::*;

const FAN: Resource = resource("made-up.example.com/v1", "Fan", "fans", None);
const LAMP: Resource = resource("made-up.example.com/v1beta1", "Lamp", "lamps", Some("default"));
const DISK: Resource = resource("drives.example.com/v1", "Disk", "disks", Some("default"));
const DECOY: Resource = resource("decoy.example.com/v1", "Decoy", "decoys", None);

/// `resource rule policy objects withoutNode` for each kind that has objects.
fn rows(output: &Output) -> Vec<String> {
    let items = output.json()["items"].as_array().unwrap().clone();
    let row = |item: &Value| {
        ["resource", "rule", "policy", "objects", "withoutNode"].map(|field| item[field].to_string()).join(" ")
    };
    items.iter().filter(|item| item["objects"] != 0).map(|item| row(item).replace('"', "")).collect()
}

#[test]
fn finds_kinds_by_name_label_and_field_and_goes_on_past_what_is_broken() {
    let nodes = ["n1", "n2", "n3"];
    let cluster = Cluster::with(&nodes, &["n1", "dead"]).keep();
    cluster.install([&FAN, &LAMP, &DISK, &DECOY]);
    // More dead ones sort first than one sample holds.
    cluster.add(&FAN, numbered("dead", 120).iter().map(String::as_str).chain(nodes));
    let lamp = |(i, node)| LAMP.with(&format!("lamp-{i}"), json!({ "labels": { "example.com/n": node } }));
    cluster.create(&LAMP, ["n1", "n1", "n2", "dead"].iter().enumerate().map(lamp));
    cluster.create(
        &DISK,
        ["n1", "n3", "dead", "gone"].map(|node| DISK.holding(&format!("of-{node}"), "spec.host.name", node)),
    );
    cluster.create(&DISK, numbered("dead", 110).iter().map(|node| DISK.holding(node, "spec.host.name", &**node)));
    cluster.add(&DECOY, numbered("other", 19).iter().map(String::as_str).chain(["n2"]));
    let event =
        |node: &str| json!({ "metadata": { "name": node }, "involvedObject": { "kind": "Node", "name": node } });
    nodes.iter().for_each(|node| _ = cluster.call("POST", "/api/v1/namespaces/default/events", &event(node)));

    let proxy = Proxy::start(&cluster);
    let output = proxy.shell.run("discover -o json --context throwaway").exits(0);
    let found = [
        "disks.drives.example.com disks.drives.example.com=field:spec.host.name unknown 114 112",
        "fans.made-up.example.com fans.made-up.example.com=name unknown 123 120",
        "lamps.made-up.example.com lamps.made-up.example.com=label:example.com/n unknown 4 1",
        "noderesourcetopologies.topology.node.k8s.io noderesourcetopologies.topology.node.k8s.io=name collect 2 1",
    ];
    assert_eq!((rows(&output), &output.json()["summary"]["complete"]), (found.map(String::from).into(), &json!(true)));
    assert!(proxy.seen().iter().all(|seen| seen.method == "GET"));

    let commands: Vec<&str> = output.stderr.lines().filter_map(|line| line.strip_prefix("  kubectl ")).collect();
    assert!(commands[0].starts_with("nrt-gc prune --kinds known --kubeconfig="), "{commands:?}");
    let shown = |command: &&str| proxy.shell.kubectl(command).exits(0).stdout.lines().count() - 1;
    assert_eq!(commands[1..].iter().map(shown).collect::<Vec<_>>(), [112, 120, 1]);
    let table = proxy.shell.run("discover").stdout;
    assert_eq!(
        table.lines().next().unwrap().split("  ").filter(|cell| !cell.is_empty()).map(str::trim).collect::<Vec<_>>(),
        ["RESOURCE", "NODE FROM", "OBJECTS", "WITHOUT NODE", "POLICY"]
    );

    // Its Service does not exist, so the server answers 503 by itself.
    let spec = json!({
        "group": "broken.example.com", "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1,
        "insecureSkipTLSVerify": true, "service": { "namespace": "default", "name": "nowhere" },
    });
    cluster.call(
        "POST",
        "/apis/apiregistration.k8s.io/v1/apiservices",
        &json!({ "metadata": { "name": "v1.broken.example.com" }, "spec": spec }),
    );
    eventually("the broken group is listed", || {
        cluster.call("GET", "/apis", &Value::Null).to_string().contains("broken.example.com")
    });
    proxy.on("list", &DISK, ALWAYS, || Action::status(403, "Forbidden"));
    let output = proxy.shell.run("discover -o json").exits(1).says("The search is incomplete");
    assert_eq!(
        (rows(&output), &output.json()["summary"]["complete"]),
        (found[1..].iter().map(|row| row.to_string()).collect(), &json!(false))
    );
    assert_eq!(
        ["broken.example.com", "disks.drives"].map(|name| output.stderr.matches(name).count()),
        [1, 1],
        "{}",
        output.stderr
    );
}

#[test]
fn a_command_to_paste_holds_no_credential() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let output =
        cluster.shell().run(&format!("discover --token {}", cluster.token)).exits(0).says("# add your --token");
    assert!(!output.stderr.contains(&cluster.token));
}

#[test]
fn it_says_what_it_could_not_be_sure_of() {
    let cluster = Cluster::with(&[], &["b"]);
    cluster.create(
        &WIDGET,
        numbered("large", 101).iter().map(|name| WIDGET.holding(name, "spec.bulk", "x".repeat(10_000))),
    );
    let output = cluster
        .shell()
        .run("discover")
        .exits(0)
        .says("a sample named no Nodes: widgets.example.com")
        .says("no Nodes are visible");
    assert!(!output.stderr.contains("prune"));
}

#[test]
#[cfg(target_os = "linux")]
fn many_small_maps_take_little_memory() {
    let cluster = Cluster::with(&["a"], &["a"]);
    let maps = vec![json!({ "k": 1 }); 120_000];
    cluster.create(&WIDGET, numbered("maps", 24).iter().map(|name| WIDGET.holding(name, "spec.maps", maps.clone())));
    let proxy = Proxy::start(&cluster);
    // The Nodes are read once more at the end, so holding that up lets the peak be read.
    let mut lists = 0;
    proxy.on("list", &NODE, ALWAYS, move || {
        lists += 1;
        if lists == 1 { Action::Pass } else { Action::Stall }
    });
    let discover = proxy.shell.spawn("discover");
    discover.until("every kind has been read", || proxy.count("list", &NODE) > 1);
    assert!(discover.memory_kib("VmHWM") < 80 << 10, "{} KiB", discover.memory_kib("VmHWM"));
}

#[test]
fn a_kind_that_is_too_deeply_nested_to_search_is_named_and_one_that_is_only_deep_is_found() {
    let cluster = Cluster::with(&["a"], &[]);
    let deep = |name: &str, mut spec: Value| {
        spec["deep"] = (0..130).fold(json!("a"), |inner, _| json!({ "in": inner }));
        WIDGET.holding(name, "spec", spec)
    };
    cluster.create(&WIDGET, [deep("one", json!({}))]);
    cluster.shell().run("discover").exits(0).says("a sample named no Nodes: widgets.example.com");
    cluster.create(&WIDGET, [deep("two", json!({ "host": "a" }))]);
    assert!(cluster.shell().run("discover").exits(0).stdout.contains("field:spec.host"));
}

#[test]
fn a_list_without_a_version_is_read_as_openshift_sends_its_projects() {
    let cluster = Cluster::with(&["a"], &["a"]);
    let (proxy, item) = (Proxy::start(&cluster), WIDGET.with("b", json!({ "uid": "1", "resourceVersion": "1" })));
    let list = json!({ "kind": "WidgetList", "apiVersion": "example.com/v1", "metadata": {}, "items": [item] });
    proxy.on("list", &WIDGET, ALWAYS, move || Action::Reply(200, list.to_string()));
    proxy.shell.run("discover").exits(0);
    assert_eq!(proxy.shell.run("list-orphans --rule widgets.example.com=name -o json").exits(0).each("node"), ["b=b"]);
}
