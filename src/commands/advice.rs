//! What to run next. A command that is printed here works as printed, and deletes nothing that is only a guess.

use std::collections::BTreeSet;

use crate::{
    connect::Kubectl,
    orphan::{Entry, Fit, Origin, Rule, Status, UNKNOWN_EFFECT},
    output::Row,
    scan::{Scan, Scope},
    shell::quoted,
};

pub fn note_default_kind(scope: &Scope) {
    if scope.is_default {
        log::info!("Only NodeResourceTopology objects (NRTs) are looked at; --kinds known selects every built-in kind");
    }
}

/// A note for each of `rules` whose kind is outside the catalogue.
pub fn unknown_kinds<'a>(rules: impl Iterator<Item = &'a Rule>) -> Vec<String> {
    let unknown = BTreeSet::from_iter(rules.filter(|rule| rule.entry.is_none()));
    let note = |rule| format!("{rule} is not built in, so {UNKNOWN_EFFECT}; an object can be in use without a Node");
    unknown.into_iter().map(note).collect()
}

pub fn note_unknown_kinds<'a>(rules: impl Iterator<Item = &'a Rule>) {
    for note in unknown_kinds(rules).iter() {
        log::info!("{note}");
    }
}

/// Says how the objects that are kept for review could be deleted.
pub fn note_reviews(scan: &Scan, rows: &[Row<'_>]) {
    let kept = rows.iter().filter(|row| row.status == Status::NeedsReview).map(|row| &row.object.kind.rule);
    let kept = BTreeSet::from_iter(kept);
    if kept.is_empty() {
        return;
    }
    if scan.scope.is_planned {
        let rules = String::from_iter(kept.iter().map(|rule| format!(" --rule {}", rule.spelling())));
        log::info!("NeedsReview objects are kept, even if the plan was edited. To plan again for their kinds:");
        let kubectl = scan.cluster.transport.session().kubectl();
        return log::info!("  {}", kubectl.command(&format!("nrt-gc list-orphans{rules} -o json")));
    }
    let is_held = |rule: &Rule| scan.evidence.fits().get(rule) == Some(&Fit::MatchesNoNode);
    log::info!("NeedsReview objects are kept. If you accept the risk in their reason, add their kind's line to prune:");
    for rule in &kept {
        let trust = if is_held(rule) { format!(" --trust-rule {rule}") } else { String::new() };
        log::info!("  --rule {}{trust}", rule.spelling());
    }
    if kept.into_iter().any(is_held) {
        log::info!("--trust-rule lifts a guard, which holds because no object of that kind belongs to a live Node");
    }
}

/// The command that deletes the orphans of `scope`, except those of kinds that the catalogue does not vouch for.
pub fn prune_command(scope: &Scope, kubectl: &Kubectl) -> String {
    let Scope { selector, namespace, filter, .. } = scope;
    let rules = Vec::from_iter(scope.rules.iter().filter(|rule| rule.is_vouched_for() && !scope.is_default));
    let of = |origin| rules.iter().filter(move |rule| rule.origin == origin);
    let named = of(Origin::Named).filter_map(|rule| rule.entry).map(Entry::short_name);
    let kinds = Vec::from_iter(of(Origin::Known).take(1).map(|_| "known".into()).chain(named)).join(",");

    let mut words = vec!["nrt-gc prune".to_owned()];
    words.extend(BTreeSet::from_iter(&filter.nodes).into_iter().map(|node| quoted(node).into()));
    if !kinds.is_empty() {
        words.push(format!("--kinds {kinds}"));
    }
    for rule in of(Origin::Explicit) {
        words.push(format!("--rule {}", rule.spelling()));
        if scope.overrides.lift(Some(rule)) {
            words.push(format!("--trust-rule {rule}"));
        }
    }
    words.extend(selector.iter().map(|selector| format!("--selector={}", quoted(selector))));
    words.extend(namespace.iter().map(|namespace| format!("--namespace={}", quoted(namespace))));
    if let Some(age) = filter.older_than {
        words.push(format!("--older-than={}s", age.as_secs_f64()));
    }
    if scope.ignore_heartbeat {
        words.push("--ignore-heartbeat".into());
    }
    kubectl.command(&words.join(" "))
}
