//! Finds the version under which the cluster serves each kind.

use std::sync::Arc;

use futures::future::join_all;
use http::StatusCode;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIResourceList};
use serde::Deserialize;

use super::{
    api::Api,
    call::{Call, segment},
    error::ApiError,
};
use crate::orphan::{Kind, Rule};

/// Unlike `APIGroupList`, this does not take `{}` for a cluster without groups.
#[derive(Deserialize)]
struct Groups {
    groups: Vec<APIGroup>,
}

#[derive(Default)]
pub struct Discovery {
    pub served: Vec<Arc<Kind>>,
    pub missing: Vec<Rule>,
    pub errors: Vec<ApiError>,
}

impl Api {
    /// Asks only about the groups in use, so that an unrelated broken API does no harm.
    pub async fn discover(&self, rules: &[Rule]) -> Result<Discovery, ApiError> {
        let Groups { groups } = self.fetch(&Call::discover("/apis".into())).await?;
        let found = join_all(rules.iter().map(|rule| self.resolve(rule, &groups))).await;

        let mut discovery = Discovery::default();
        for (rule, found) in rules.iter().zip(found) {
            match found {
                Ok(Some(kind)) => discovery.served.push(Arc::new(kind)),
                Ok(None) => discovery.missing.push(rule.clone()),
                Err(error) => discovery.errors.push(error),
            }
        }
        Ok(discovery)
    }

    async fn resolve(&self, rule: &Rule, groups: &[APIGroup]) -> Result<Option<Kind>, ApiError> {
        // The server gives a group's versions in order of preference.
        let versions = groups.iter().filter(|group| group.name == rule.group).flat_map(|group| &group.versions);
        for version in versions.map(|served| &served.version) {
            let call = Call::discover(format!("/apis/{}/{}", rule.group, segment(version)));
            let list: APIResourceList = match self.fetch(&call).await {
                // The index names a removed CRD's group for a moment longer.
                Err(error) if error.is(StatusCode::NOT_FOUND) => continue,
                list => list?,
            };
            if let Some(resource) = list.resources.into_iter().find(|resource| resource.name == rule.plural) {
                let (name, namespaced) = (resource.kind, resource.namespaced);
                return Ok(Some(Kind { rule: rule.clone(), name, version: version.clone(), namespaced }));
            }
        }
        Ok(None)
    }
}
