//! A ReplicaSet, a StatefulSet or a Job.

use std::{ops::Range, sync::Arc};

use serde::{Deserialize, de::IgnoredAny};

use super::{
    demand::Demand,
    metadata::{KindName, Owner, Reference, Wire},
};

pub struct Workload {
    pub object: Reference,
    /// A ReplicaSet's controller is its Deployment.
    pub controller: Option<Owner>,
    /// The `nodeName` in its template, which sends every Pod that it makes to that node.
    pub node: Option<Box<str>>,
    /// The numbers at the ends of the names of a StatefulSet's Pods.
    pub ordinals: Range<usize>,
    /// Whether a Job makes a new Pod only once the old one has stopped.
    pub waits_for_failure: bool,
    /// A StatefulSet's claim templates, each with its name.
    pub templates: Box<[(Box<str>, Demand)]>,
}

impl Workload {
    pub fn new(kind: &Arc<KindName>, WireWorkload(wire): WireWorkload) -> Self {
        let spec = wire.spec.unwrap_or_default();
        let first = spec.ordinals.map_or(0, |ordinals| ordinals.start);
        let templates = spec.volume_claim_templates.into_iter().flatten();
        Workload {
            controller: wire.metadata.controller(),
            object: Reference::new(kind, wire.metadata),
            node: spec.template.and_then(|template| template.spec?.node_name).filter(|node| !node.is_empty()),
            ordinals: first..first.saturating_add(spec.replicas.unwrap_or(1)),
            waits_for_failure: spec.pod_replacement_policy.is_some_and(|policy| policy == "Failed"),
            templates: templates.map(|claim| (claim.metadata.name, claim.spec.unwrap_or_default())).collect(),
        }
    }

    /// The Pod for which a StatefulSet makes the claim of this name.
    pub fn pod_with_claim<'a>(&self, claim: &'a str) -> Option<&'a str> {
        self.templates.iter().find_map(|(template, _)| self.pod_in(claim, template))
    }

    /// The template from which a StatefulSet makes the claim of this name.
    pub fn template_of(&self, claim: &str) -> Option<&Demand> {
        let (_, demand) = self.templates.iter().find(|(template, _)| self.pod_in(claim, template).is_some())?;
        Some(demand)
    }

    /// The name of a StatefulSet's claim is TEMPLATE-SET-ORDINAL.
    fn pod_in<'a>(&self, claim: &'a str, template: &str) -> Option<&'a str> {
        let pod = claim.strip_prefix(template)?.strip_prefix('-')?;
        let ordinal = pod.strip_prefix(&*self.object.name)?.strip_prefix('-')?;
        ordinal.parse::<usize>().is_ok().then_some(pod)
    }
}

#[derive(Deserialize)]
pub struct WireWorkload(Wire<Spec, IgnoredAny>);

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    replicas: Option<usize>,
    ordinals: Option<Ordinals>,
    pod_replacement_policy: Option<String>,
    template: Option<Template>,
    volume_claim_templates: Option<Vec<Wire<Demand, IgnoredAny>>>,
}

#[derive(Deserialize)]
struct Ordinals {
    #[serde(default)]
    start: usize,
}

#[derive(Deserialize)]
struct Template {
    spec: Option<TemplateSpec>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TemplateSpec {
    node_name: Option<Box<str>>,
}
