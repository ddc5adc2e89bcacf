//! The requests that can be made of a resource.

use std::fmt;

use kube::{
    Resource,
    api::{
        ApiResource, DeleteParams, DynamicObject, GetParams, GroupVersionKind, ListParams, Patch, PatchParams,
        PostParams, Preconditions, WatchParams,
    },
    core::Request,
};

use super::shapes::Shape;
use crate::{
    orphan::{Kind, NODE_LEASE_NAMESPACE, Object},
    transport::{Call, Verb},
};

/// The server records this as the writer of the fields that the plugin sets.
pub const FIELD_MANAGER: &str = "kubectl-nrt-gc";

/// A resource, in one namespace or in all.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Collection<'a> {
    pub group: &'a str,
    version: &'a str,
    pub plural: &'a str,
    pub namespace: Option<&'a str>,
}

/// One version of one object.
#[derive(Clone, Copy)]
pub struct Exactly<'a> {
    pub name: &'a str,
    pub uid: &'a str,
    pub version: &'a str,
}

pub const NODES: Collection<'static> = Collection::built_in("", "nodes");
pub const PODS: Collection<'static> = Collection::built_in("", "pods");
pub const VOLUMES: Collection<'static> = Collection::built_in("", "persistentvolumes");
pub const CLAIMS: Collection<'static> = Collection::built_in("", "persistentvolumeclaims");

pub const NODE_LEASES: Collection<'static> =
    Collection::built_in("coordination.k8s.io", "leases").in_namespace(NODE_LEASE_NAMESPACE);

impl<'a> Collection<'a> {
    pub fn new(api_version: &'a str, plural: &'a str, namespace: Option<&'a str>) -> Self {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Collection { group, version, plural, namespace }
    }

    /// A resource of version `v1`, in every namespace.
    pub const fn built_in(group: &'a str, plural: &'a str) -> Self {
        Collection { group, version: "v1", plural, namespace: None }
    }

    pub const fn in_namespace(self, namespace: &'a str) -> Self {
        Collection { namespace: Some(namespace), ..self }
    }

    pub fn of(kind: &'a Kind, namespace: Option<&'a str>) -> Self {
        Collection { group: &kind.rule.group, version: &kind.version, plural: &kind.rule.plural, namespace }
    }

    pub fn holding(object: &'a Object) -> Self {
        Self::of(&object.kind, object.namespace.as_deref())
    }

    pub fn get(self, name: &str) -> Call {
        let request = self.request().get(name, &GetParams::default());
        Call::new(Verb::Get, self.to_string(), request)
    }

    pub fn list(self, params: &ListParams, shape: Shape) -> Call {
        let call = Call::new(Verb::List, self.to_string(), self.request().list(params)).accepting(shape.accept_list());
        if matches!(shape, Shape::Names) { call.with_parameter("includeObject=None") } else { call }
    }

    pub fn watch(self, params: &WatchParams, version: &str, shape: Shape) -> Call {
        Call::new(Verb::Watch, self.to_string(), self.request().watch(params, version)).accepting(shape.accept_one())
    }

    /// There is no way to ask for a delete without preconditions.
    pub fn delete(self, object: Exactly<'_>, grace_period_seconds: Option<u32>, dry_run: bool) -> Call {
        let preconditions =
            Preconditions { uid: Some(object.uid.into()), resource_version: Some(object.version.into()) };
        // A propagation policy would make the server strip the finalizers of the other policies, so none is set.
        let params = DeleteParams {
            dry_run,
            grace_period_seconds,
            preconditions: Some(preconditions),
            propagation_policy: None,
        };
        Call::new(Verb::Delete, self.to_string(), self.request().delete(object.name, &params))
    }

    pub fn create(self, object: Vec<u8>, dry_run: bool) -> Call {
        let request = self.request().create(&post(dry_run), object);
        Call::new(Verb::Create, self.to_string(), request)
    }

    pub fn replace_status(self, name: &str, object: Vec<u8>) -> Call {
        let request = self.request().replace_subresource("status", name, &post(false), object);
        Call::new(Verb::Update, format!("{self}/status"), request)
    }

    pub fn merge(self, name: &str, patch: &serde_json::Value, dry_run: bool) -> Call {
        let params = PatchParams { dry_run, field_manager: Some(FIELD_MANAGER.into()), ..PatchParams::default() };
        Call::new(Verb::Patch, self.to_string(), self.request().patch(name, &params, &Patch::Merge(patch)))
    }

    fn request(self) -> Request {
        let resource =
            ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(self.group, self.version, ""), self.plural);
        Request::new(DynamicObject::url_path(&resource, self.namespace))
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

fn post(dry_run: bool) -> PostParams {
    PostParams { dry_run, field_manager: Some(FIELD_MANAGER.into()) }
}

/// A field selector for one value.
pub fn field_is(path: &str, value: &str) -> ListParams {
    let value = value.replace('\\', r"\\").replace(',', r"\,").replace('=', r"\=");
    ListParams::default().fields(&format!("{path}={value}"))
}
