//! Reads objects, Nodes and heartbeats in the order that makes a scan safe.

use std::{collections::HashSet, sync::Arc};

use futures::{
    StreamExt, TryStreamExt,
    future::{join, join_all},
    stream,
};

use super::{
    api::Api,
    call::{Call, Collection, NODES, Shape},
    discovery::Discovery,
    error::ApiError,
    heartbeats::LeaseReader,
    wire::{Item, Page},
};
use crate::orphan::{Doubt, Filter, Heartbeats, Kind, NodeKey, Nodes, Object, Rule, Scan, View};

pub const LOOKUPS_AT_ONCE: usize = 16;
const LONGEST_LABEL_VALUE: usize = 63;

/// Which objects a command is about.
#[derive(Clone, Debug)]
pub struct Scope {
    pub rules: Vec<Rule>,
    pub selector: Option<String>,
    pub namespace: Option<String>,
    pub filter: Filter,
    pub ignore_heartbeat: bool,
}

#[derive(Clone, Copy)]
pub enum Reach<'a> {
    Everything,
    Nodes(&'a HashSet<String>),
}

/// A scan of the whole cluster.
pub struct Sweep {
    pub scan: Scan,
    pub nodes: Nodes,
    /// Where a watch must start to miss no change to `nodes`.
    pub nodes_version: String,
    /// The kinds that were read.
    pub kinds: Vec<Arc<Kind>>,
    /// The kinds that the cluster does not serve.
    pub missing: Vec<Rule>,
    /// One for each kind that could not be read, and is no part of the scan.
    pub errors: Vec<ApiError>,
}

pub struct Scanner<'a> {
    api: &'a Api,
    scope: &'a Scope,
    leases: LeaseReader,
}

impl<'a> Scanner<'a> {
    pub fn new(api: &'a Api, scope: &'a Scope) -> Self {
        Scanner { api, scope, leases: LeaseReader::default() }
    }

    pub async fn sweep(&self) -> Result<Sweep, ApiError> {
        // A permission may have been granted since the last sweep.
        self.api.get_forbidden.edit(HashSet::clear);
        let Discovery { served, missing, mut errors } = self.api.discover(&self.scope.rules).await?;

        let objects_then_nodes = async {
            // A Node exists before its objects do. In this order, one that joins mid-scan is
            // in the Node list whenever an object of its was seen.
            let read = self.objects_of(&served, Reach::Everything).await;
            let nodes = self.api.list(&NODES.list(Shape::Names), Page::into_names).await?;
            Ok((read, nodes))
        };
        let ((read, node_list), heartbeats) = futures::try_join!(objects_then_nodes, async {
            // Its failure waits, since one of the Node list is the more telling.
            Ok::<_, ApiError>(self.heartbeats(Reach::Everything).await)
        })?;
        let heartbeats = heartbeats?;
        let nodes = Nodes::from_complete_list(node_list.items);
        errors.extend(read.errors);

        let proven = self.proven_out_of_scope(&read.kinds, &nodes).await;
        let view = View {
            objects: read.objects,
            nodes: &nodes,
            heartbeats: &heartbeats,
            proven: &proven,
            now: self.api.now(),
        };
        let scan = Scan::new(view, &self.scope.filter);
        Ok(Sweep { scan, nodes, nodes_version: node_list.resource_version, kinds: read.kinds, missing, errors })
    }

    /// Scans only the objects of the `missing` nodes, under the `doubts` of the last sweep.
    /// Also returns an error for each kind that could not be read.
    pub async fn look(
        &self,
        missing: HashSet<String>,
        kinds: &[Arc<Kind>],
        nodes: &Nodes,
        doubts: &[Doubt],
    ) -> Result<(Scan, Vec<ApiError>), ApiError> {
        // Past this many nodes, lists of 500 a page take fewer requests than lookups.
        let few = missing.len() <= 4 + nodes.count() / 500;
        let reach = if few { Reach::Nodes(&missing) } else { Reach::Everything };
        let (read, heartbeats) = join(self.objects_of(kinds, reach), self.heartbeats(reach)).await;

        let rules = kinds.iter().map(|kind| kind.rule.clone());
        let proven: Vec<Rule> = rules.filter(|rule| !doubts.iter().any(|doubt| doubt.covers(rule))).collect();
        let view =
            View { objects: read.objects, nodes, heartbeats: &heartbeats?, proven: &proven, now: self.api.now() };
        Ok((Scan::new(view, &Filter { nodes: missing, ..self.scope.filter }), read.errors))
    }

