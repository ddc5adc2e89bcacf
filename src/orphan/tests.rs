use std::{collections::BTreeMap, time::Duration};

use jiff::Timestamp;
use serde_json::{json, value::to_raw_value};

use super::{
    ownership::{Ownership, ownership},
    *,
};
use crate::{
    clock::{self, Dated, Moment},
    testing::samples::{kind, node, nodes, object},
};

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

fn view(of: &str, names: &[&str]) -> View {
    let kind = kind(of);
    View::new(kind.clone(), names.iter().map(|name| Sighting::Whole(object(&kind, name).into())), clock::instant())
}

/// Each Lease comes with its holder as [`node`] spells it.
fn signs(nodes: &Nodes, leases: &[(impl AsRef<str>, Lease)]) -> SignsOfLife {
    let leases = Leases::new(leases.iter().map(|(holder, lease)| (node(holder.as_ref()), *lease)), at(100));
    let as_of = Moment::now();
    SignsOfLife {
        nodes: Dated { value: nodes.clone().into(), as_of },
        leases: Dated { value: leases, as_of },
        hidden: Nodes::default(),
    }
}

const NO_LEASES: &[(&str, Lease)] = &[];

fn scan(views: Vec<View>, nodes: &Nodes) -> Evidence {
    Evidence::new(views, signs(nodes, NO_LEASES), &Filter::default(), Fits::new()).unwrap()
}

fn statuses(evidence: &Evidence) -> Vec<Status> {
    evidence.findings().iter().map(|finding| finding.status()).collect()
}

fn holding(evidence: &Evidence) -> Vec<Guard> {
    Guards { evidence, overrides: &Overrides::default() }.holding()
}

fn permitted(evidence: &Evidence, allow_all: bool) -> Vec<String> {
    let guards = Guards { evidence, overrides: &Overrides { allow_all, trusted: Vec::new() } };
    guards.permit().iter().map(|orphan| orphan.node().into()).collect()
}

#[test]
fn an_object_is_an_orphan_exactly_when_nothing_speaks_for_it() {
    for seed in 0..500 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut live = vec!["anchor".to_string()];
        let mut leases = Vec::new();
        let mut views = vec![view("nrt", &[]), view("nodefeature", &[])];
        let mut expected = Vec::new();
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
            object.terminating_since = terminating.then(|| "2026-01-01T00:00:00Z".into());
            object.owners = [Owner {
                kind: "Node".into(),
                name: "anchor".into(),
                api_version: if owned { "v1" } else { "longhorn.io/v1" }.into(),
            }]
            .into();
            view.objects.push(object.into());
            rng.shuffle(&mut view.objects);
            leases.push((node.clone(), Lease::renewed(at(if beating { 90 } else { 50 }), None)));
            if alike {
                live.push(if rng.bool() { format!("{node}.lab.test") } else { format!("other-{i}={node}") });
            }
            if present {
                live.push(node);
            } else if !(beating || kept || terminating || owned || alike || labelled && unlabelled) {
                expected.push(node);
            }
        }

        let evidence = Evidence::new(views, signs(&nodes(live), &leases), &Filter::default(), Fits::new()).unwrap();
        let mut found = permitted(&evidence, rng.bool());
        found.sort();
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn a_node_claims_its_name_its_hostname_and_either_with_a_dns_suffix() {
    let similar = Some(Ownership::SimilarName);
    for (live, name, expected) in [
        ("a", "A", Some(Ownership::Named)),
        ("a.lab.test", "a", similar),
        ("a.lab.test", "a.lab", similar),
        ("a", "a.lab.test", similar),
        ("i-0abc=Rack-7", "rack-7", similar),
        ("i-0abc=rack-7.lab.test", "rack-7", similar),
        ("i-0abc=rack-7", "rack-7.lab.test", similar),
        ("a.lab.test", "a.other.test", None),
        ("10.0.0.1", "10.0.0.12", None),
        ("a-1", "a", None),
        ("a", "ab", None),
        ("a", "é", None),
        ("i-0abc=rack-7", "rack", None),
    ] {
        let object = object(&kind("nrt"), name);
        assert_eq!(ownership(&node(live), &object), expected, "{live} {name}");
        assert_eq!(
            possible_owners(&nodes([live]), &object).map(|(ownership, _)| ownership).min(),
            expected,
            "{live} {name}"
        );
    }
}

#[test]
fn an_owner_counts_under_a_similar_name_too() {
    let owners = [Owner { kind: "Node".into(), name: "heir".into(), api_version: "v1".into() }].into();
    let object = Object { owners, ..object(&kind("nrt"), "old-id") };
    let reasons = ["heir", "heir.lab.test", "other"].map(|live| ownership(&node(live), &object));
    assert_eq!(reasons, [Some(Ownership::Owner), Some(Ownership::SimilarName), None]);
}

#[test]
fn a_hostname_goes_with_its_node_or_its_label() {
    let mut nodes = nodes(["a=one", "b=two"]);
    nodes.set("a", Some(node("a=three")));
    nodes.set("b", None);
    assert_eq!(["one", "two", "three"].map(|name| nodes.near(name).len()), [0, 0, 1]);
}

