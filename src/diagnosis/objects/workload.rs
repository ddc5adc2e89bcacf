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
    /// What a StatefulSet's claims are made from. The claims of other workloads have no names until their Pods exist.
    pub templates: Box<[ClaimTemplate]>,
}

/// Each replica of a StatefulSet gets one claim from this.
pub struct ClaimTemplate {
    name: Box<str>,
    pub demand: Demand,
    /// Whether it is one of the Pod's volumes, rather than one of the set's `volumeClaimTemplates`.
    is_ephemeral: bool,
}

impl Workload {
    pub fn new(kind: &Arc<KindName>, WireWorkload(wire): WireWorkload) -> Self {
        let spec = wire.spec.unwrap_or_default();
        let first = spec.ordinals.map_or(0, |ordinals| ordinals.start);
        let pod = spec.template.and_then(|template| template.spec).unwrap_or_default();
        let mut templates = Vec::new();
        for claim in spec.volume_claim_templates.into_iter().flatten() {
            let demand = claim.spec.unwrap_or_default();
            templates.push(ClaimTemplate { name: claim.metadata.name, demand, is_ephemeral: false });
        }
        if &*kind.name == "StatefulSet" {
            for volume in pod.volumes.into_iter().flatten() {
                if let Some(claim) = volume.ephemeral.and_then(|ephemeral| ephemeral.volume_claim_template) {
                    templates.push(ClaimTemplate { name: volume.name, demand: claim.spec, is_ephemeral: true });
                }
            }
        }
        Workload {
            controller: wire.metadata.controller(),
            object: Reference::new(kind, wire.metadata),
            node: pod.node_name.filter(|node| !node.is_empty()),
            ordinals: first..first.saturating_add(spec.replicas.unwrap_or(1)),
            waits_for_failure: spec.pod_replacement_policy.is_some_and(|policy| policy == "Failed"),
            templates: templates.into(),
        }
    }

    /// The name of the claim that a StatefulSet's replica gets from `template`.
    pub fn claim_name(&self, template: &ClaimTemplate, ordinal: usize) -> String {
        if template.is_ephemeral {
            format!("{}-{ordinal}-{}", self.object.name, template.name)
        } else {
            format!("{}-{}-{ordinal}", template.name, self.object.name)
        }
    }

    /// The Pod for which a StatefulSet makes the lasting claim of this name.
    pub fn pod_with_claim<'a>(&self, claim: &'a str) -> Option<&'a str> {
        self.templates.iter().find_map(|template| self.pod_in(claim, template))
    }

    /// The template from which a StatefulSet makes the lasting claim of this name.
    pub fn template_of(&self, claim: &str) -> Option<&Demand> {
        let template = self.templates.iter().find(|template| self.pod_in(claim, template).is_some())?;
        Some(&template.demand)
    }

    /// The template from which a StatefulSet's replica gets the ephemeral claim of this name.
    pub fn ephemeral_template_of(&self, claim: &str) -> Option<&Demand> {
        let (_, name) = self.split_ephemeral(claim)?;
        let template = self.templates.iter().find(|template| template.is_ephemeral && *template.name == *name)?;
        Some(&template.demand)
    }

    /// The ordinal and the volume in the name of a StatefulSet's ephemeral claim, which is SET-ORDINAL-VOLUME.
    pub fn split_ephemeral<'a>(&self, claim: &'a str) -> Option<(usize, &'a str)> {
        let (ordinal, volume) = claim.strip_prefix(&*self.object.name)?.strip_prefix('-')?.split_once('-')?;
        Some((ordinal.parse().ok()?, volume))
    }

    /// The name of a StatefulSet's lasting claim is TEMPLATE-SET-ORDINAL.
    fn pod_in<'a>(&self, claim: &'a str, template: &ClaimTemplate) -> Option<&'a str> {
        if template.is_ephemeral {
            return None;
        }
        let pod = claim.strip_prefix(&*template.name)?.strip_prefix('-')?;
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

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct TemplateSpec {
    node_name: Option<Box<str>>,
    volumes: Option<Vec<PodVolume>>,
}

#[derive(Deserialize)]
struct PodVolume {
    name: Box<str>,
    ephemeral: Option<Ephemeral>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Ephemeral {
    volume_claim_template: Option<EphemeralClaim>,
}

#[derive(Deserialize)]
struct EphemeralClaim {
    spec: Demand,
}
