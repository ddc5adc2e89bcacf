//! A request, described well enough to name its verb and resource when it fails.

use http::{HeaderValue, Request, header::ACCEPT};
use kube::client::Body;

use crate::connect::Gate;

/// The verbs are spelled as in RBAC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Verb {
    Discover,
    Get,
    List,
    Watch,
    Delete,
    Create,
    Update,
    Patch,
}

#[derive(Clone)]
pub struct Call {
    pub verb: Verb,
    /// The resource as the server's own messages spell it, such as `leases.coordination.k8s.io`.
    pub resource: String,
    /// A name that no URL can hold fails when it is sent, like any other call.
    request: Result<Request<Vec<u8>>, String>,
}

impl Call {
    pub fn new(verb: Verb, resource: String, request: Result<Request<Vec<u8>>, impl ToString>) -> Self {
        let call = Call { verb, resource, request: request.map_err(|error| error.to_string()) };
        // kube leaves the separators of an empty query in the URL.
        call.accepting("application/json").edit_uri(|uri| uri.replacen("?&", "?", 1).trim_end_matches('?').into())
    }

    /// Names a piece of work whose request is only built in its course. It cannot be sent.
    pub fn purpose(verb: Verb, resource: String) -> Self {
        Call { verb, resource, request: Err("it has not been built".into()) }
    }

    /// A GET of the server's index, or of another path that is no resource.
    pub fn discover(path: &str) -> Self {
        Call::new(Verb::Discover, path.into(), Request::get(path).body(Vec::new()))
    }

    pub fn accepting(mut self, types: &'static str) -> Self {
        if let Ok(request) = &mut self.request {
            request.headers_mut().insert(ACCEPT, HeaderValue::from_static(types));
        }
        self
    }

    /// Makes the request wait for `gate` at the last moment before it leaves.
    pub fn behind(mut self, gate: Gate) -> Self {
        if let Ok(request) = &mut self.request {
            request.extensions_mut().insert(gate);
        }
        self
    }

    /// Adds a query parameter that kube does not know.
    pub fn with_parameter(self, pair: &str) -> Self {
        self.edit_uri(|uri| format!("{uri}{}{pair}", if uri.contains('?') { '&' } else { '?' }))
    }

    fn edit_uri(mut self, edit: impl FnOnce(String) -> String) -> Self {
        self.request = self.request.and_then(|mut request| {
            *request.uri_mut() = edit(request.uri().to_string()).parse().map_err(|_| "its URL is too long")?;
            Ok(request)
        });
        self
    }

    pub(super) fn has_selector(&self) -> bool {
        self.request.iter().filter_map(|request| request.uri().query()).any(|query| query.contains("labelSelector="))
    }

    pub(super) fn request(&self) -> Result<Request<Body>, String> {
        Ok(self.request.clone()?.map(Body::from))
    }
}
