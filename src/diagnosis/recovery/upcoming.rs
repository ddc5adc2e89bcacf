//! The claims that a StatefulSet has yet to make, since it starts its replicas in turn.

use super::substitutes::{is_beside_lasting_data, is_recycled};
use crate::diagnosis::{
    model::Model,
    objects::{Demand, Volume, Workload},
};

#[derive(Clone)]
pub struct Upcoming<'a> {
    pub set: &'a Workload,
    pub name: String,
    demand: &'a Demand,
}

impl Upcoming<'_> {
    pub(super) fn fits(&self, volume: &Volume) -> bool {
        fits(self.demand, volume)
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

/// A template that names no class gets the default one, which may be any.
fn fits(demand: &Demand, volume: &Volume) -> bool {
    (demand.class.is_none() || demand.class == volume.class) && volume.meets(demand)
}

/// The claims to come that could have had one of the `reserved` volumes. A set can ask for any number, so this is lazy.
pub(super) fn upcoming<'i, 'a>(
    model: &'i Model<'a>,
    reserved: &'i [&'a Volume],
) -> impl Iterator<Item = Upcoming<'a>> + use<'i, 'a> {
    let mut templates = Vec::new();
    for set in &model.snapshot.workloads {
        for (template, demand) in &set.templates {
            if reserved.iter().any(|volume| fits(demand, volume) && is_beside_lasting_data(model, volume)) {
                templates.push((set, template, demand));
            }
        }
    }
    let claims = templates.into_iter().flat_map(|(set, template, demand)| {
        let name_of = move |ordinal: usize| format!("{template}-{}-{ordinal}", set.object.name);
        set.ordinals.clone().map(move |ordinal| Upcoming { set, name: name_of(ordinal), demand })
    });
    claims.filter(|claim| !claim.is_provided_for(model))
}
