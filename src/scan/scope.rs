//! Which objects a command is about, and how they are to be judged.

use std::sync::Arc;

use kube::api::ListParams;

use super::hidden::AskFor;
use crate::{
    api::Collection,
    connect::Kubectl,
    orphan::{Filter, Kind, Overrides, Rule},
};

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub rules: Vec<Rule>,
    pub selector: Option<String>,
    pub namespace: Option<String>,
    pub filter: Filter,
    pub ignore_heartbeat: bool,
    pub ask_for: AskFor,
    pub overrides: Overrides,
    /// Whether the user selected no kind.
    pub is_default: bool,
    /// Whether this scope follows from a plan, and not from flags.
    pub is_planned: bool,
}

impl Scope {
    /// Whether the server is asked for only some of a kind's objects.
    pub fn narrows(&self, kind: &Kind) -> bool {
        self.selector.is_some() || self.collection(kind) != Some(everywhere(kind))
    }

    /// Fails on a `--rule` for a kind that neither the catalogue nor any cluster has. `absent` is what each one lacks.
    pub fn reject_typos(&self, absent: &[(&Kubectl, &[Rule])]) -> anyhow::Result<()> {
        let is_typo = |rule: &&Rule| rule.entry.is_none() && absent.iter().all(|(_, absent)| absent.contains(rule));
        if let (Some(rule), Some((kubectl, _))) = (self.rules.iter().find(is_typo), absent.first()) {
            let command = kubectl.command("api-resources -o name");
            anyhow::bail!("the server has no resource {rule}; to list those for --rule: {command}");
        }
        Ok(())
    }

    pub fn warn_of_unscoped(&self, served: &[Arc<Kind>]) {
        let unscoped: Vec<String> = served.iter().filter(|kind| !kind.namespaced).map(|kind| kind.label()).collect();
        if self.namespace.is_some() && !self.is_planned && !unscoped.is_empty() {
            log::warn!("--namespace does not narrow what is cluster-scoped: {}", unscoped.join(", "));
        }
    }

    /// Returns `None` when `--namespace` excludes the only namespace that the kind is collected in.
    pub(super) fn collection<'a>(&'a self, kind: &'a Kind) -> Option<Collection<'a>> {
        let asked = self.namespace.as_deref().filter(|_| kind.namespaced);
        match (kind.rule.only_namespace(), asked) {
            (Some(only), Some(asked)) if only != asked => None,
            (only, asked) => Some(Collection::of(kind, only.or(asked))),
        }
    }

    /// Adds `--selector` to `params`.
    pub(super) fn select(&self, mut params: ListParams) -> ListParams {
        let terms: Vec<String> = self.selector.clone().into_iter().chain(params.label_selector).collect();
        params.label_selector = (!terms.is_empty()).then(|| terms.join(","));
        params
    }
}

pub(super) fn everywhere(kind: &Kind) -> Collection<'_> {
    Collection::of(kind, kind.rule.only_namespace())
}
