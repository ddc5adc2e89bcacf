//! Which objects a command is about, and how they are to be judged.

use std::sync::Arc;

use kube::api::ListParams;

use crate::{
    api::Collection,
    orphan::{Filter, Kind, Overrides, Rule},
};

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub rules: Vec<Rule>,
    pub selector: Option<String>,
    pub namespace: Option<String>,
    pub filter: Filter,
    pub ignore_heartbeat: bool,
    pub overrides: Overrides,
    /// Whether this scope follows from a plan, and not from flags.
    pub is_planned: bool,
}

impl Scope {
    /// Whether the server is asked for only some of a kind's objects.
    pub fn narrows(&self, kind: &Kind) -> bool {
        self.selector.is_some() || self.collection(kind) != Some(everywhere(kind))
    }

    /// Finds the mistakes in a selection that only the server can show.
    pub fn check(&self, served: &[Arc<Kind>], absent: &[Rule]) -> anyhow::Result<()> {
        // A built-in kind may be absent, but a `--rule` that names nothing is a typo.
        if let Some(rule) = absent.iter().find(|rule| rule.is_explicit()) {
            anyhow::bail!("the server has no resource {rule}; `kubectl api-resources -o name` lists those for --rule");
        }
        let unscoped: Vec<&str> = served.iter().filter(|kind| !kind.namespaced).map(|kind| &*kind.name).collect();
        if self.namespace.is_some() && !self.is_planned && !unscoped.is_empty() {
            log::warn!("--namespace does not narrow what is cluster-scoped: {}", unscoped.join(", "));
        }
        Ok(())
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
