//! A request to the server in memory, taken apart.

use std::collections::HashMap;

use http::{Method, header::ACCEPT, request::Parts};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use tokio::time::Instant;

#[derive(Clone, Debug)]
pub struct Seen {
    pub verb: &'static str,
    /// `PLURAL.GROUP`, or the whole path for a request of the index.
    pub resource: String,
    pub namespace: Option<String>,
    /// The name in the path.
    pub name: Option<String>,
    pub is_for_status: bool,
    pub query: HashMap<String, String>,
    pub accept: String,
    pub body: Value,
    pub at: Instant,
}

impl Seen {
    pub fn new(head: &Parts, body: &[u8]) -> Self {
        let decode = |text: &str| percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned();
        let pairs = head.uri.query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('='));
        let mut seen = Seen {
            verb: "discover",
            resource: head.uri.path().into(),
            namespace: None,
            name: None,
            is_for_status: false,
            query: pairs.map(|(key, value)| (key.into(), decode(value))).collect(),
            accept: head.headers.get(ACCEPT).map_or("", |accept| accept.to_str().unwrap()).into(),
            body: serde_json::from_slice(body).unwrap_or_default(),
            at: Instant::now(),
        };
        let parts: Vec<&str> = head.uri.path().split('/').skip(1).collect();
        let (group, rest) = match &parts[..] {
            ["api", _, rest @ ..] if !rest.is_empty() => (String::new(), rest),
            ["apis", group, _, rest @ ..] if !rest.is_empty() => (format!(".{group}"), rest),
            _ => return seen,
        };
        let (namespace, rest) = match rest {
            ["namespaces", namespace, rest @ ..] => (Some(namespace.to_string()), rest),
            _ => (None, rest),
        };
        seen.resource = format!("{}{group}", rest[0]);
        seen.namespace = namespace;
        seen.name = rest.get(1).map(|name| decode(name));
        seen.is_for_status = rest.get(2) == Some(&"status");
        seen.verb = match head.method {
            Method::DELETE => "delete",
            Method::POST => "create",
            Method::PUT => "update",
            Method::PATCH => "patch",
            _ if seen.name.is_some() => "get",
            _ if seen.query.contains_key("watch") => "watch",
            _ => "list",
        };
        seen
    }

    pub fn is(&self, verb: &str, resource: &str) -> bool {
        self.verb == verb && self.resource == resource
    }

    /// The one name that the request is about, by its path or by its field selector.
    pub fn about(&self) -> Option<&str> {
        self.name.as_deref().or_else(|| self.query.get("fieldSelector")?.strip_prefix("metadata.name="))
    }

    pub fn number(&self, parameter: &str) -> Option<usize> {
        self.query.get(parameter)?.parse().ok()
    }
}
