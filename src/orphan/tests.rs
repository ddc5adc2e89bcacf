use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use jiff::Timestamp;

use super::*;

const GRACE: Duration = Duration::from_secs(30);

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

fn object(rule: &Rule, name: &str) -> Object {
    Object {
        kind: Arc::new(Kind { rule: rule.clone(), name: "Thing".into(), version: "v1".into(), namespaced: false }),
        namespace: None,
        name: name.into(),
        uid: name.into(),
        resource_version: "1".into(),
        created: Some(at(0)),
        terminating: false,
        node_label: None,
        keep: None,
        owners: [].into(),
        finalizers: [].into(),
    }
}

fn nodes<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Nodes {
    Nodes::from_complete_list(names.into_iter().map(|name| name.as_ref().into()))
}

fn scan(objects: Vec<Object>, nodes: &Nodes, heartbeats: &Heartbeats, filter: &Filter) -> Scan {
    Scan::new(View { objects, nodes, heartbeats, proven: &[], now: at(100) }, filter)
}

#[test]
fn an_object_is_an_orphan_exactly_when_nothing_speaks_for_it() {
    for seed in 0..500 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut live, mut heartbeats) = (vec!["anchor".to_string()], Heartbeats::new());
        let (mut objects, mut expected) = (Vec::new(), Vec::new());
        for i in 0..rng.u8(..10) {
            let node = format!("n{i}");
            let [present, beating, kept, terminating, labelled, unlabelled] = [(); 6].map(|()| rng.u8(..4) == 0);
            let mut object = object(&BUILT_IN[usize::from(labelled)].rule(), &node);
            object.node_label = if unlabelled { rng.bool().then(|| "".into()) } else { Some(node.as_str().into()) };
            object.keep = if kept { Some("true".into()) } else { rng.bool().then(|| "false".into()) };
            object.terminating = terminating;
            objects.push(object);
            if beating {
                heartbeats.insert(node.as_str().into(), Heartbeat::of_lease(at(90), None, at(100)).unwrap());
            }
            if present {
                live.push(node);
            } else if !(beating || kept || terminating || labelled && unlabelled) {
                expected.push(node);
            }
        }
        rng.shuffle(&mut objects);

        let scan = scan(objects, &nodes(&live), &heartbeats, &Filter::default());
        let found: Vec<_> = scan.orphans(rng.bool()).map(Orphan::node).collect();
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn a_lease_beats_until_its_duration_has_passed() {
    for (renewed, seconds, beats) in
        [(60, Some(40), true), (59, Some(40), false), (61, None, true), (59, None, false), (500, Some(1), true)]
    {
        assert_eq!(Heartbeat::of_lease(at(renewed), seconds, at(100)).is_some(), beats, "{renewed} {seconds:?}");
    }
    assert!(Heartbeat::of_lease(Timestamp::MAX, Some(i32::MAX), at(100)).is_some());
}

#[test]
fn a_doubted_rule_holds_only_its_own_objects() {
    let rule: Rule = "things.example.com=name".parse().unwrap();
    let objects = vec![object(&rule, "x"), object(&BUILT_IN[0].rule(), "y")];
    let scan = scan(objects, &nodes(["a"]), &Heartbeats::new(), &Filter::default());
    assert_eq!(scan.doubts(), [Doubt::MatchesNoNode(rule)]);
    assert_eq!(scan.orphans(false).map(Orphan::node).collect::<Vec<_>>(), ["y"]);
    assert_eq!(scan.orphans(true).count(), 2);
}

#[test]
fn a_filter_does_not_hide_the_object_that_proves_a_rule() {
    let rule: Rule = "things.example.com=name".parse().unwrap();
    let filter = Filter { nodes: ["x".to_string()].into(), older_than: None };
    let scan = scan(vec![object(&rule, "a"), object(&rule, "x")], &nodes(["a"]), &Heartbeats::new(), &filter);
    assert_eq!((scan.examined(), scan.orphans(false).count()), (1, 1));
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
    ] {
        assert!(text.parse::<Rule>().is_err(), "{text}");
    }
}

