use jiff::Timestamp;
use serde_json::json;

use super::{
    samples::{kind, node, nodes, object},
    *,
};

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

fn view(of: &str, names: &[&str]) -> View {
    let kind = kind(of);
    View::new(kind.clone(), names.iter().map(|name| object(&kind, name)).collect())
}

fn scan(views: Vec<View>, nodes: &Nodes) -> Scan {
    Scan::new(views, nodes, &Leases::new(), &Filter::default(), at(100))
}

fn guards(scan: &Scan, nodes: &Nodes, allow_all: bool) -> Guards {
    let rules: Vec<Rule> = scan.kinds().map(|kind| kind.rule.clone()).collect();
    let mut guards = Guards::new(&rules, Overrides { allow_all, trusted: Vec::new() });
    guards.swept(scan, nodes);
    guards
}

fn permitted(scan: &Scan, guards: &Guards) -> Vec<String> {
    scan.findings().iter().filter_map(|finding| Some(guards.permit(finding)?.node().into())).collect()
}

#[test]
fn an_object_is_an_orphan_exactly_when_nothing_speaks_for_it() {
    for seed in 0..500 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut live, mut leases) = (vec!["anchor".to_string()], Leases::new());
        let (mut views, mut expected) = (vec![view("nrt", &[]), view("nodefeature", &[])], Vec::new());
        for i in 0..rng.u8(..10) {
            let node = format!("n{i}");
            let [present, beating, kept, terminating, labelled, unlabelled, owned, alike] =
                [(); 8].map(|()| rng.u8(..5) == 0);
            let view = &mut views[usize::from(labelled)];
            let mut object = object(&view.kind, &node);
            if unlabelled {
                object.source_value = rng.bool().then(|| "".into());
            }
            object.keep = if kept { Some("true".into()) } else { rng.bool().then(|| "false".into()) };
            object.terminating = terminating;
            object.owners = [Owner { kind: "Node".into(), name: "anchor".into(), is_node: owned }].into();
            view.objects.push(object);
            rng.shuffle(&mut view.objects);
            leases.push((node.as_str().into(), Lease::renewed(at(if beating { 90 } else { 50 }), None)));
            if alike {
                live.push(if rng.bool() { format!("{node}.lab.test") } else { format!("other-{i}={node}") });
            }
            if present {
                live.push(node);
            } else if !(beating || kept || terminating || owned || alike || labelled && unlabelled) {
                expected.push(node);
            }
        }

        let nodes = nodes(live);
        let scan = Scan::new(views, &nodes, &leases, &Filter::default(), at(100));
        let mut found = permitted(&scan, &guards(&scan, &nodes, rng.bool()));
        found.sort();
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn a_lookalike_differs_by_a_whole_suffix_or_is_the_hostname() {
    for (live, name, alike) in [
        ("a.lab.test", "a", true),
        ("a.lab.test", "a.lab", true),
        ("a", "a.lab.test", true),
        ("a", "A", true),
        ("i-0abc=Rack-7", "rack-7", true),
        ("a.lab.test", "a.other.test", false),
        ("10.0.0.1", "10.0.0.12", false),
        ("a-1", "a", false),
        ("a", "ab", false),
        ("a", "é", false),
        ("i-0abc=rack-7", "rack", false),
    ] {
        assert_eq!(!nodes([live]).lookalikes(name).is_empty(), alike, "{live} {name}");
        assert_eq!(node(live).resembles(name), alike, "{live} {name}");
    }
}

#[test]
fn a_hostname_goes_with_its_node_or_its_label() {
    let mut nodes = nodes(["a=one", "b=two"]);
    nodes.insert(node("a=three"));
    nodes.remove("b");
    assert_eq!(["one", "two", "three"].map(|name| nodes.lookalikes(name).len()), [0, 0, 1]);
}

#[test]
fn a_lookalike_with_its_own_object_of_that_kind_was_renamed() {
    let nodes = nodes(["a.lab.test"]);
    let statuses = |views| scan(views, &nodes).findings().iter().map(|found| found.status).collect::<Vec<_>>();
    assert_eq!(statuses(vec![view("nrt", &["a"]), view("lease", &["a.lab.test"])]), [Status::Ambiguous]);
    assert_eq!(statuses(vec![view("nrt", &["a", "a.lab.test"])]), [Status::Orphaned]);
    let witnesses = view("nrt", &["a.lab.test", "never-judged"]).objects;
    assert_eq!(statuses(vec![View { witnesses, ..view("nrt", &["a"]) }]), [Status::Orphaned]);
}