#[test]
fn a_node_of_a_similar_name_with_its_own_object_of_that_kind_was_renamed() {
    let judged = |views| statuses(&scan(views, &nodes(["a.lab.test"])));
    assert_eq!(judged(vec![view("nrt", &["a"]), view("lease", &["a.lab.test"])]), [Status::Ambiguous]);
    assert_eq!(judged(vec![view("nrt", &["a", "a.lab.test"])]), [Status::Orphaned]);
    let other_nodes = vec!["a.lab.test".into(), "never-judged".into()];
    assert_eq!(judged(vec![View { other_nodes, ..view("nrt", &["a"]) }]), [Status::Orphaned]);
}

#[tokio::test(start_paused = true)]
async fn nodes_or_leases_that_were_read_before_the_objects_are_no_evidence() {
    let early = || signs(&nodes(["a"]), NO_LEASES);
    let [early_nodes, early_leases, both_early] = [(); 3].map(|()| early());
    tokio::time::sleep(Duration::from_millis(1)).await;
    for signs in
        [SignsOfLife { nodes: early_nodes.nodes, ..early() }, SignsOfLife { leases: early_leases.leases, ..early() }]
    {
        assert!(Evidence::new(vec![view("nrt", &["b"])], signs, &Filter::default(), Fits::new()).is_err());
    }
    assert!(scan(vec![view("nrt", &["b"])], &nodes(["a"])).renewed(both_early, &BTreeMap::new()).is_err());
}

#[test]
fn renewed_evidence_has_the_new_nodes_and_leases_and_knows_of_a_rename_only_by_a_new_read() {
    let objects = ["back", "beating", "gone", "renamed", "renamed.lab.test", "similar"];
    let first = scan(vec![view("nrt", &objects)], &nodes(["renamed.lab.test"]));
    assert_eq!(permitted(&first, false).len(), 5);
    let later = nodes(["renamed.lab.test", "back", "similar.lab.test"]);
    let signs = || signs(&later, &[("beating", Lease::renewed(at(99), None))]);
    let supplied = BTreeMap::from([(kind("nrt").rule.clone(), ["renamed.lab.test".into()].into())]);
    assert_eq!(permitted(&first.renewed(signs(), &supplied).unwrap(), false), ["gone", "renamed"]);
    assert_eq!(permitted(&first.renewed(signs(), &BTreeMap::new()).unwrap(), false), ["gone"]);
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
        for holder in ["b", "b.lab.test", "i-7=b"] {
            let views = vec![view("nrt", &["b"])];
            let leases = [(holder, lease), ("bb", Lease::Unreadable)];
            let evidence =
                Evidence::new(views, signs(&nodes(["a"]), &leases), &Filter::default(), Fits::new()).unwrap();
            assert_eq!(statuses(&evidence) == [Status::Heartbeating], beats, "{holder} {lease:?}");
        }
    }
}

#[test]
fn a_guard_on_a_rule_holds_only_its_own_objects() {
    let things = "things.example.com=name";
    let evidence = scan(vec![view(things, &["x"]), view("nrt", &["y"])], &nodes(["a"]));
    assert_eq!(holding(&evidence), [Guard::MatchesNoNode(things.parse().unwrap())]);
    assert_eq!(permitted(&evidence, false), ["y"]);
    assert_eq!(permitted(&evidence, true), ["y", "x"]);
}

#[test]
fn a_rule_is_proven_only_by_an_object_of_a_live_node() {
    let nodes = nodes(["a"]);
    let things = "things.example.com=name";
    for (earlier, is_proven) in [(&[][..], false), (&["a"], true)] {
        let earlier = scan(vec![view(things, earlier)], &nodes);
        assert!(holding(&earlier).is_empty());
        let views = vec![view(things, &["x"])];
        let later = Evidence::new(views, signs(&nodes, NO_LEASES), &Filter::default(), earlier.fits().clone()).unwrap();
        assert_eq!(permitted(&later, false).len(), usize::from(is_proven));
    }
}

#[test]
fn a_filter_does_not_hide_the_object_that_proves_a_rule() {
    let views = vec![view("things.example.com=name", &["a", "x"])];
    let filter = Filter { nodes: ["x".into()].into(), ..Filter::default() };
    let evidence = Evidence::new(views, signs(&nodes(["a"]), NO_LEASES), &filter, Fits::new()).unwrap();
    assert_eq!((evidence.examined, evidence.filtered_out), (1, 1));
    assert_eq!(permitted(&evidence, false), ["x"]);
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
        let clues: Vec<_> = objects
            .iter()
            .flat_map(|object| clues(&to_raw_value(object).unwrap(), |name| nodes.contains(name)).0)
            .collect();
        guess(&clues, nodes.count()).map(|source| source.to_string())
    };
    let both = |node| json!({ "metadata": { "labels": { "x.io/n": node } }, "spec": { "on": node } });
    assert_eq!(guess_from(&[both("a"), both("b")], &["a", "b", "c"]).unwrap(), "label:x.io/n");
    assert_eq!(guess_from(&[both("a"), json!({ "spec": { "on": "b" } })], &["a", "b"]).unwrap(), "field:spec.on");
    assert_eq!(guess_from(&[both("a"), both("a")], &["a", "b"]), None);
    assert!(guess_from(&[both("a")], &["a"]).is_some());
    assert_eq!(guess_from(&[json!({ "spec": { "list": ["a"], "a.dot": "a" } })], &["a"]), None);
}