/// The model is `missing_since`: when each node that is absent was first known to be.
#[test]
fn no_present_node_is_due_and_every_lasting_absence_becomes_due() {
    for seed in 0..500 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut now = Instant::now();
        let names: Vec<String> = (0..6).map(|i| format!("n{i}")).collect();
        let mut queue = GraceQueue::new(GRACE, nodes(&names));
        let mut missing_since: HashMap<&str, Instant> = HashMap::new();

        for _ in 0..200 {
            let node = names[rng.usize(..names.len())].as_str();
            match rng.u8(..5) {
                0 => {
                    assert_eq!(queue.node_arrived(node), missing_since.remove(node).is_some(), "seed {seed}");
                }
                1 => {
                    queue.node_missing(node, now);
                    missing_since.entry(node).or_insert(now);
                }
                2 => {
                    missing_since.remove(node);
                    queue.relisted(nodes(names.iter().filter(|name| !missing_since.contains_key(name.as_str()))));
                }
                3 => now += Duration::from_secs(rng.u64(..20)),
                _ => {
                    for due in queue.due(now) {
                        let next =
                            if rng.bool() { Next::Retry { jitter: rng.f64() } } else { Next::LookAt(now + GRACE) };
                        queue.looked(&due, next, now);
                    }
                }
            }
            for due in queue.due(now) {
                let since = missing_since.get(&*due.node).unwrap_or_else(|| panic!("seed {seed}: {due:?} is present"));
                assert_eq!(due.grace_over, now >= *since + GRACE, "seed {seed}");
                assert!(!queue.present().contains(&due.node), "seed {seed}");
            }
        }

        let due = queue.due(now + GRACE);
        assert!(due.iter().all(|due| due.grace_over), "seed {seed}");
        assert_eq!(due.len(), missing_since.len(), "seed {seed}");
    }
}

#[test]
fn a_node_that_keeps_failing_goes_behind_one_that_has_had_no_turn() {
    let (now, mut queue) = (Instant::now(), GraceQueue::new(Duration::ZERO, nodes(["a"])));
    queue.node_missing("failing", now);
    queue.node_missing("waiting", now);
    for (due, next) in queue.due(now).iter().zip([Next::Retry { jitter: 0.0 }, Next::Everything]) {
        queue.looked(due, next, now);
    }
    assert_eq!(queue.due(now + GRACE).iter().map(|due| &*due.node).collect::<Vec<_>>(), ["waiting", "failing"]);
}

#[tokio::test(start_paused = true)]
async fn nothing_is_left_after_100_000_arrivals_and_departures() {
    let now = || tokio::time::Instant::now().into_std();
    let mut queue = GraceQueue::new(GRACE, nodes([""; 0]));
    let (rule, mut settled) = (BUILT_IN[0].rule(), 0);
    for wave in 0..1000 {
        for i in 0..100 {
            let node = format!("n{wave}-{i}");
            queue.node_arrived(&node);
            queue.node_missing(&node, now());
            assert!(queue.is_news(&Finding::judge(object(&rule, &node), &Heartbeats::new(), at(0))));
        }
        while let Some(next) = queue.next_look() {
            tokio::time::sleep_until(next.into()).await;
            for due in queue.due(now()) {
                settled += usize::from(due.grace_over);
                queue.looked(&due, Next::Nothing, now());
            }
        }
    }
    assert_eq!((settled, queue.waiting(), queue.present().count()), (100_000, 0, 0));
}

#[test]
fn backoff_runs_from_one_second_to_thirty() {
    assert_eq!(backoff(0, 0.0), Duration::from_secs(1));
    assert_eq!(backoff(3, 1.0), Duration::from_secs(10));
    assert_eq!(backoff(u32::MAX, 1.0), Duration::from_secs(30));
}
