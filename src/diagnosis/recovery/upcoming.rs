//! The claims that a StatefulSet has yet to make, since it starts its replicas in turn.

use super::substitutes::{is_beside_lasting_data, is_recycled};
use crate::diagnosis::{
    model::Model,
    objects::{Demand, Volume, Workload},
};

pub(super) struct Upcoming<'a> {
    pub set: &'a Workload,
    pub name: String,
    demand: &'a Demand,
    class: &'a str,
}

impl Upcoming<'_> {
    pub fn fits(&self, volume: &Volume) -> bool {
        fits(self.demand, self.class, volume)
    }

    /// Whether the claim exists, a volume waits for its name, or its old volume gets a substitute anyway.
    fn is_provided_for<'a>(&self, model: &Model<'a>) -> bool {
        let key = (self.set.object.key().0, &*self.name);
        let serves_it = |volume: &'a Volume| {
            let Some(claim) = volume.claim.as_ref().filter(|claim| claim.key() == key) else { return false };
            claim.uid.is_none() || is_recycled(model, volume)
        };
        model.links.claim(key.0, key.1).is_some() || model.snapshot.volumes.iter().any(serves_it)
    }
}

fn fits(demand: &Demand, class: &str, volume: &Volume) -> bool {
    volume.class.as_deref() == Some(class) && volume.meets(demand)
}

/// A template that names no class gets the default one, which the set's claims show.
fn class_of<'a>(model: &Model<'a>, set: &'a Workload, template: &str, demand: &'a Demand) -> Option<&'a str> {
    demand.class.as_deref().or_else(|| {
        let name = format!("{template}-{}-{}", set.object.name, set.ordinals.start);
        let first = model.snapshot.claims.iter().find(|claim| claim.object.key() == (set.object.key().0, &*name))?;
        first.demand.class.as_deref()
    })
}

/// The claims to come that could have had one of the `reserved` volumes. A set can ask for any number, so this is lazy.
pub(super) fn upcoming<'i, 'a>(
    model: &'i Model<'a>,
    reserved: &'i [&'a Volume],
) -> impl Iterator<Item = Upcoming<'a>> + use<'i, 'a> {
    let mut templates = Vec::new();
    for set in &model.snapshot.workloads {
        for (template, demand) in &set.templates {
            if !reserved.iter().any(|volume| volume.publisher.is_some() && volume.meets(demand)) {
                continue;
            }
            let Some(class) = class_of(model, set, template, demand) else { continue };
            if reserved.iter().any(|volume| fits(demand, class, volume) && is_beside_lasting_data(model, volume)) {
                templates.push((set, template, demand, class));
            }
        }
    }
    let claims = templates.into_iter().flat_map(|(set, template, demand, class)| {
        let name_of = move |ordinal: usize| format!("{template}-{}-{ordinal}", set.object.name);
        set.ordinals.clone().map(move |ordinal| Upcoming { set, name: name_of(ordinal), demand, class })
    });
    claims.filter(|claim| !claim.is_provided_for(model))
}
