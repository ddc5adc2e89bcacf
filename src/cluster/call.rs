//! Requests, described well enough to name the verb and resource when one fails.

use std::fmt;

use http::{Method, Request, header};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::orphan::{Kind, NODE_LEASE_NAMESPACE, Object};

/// How much of each object to ask for. Every shape falls back to whole objects, which parse alike.
#[derive(Clone, Copy)]
pub enum Shape {
    Whole,
    Metadata,
    /// A Table without objects: a tenth of the bytes of Node metadata, but no uids.
    Names,
}

impl Shape {
    fn accept_one(self) -> &'static str {
        match self {
            Self::Whole => "application/json",
            Self::Metadata | Self::Names => {
                "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json"
            }
        }
    }

    fn accept_list(self) -> &'static str {
        match self {
            Self::Whole => "application/json",
            Self::Metadata => "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json",
            Self::Names => {
                "application/json;as=Table;g=meta.k8s.io;v=v1,\
                 application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
            }
        }
    }
}

/// A resource, in one namespace or in all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Collection<'a> {
    group: &'a str,
    version: &'a str,
    pub plural: &'a str,
    pub namespace: Option<&'a str>,
}

pub const NODES: Collection<'static> = Collection { group: "", version: "v1", plural: "nodes", namespace: None };

pub const NODE_LEASES: Collection<'static> =
    Collection { group: "coordination.k8s.io", version: "v1", plural: "leases", namespace: Some(NODE_LEASE_NAMESPACE) };

impl<'a> Collection<'a> {
    pub fn of(kind: &'a Kind, namespace: Option<&'a str>) -> Self {
        Collection { group: &kind.rule.group, version: &kind.version, plural: &kind.rule.plural, namespace }
    }

    pub fn holding(object: &'a Object) -> Self {
        Self::of(&object.kind, object.namespace.as_deref())
    }

    pub fn get(self, name: &str, shape: Shape) -> Call {
        self.call("get", &format!("/{}", segment(name)), shape.accept_one())
    }

    /// Sets no `resourceVersion`, so the read is consistent: version 0 is often stale.
    pub fn list(self, shape: Shape) -> Call {
        let call = self.call("list", "", shape.accept_list());
        call.with("includeObject", matches!(shape, Shape::Names).then_some("None"))
    }

    pub fn list_named(self, name: &str, shape: Shape) -> Call {
        let name = name.replace('\\', r"\\").replace(',', r"\,").replace('=', r"\=");
        self.list(shape).with("fieldSelector", Some(format!("metadata.name={name}")))
    }

    pub fn watch(self) -> Call {
        self.call("watch", "", Shape::Metadata.accept_one()).with("watch", Some(true))
    }

    pub fn delete(self, name: &str, options: Vec<u8>) -> Call {
        let call = self.call("delete", &format!("/{}", segment(name)), Shape::Whole.accept_one());
        Call { method: Method::DELETE, body: options, ..call }
    }

    fn call(self, verb: &'static str, suffix: &str, accept: &'static str) -> Call {
        let root = if self.group.is_empty() { "/api".into() } else { format!("/apis/{}", self.group) };
        let namespace = self.namespace.map(|name| format!("/namespaces/{}", segment(name))).unwrap_or_default();
        let uri = format!("{root}/{}{namespace}/{}{suffix}", segment(self.version), self.plural);
        Call { verb, resource: self.to_string(), method: Method::GET, uri, accept, body: Vec::new() }
    }
}

impl fmt::Display for Collection<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.group {
            "" => write!(f, "{}", self.plural),
            group => write!(f, "{}.{group}", self.plural),
        }
    }
}

/// Text from the cluster must not be able to leave its place in a path.
pub fn segment(text: &str) -> impl fmt::Display {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, ESCAPED)
}

#[derive(Clone)]
pub struct Call {
    pub verb: &'static str,
    pub resource: String,
    pub method: Method,
    pub uri: String,
    accept: &'static str,
    body: Vec<u8>,
}

impl Call {
    pub fn discover(path: String) -> Self {
        let accept = Shape::Whole.accept_one();
        Call { verb: "discover", resource: path.clone(), method: Method::GET, uri: path, accept, body: Vec::new() }
    }

    /// Adds a query parameter, if it has a value.
    pub fn with(mut self, key: &str, value: Option<impl ToString>) -> Self {
        if let Some(value) = value {
            let separator = if self.uri.contains('?') { '&' } else { '?' };
            self.uri = format!("{}{separator}{key}={}", self.uri, segment(&value.to_string()));
        }
        self
    }

    pub fn request(&self) -> http::Result<Request<kube::client::Body>> {
        let mut request = Request::builder().method(&self.method).uri(&self.uri).header(header::ACCEPT, self.accept);
        if !self.body.is_empty() {
            request = request.header(header::CONTENT_TYPE, "application/json");
        }
        request.body(self.body.clone().into())
    }
}