#[test]
fn a_lease_beats_until_its_duration_has_passed() {
    for (lease, beats) in [
        (Lease::renewed(at(60), Some(40)), true),
        (Lease::renewed(at(59), Some(40)), false),
        (Lease::renewed(at(61), None), true),
        (Lease::renewed(at(59), None), false),
        (Lease::renewed(at(500), Some(1)), true),
        (Lease::renewed(Timestamp::MAX, Some(i32::MAX)), true),
        (Lease::Unreadable, true),
    ] {
        let leases = vec![("b.lab.test".into(), lease), ("bb".into(), Lease::Unreadable)];
        let scan = Scan::new(vec![view("nrt", &["b"])], &nodes(["a"]), &leases, &Filter::default(), at(100));
        assert_eq!(scan.findings()[0].status == Status::Heartbeating, beats, "{lease:?}");
    }
}

#[test]
fn a_guard_on_a_rule_holds_only_its_own_objects() {
    let (nodes, things) = (nodes(["a"]), "things.example.com=name");
    let scan = scan(vec![view(things, &["x"]), view("nrt", &["y"])], &nodes);
    assert_eq!(guards(&scan, &nodes, false).holding(), [Guard::MatchesNoNode(things.parse().unwrap())]);
    assert_eq!(permitted(&scan, &guards(&scan, &nodes, false)), ["y"]);
    assert_eq!(permitted(&scan, &guards(&scan, &nodes, true)), ["y", "x"]);
}

#[test]
fn a_rule_without_objects_is_neither_held_nor_proven() {
    let (nodes, things) = (nodes(["a"]), "things.example.com=name");
    let mut guards = guards(&scan(vec![view(things, &[])], &nodes), &nodes, false);
    assert_eq!((guards.holding().len(), guards.unproven().len()), (0, 1));
    let later = scan(vec![view(things, &["x"])], &nodes);
    guards.rechecked(&later);
    assert!(permitted(&later, &guards).is_empty());
}

#[test]
fn a_filter_does_not_hide_the_object_that_proves_a_rule() {
    let (nodes, filter) = (nodes(["a"]), Filter { nodes: ["x".into()].into(), older_than: None });
    let scan = Scan::new(vec![view("things.example.com=name", &["a", "x"])], &nodes, &Leases::new(), &filter, at(0));
    assert_eq!((scan.examined, scan.filtered_out), (1, 1));
    assert_eq!(permitted(&scan, &guards(&scan, &nodes, false)), ["x"]);
}

#[test]
fn malformed_rules_are_refused() {
    for text in [
        "",
        "pods=name",
        "deployments.apps=name",
        "a.b.c",
        "a.b.c=",
        "a.b.c=label:",
        "a..c=name",
        "a/x.b.c=name",
        "a.b.c=label:x,y",
        "a.b.c=field:",
        "a.b.c=field:.spec.node",
        "a.b.c=field:spec..node",
        "a.b.c=field:spec.",
        "a.b.c=field:{.spec.node}",
        "a.b.c=field:spec.nodes[0]",
        "a.b.c=field:spec.*",
        "a.b.c=spec.node",
    ] {
        assert!(text.parse::<Rule>().is_err(), "{text}");
    }
}

#[test]
fn every_entry_is_a_rule_with_a_name_of_its_own_and_a_risk_where_it_needs_one() {
    for entry in CATALOG.iter() {
        let rule: Rule = Rule::built_in(entry, Origin::Named).spelling().parse().unwrap();
        assert!(std::ptr::eq(rule.entry.unwrap(), entry), "{rule} is there twice");
        assert_eq!(Entry::called(&entry.short_name()), Ok(Some(entry)));
        assert_eq!(entry.risk.is_empty(), entry.policy == Policy::Collect, "{rule}");
    }
}

#[test]
fn a_guess_needs_two_nodes_or_the_only_one_and_prefers_the_cheapest_place() {
    let guess_from = |objects: &[serde_json::Value], live: &[&str]| {
        let nodes = nodes(live);
        let clues: Vec<_> = objects.iter().flat_map(|object| clues(object, &nodes)).collect();
        guess(&clues, &nodes).map(|source| source.to_string())
    };
    let both = |node| json!({ "metadata": { "labels": { "x.io/n": node } }, "spec": { "on": node } });
    assert_eq!(guess_from(&[both("a"), both("b")], &["a", "b", "c"]).unwrap(), "label:x.io/n");
    assert_eq!(guess_from(&[both("a"), json!({ "spec": { "on": "b" } })], &["a", "b"]).unwrap(), "field:spec.on");
    assert_eq!(guess_from(&[both("a"), both("a")], &["a", "b"]), None);
    assert!(guess_from(&[both("a")], &["a"]).is_some());
    assert_eq!(guess_from(&[json!({ "spec": { "list": ["a"], "a.dot": "a" } })], &["a"]), None);
}
