//! A map by uid, which also finds the objects that a Node could own without a pass over all the others.

use std::{collections::HashMap, sync::Arc};

use crate::{
    names::NameIndex,
    orphan::{Node, Object, Orphan},
};

/// A value that is about one object.
pub trait HasObject {
    fn object(&self) -> &Object;
}

impl HasObject for Orphan {
    fn object(&self) -> &Object {
        Orphan::object(self)
    }
}

pub struct ByNode<T> {
    by_uid: HashMap<Arc<str>, T>,
    uids: NameIndex,
}

impl<T> Default for ByNode<T> {
    fn default() -> Self {
        ByNode { by_uid: HashMap::new(), uids: NameIndex::default() }
    }
}

impl<T: HasObject> ByNode<T> {
    /// Returns the value that had the same uid.
    pub fn insert(&mut self, value: T) -> Option<T> {
        let uid = Arc::from(&*value.object().uid);
        let replaced = self.remove(&uid);
        for name in value.object().node_names() {
            self.uids.insert(&name.into(), &uid);
        }
        self.by_uid.insert(uid, value);
        replaced
    }

    pub fn remove(&mut self, uid: &str) -> Option<T> {
        let (uid, value) = self.by_uid.remove_entry(uid)?;
        for name in value.object().node_names() {
            self.uids.remove(&name.into(), &uid);
        }
        Some(value)
    }

    pub fn get(&self, uid: &str) -> Option<&T> {
        self.by_uid.get(uid)
    }

    /// The caller must not change which object the value is about.
    pub fn get_mut(&mut self, uid: &str) -> Option<&mut T> {
        self.by_uid.get_mut(uid)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.by_uid.values()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.by_uid.values_mut()
    }

    /// The uids of the objects that `node` could own. One may come twice.
    pub fn may_belong_to(&self, node: &Node) -> Vec<Arc<str>> {
        node.aliases().flat_map(|alias| self.uids.similar_to(alias)).cloned().collect()
    }
}
