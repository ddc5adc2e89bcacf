//! What a Pod needs of a Node, beside its selector and its tolerations.

use serde::{Deserialize, de::IgnoredAny};

use super::{
    node::HOSTNAME,
    resources::{Quantities, Resources},
};

#[derive(Default)]
pub struct Placement {
    pub requests: Resources,
    /// The topology keys under which it must not share a value with the other replicas.
    pub apart_by: Vec<Box<str>>,
    /// The topology keys over whose values the replicas must be spread.
    pub spread_by: Vec<Box<str>>,
    /// Whether it needs what is not counted here, such as a GPU or another Pod beside it.
    pub has_other_needs: bool,
}

impl Placement {
    /// Init containers that are no sidecars run one at a time, before the others.
    pub(super) fn add_containers(&mut self, containers: &[Container], init_containers: &[Container]) {
        let mut running = Resources::ONE_POD;
        let mut starting = Resources::default();
        for container in init_containers {
            let with_it = running.plus(self.note(container));
            if container.restart_policy.is_some() {
                running = with_it;
            } else {
                starting = starting.at_least(with_it);
            }
        }
        for container in containers {
            running = running.plus(self.note(container));
        }
        self.requests = running.at_least(starting);
    }

    /// A Pod can state its requests as a whole, and its runtime's overhead comes on top.
    pub(super) fn add_own_requests(&mut self, whole: &Requirements, overhead: &Quantities) {
        let whole = Resources::new(&whole.requests, u64::MAX);
        self.requests = self.requests.at_least(whole).plus(Resources::new(overhead, u64::MAX));
    }

    pub(super) fn add_neighbours(
        &mut self,
        affinity: PodAffinity,
        anti_affinity: PodAffinity,
        spread: Vec<SpreadConstraint>,
    ) {
        self.has_other_needs |= !affinity.required.is_empty();
        for term in anti_affinity.required {
            self.apart_by.push(term.topology_key);
        }
        for constraint in spread {
            if &*constraint.when_unsatisfiable == "DoNotSchedule" {
                self.spread_by.push(constraint.topology_key);
            }
        }
    }

    /// Notes the container's other needs, and returns its requests.
    fn note(&mut self, container: &Container) -> Resources {
        self.has_other_needs |= !Resources::counts_all_of(&container.resources.requests);
        if container.ports.iter().any(|port| port.host_port.is_some()) {
            self.apart_by.push(HOSTNAME.into());
        }
        Resources::new(&container.resources.requests, u64::MAX)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Container {
    resources: Requirements,
    restart_policy: Option<IgnoredAny>,
    ports: Vec<Port>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Requirements {
    requests: Quantities,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Port {
    host_port: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
pub(super) struct PodAffinity {
    #[serde(default, rename = "requiredDuringSchedulingIgnoredDuringExecution")]
    required: Vec<AffinityTerm>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AffinityTerm {
    topology_key: Box<str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SpreadConstraint {
    topology_key: Box<str>,
    when_unsatisfiable: Box<str>,
}