    async fn heartbeats(&self, reach: Reach<'_>) -> Result<Heartbeats, ApiError> {
        if self.scope.ignore_heartbeat { Ok(Heartbeats::new()) } else { self.leases.read(self.api, reach).await }
    }

    /// A selector or a namespace can hide the objects that show a `--rule` to be sound.
    async fn proven_out_of_scope(&self, kinds: &[Arc<Kind>], nodes: &Nodes) -> Vec<Rule> {
        let narrowed = self.scope.selector.is_some() || self.scope.namespace.is_some();
        let mut proven = Vec::new();
        for kind in kinds.iter().filter(|kind| narrowed && !kind.rule.built_in) {
            let everywhere = Collection::of(kind, kind.rule.only_namespace);
            let nearby = self.collection(kind).filter(|nearby| *nearby != everywhere);
            // The wider list may be forbidden, and then proves nothing.
            for collection in nearby.into_iter().chain([everywhere]) {
                let objects = self.list(kind, collection.list(Shape::Metadata), None).await.unwrap_or_default();
                if objects.iter().any(|object| nodes.own(object)) {
                    proven.push(kind.rule.clone());
                    break;
                }
            }
        }
        proven
    }

    async fn objects_of(&self, kinds: &[Arc<Kind>], reach: Reach<'_>) -> Read {
        let mut read = Read::default();
        for (kind, result) in kinds.iter().zip(join_all(kinds.iter().map(|kind| self.objects(kind, reach))).await) {
            match result {
                Ok(objects) if read.objects.is_empty() => read.objects = objects, // Saves a copy of the only kind.
                Ok(objects) => read.objects.extend(objects),
                Err(error) => {
                    read.errors.push(error);
                    continue;
                }
            }
            read.kinds.push(kind.clone());
        }
        read
    }

    async fn objects(&self, kind: &Arc<Kind>, reach: Reach<'_>) -> Result<Vec<Object>, ApiError> {
        let Some(collection) = self.collection(kind) else { return Ok(Vec::new()) };
        match reach {
            Reach::Everything => self.list(kind, collection.list(Shape::Metadata), self.scope.selector.clone()).await,
            Reach::Nodes(nodes) => {
                let lookups = stream::iter(nodes).map(|node| self.objects_of_node(kind, collection, node));
                lookups.buffer_unordered(LOOKUPS_AT_ONCE).try_concat().await
            }
        }
    }

    async fn objects_of_node(
        &self,
        kind: &Arc<Kind>,
        from: Collection<'_>,
        node: &str,
    ) -> Result<Vec<Object>, ApiError> {
        let selector = self.scope.selector.clone();
        match &kind.rule.node_key {
            NodeKey::Name if selector.is_none() && (!kind.namespaced || from.namespace.is_some()) => {
                let item: Option<Item> = self.api.named(from, node, Shape::Metadata).await?;
                Ok(item.map(|item| item.into_object(kind)).into_iter().collect())
            }
            NodeKey::Name => self.list(kind, from.list_named(node, Shape::Metadata), selector).await,
            // No label can hold such a name, and the server rejects a selector that tries.
            NodeKey::Label(_) if !is_label_value(node) => Ok(Vec::new()),
            NodeKey::Label(key) => {
                let terms: Vec<String> = selector.into_iter().chain([format!("{key}={node}")]).collect();
                self.list(kind, from.list(Shape::Metadata), Some(terms.join(","))).await
            }
        }
    }

    async fn list(&self, kind: &Arc<Kind>, call: Call, selector: Option<String>) -> Result<Vec<Object>, ApiError> {
        let keep = |page: Page<Item>| Ok(page.into_items()?.into_iter().map(|item| item.into_object(kind)).collect());
        Ok(self.api.list(&call.with("labelSelector", selector), keep).await?.items)
    }

    /// `None` when `--namespace` excludes the only namespace that the kind is collected in.
    fn collection<'k>(&'k self, kind: &'k Kind) -> Option<Collection<'k>> {
        let asked = self.scope.namespace.as_deref().filter(|_| kind.namespaced);
        match (kind.rule.only_namespace, asked) {
            (Some(only), Some(asked)) if only != asked => None,
            (only, asked) => Some(Collection::of(kind, only.or(asked))),
        }
    }
}

#[derive(Default)]
struct Read {
    objects: Vec<Object>,
    kinds: Vec<Arc<Kind>>,
    errors: Vec<ApiError>,
}

fn is_label_value(text: &str) -> bool {
    let alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.len() <= LONGEST_LABEL_VALUE
        && text.starts_with(alphanumeric)
        && text.ends_with(alphanumeric)
        && text.chars().all(|c| alphanumeric(c) || "-_.".contains(c))
}
