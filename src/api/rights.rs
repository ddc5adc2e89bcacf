//! Asks the API server what the user may do. Every user may ask, and the server stores nothing.

use k8s_openapi::api::authorization::v1::SelfSubjectAccessReview;
use serde_json::json;

use super::collection::Collection;
use crate::transport::{ApiError, Attempt, Call, Cause, Verb};

const REVIEWS: Collection<'static> = Collection::built_in("authorization.k8s.io", "selfsubjectaccessreviews");

/// The question whether the user may use a verb on every object of a collection.
pub struct AccessReview(Call);

impl AccessReview {
    pub fn new(verb: Verb, resource: Collection<'_>) -> Self {
        let attributes = json!({
            "group": resource.group,
            "resource": resource.plural,
            "namespace": resource.namespace,
            "verb": verb.to_string(),
        });
        let review = json!({
            "apiVersion": "authorization.k8s.io/v1",
            "kind": "SelfSubjectAccessReview",
            "spec": { "resourceAttributes": attributes },
        });
        AccessReview(REVIEWS.create(review.to_string().into_bytes(), false))
    }

    pub fn call(&self) -> &Call {
        &self.0
    }

    pub async fn is_allowed(&self, attempt: &Attempt<'_>) -> Result<bool, ApiError> {
        let answer: SelfSubjectAccessReview = attempt.fetch(&self.0).await?;
        match answer.status {
            Some(status) => Ok(status.allowed),
            None => Err(attempt.error(&self.0, Cause::BadReply("the review has no verdict".into()))),
        }
    }
}
