//! The writes that can be made to each kind of object, and what each needs as proof.

use std::marker::PhantomData;

use serde::Deserialize;
use serde_json::{Value, json};

use super::setback::Setback;
use crate::{
    api::{Collection, Exactly},
    backup::SavedCopy,
    diagnosis::objects::{Attachment, Claim, LabelPool, Node, Pod, Reference, Volume, WireNode},
    transport::Call,
};

pub trait Writable: Sized {
    fn parse(object: &Value) -> serde_json::Result<Self>;

    fn object(&self) -> &Reference;
}

macro_rules! writable {
    ($($kind:ty),*) => {$(
        impl Writable for $kind {
            fn parse(object: &Value) -> serde_json::Result<Self> {
                Self::deserialize(object)
            }

            fn object(&self) -> &Reference {
                &self.object
            }
        }
    )*};
}

writable!(Attachment, Claim, Pod, Volume);

impl Writable for Node {
    fn parse(object: &Value) -> serde_json::Result<Self> {
        Ok(Node::new(WireNode::deserialize(object)?, &mut LabelPool::new()))
    }

    fn object(&self) -> &Reference {
        &self.object
    }
}

pub fn collection_of(object: &Reference) -> Collection<'_> {
    let plural = match &*object.kind.resource {
        "pod" => "pods",
        "pv" => "persistentvolumes",
        "pvc" => "persistentvolumeclaims",
        resource => resource.split('.').next().unwrap_or(resource),
    };
    Collection::new(&object.kind.api_version, plural, object.namespace.as_deref())
}

/// An object as it has just been read.
pub struct Current<T> {
    pub parsed: T,
    pub json: Value,
}

/// Proof that releasing a volume erases nothing.
pub struct Retained(());

impl Retained {
    /// `None` is a volume that does not exist. A dry run has not set the policy, and deletes nothing.
    pub fn check(volume: Option<&Current<Volume>>, is_dry_run: bool) -> Result<Self, Setback> {
        match volume.map(|volume| &volume.parsed) {
            Some(volume) if volume.object.is_kept => Err(Setback::Kept),
            Some(volume) if !volume.is_retained() && !is_dry_run => {
                Err(Setback::PolicyReverted(volume.object.name.clone()))
            }
            _ => Ok(Retained(())),
        }
    }
}

pub struct Edit<T> {
    write: Write,
    kind: PhantomData<T>,
}

enum Write {
    Patch(Value),
    Delete { grace_seconds: Option<u32> },
}

impl<T: Writable> Edit<T> {
    fn new(write: Write) -> Self {
        Edit { write, kind: PhantomData }
    }

    fn plain_delete() -> Self {
        Edit::new(Write::Delete { grace_seconds: None })
    }

    /// The server refuses the call unless the object is still `current`.
    pub fn into_call(self, current: &Current<T>, _: SavedCopy, dry_run: bool) -> Call {
        let object = current.parsed.object();
        match self.write {
            Write::Patch(mut patch) => {
                patch["metadata"]["uid"] = json!(object.uid);
                patch["metadata"]["resourceVersion"] = json!(object.version);
                collection_of(object).merge(&object.name, &patch, dry_run)
            }
            Write::Delete { grace_seconds } => {
                let exactly = Exactly { name: &object.name, uid: &object.uid, version: &object.version };
                collection_of(object).delete(exactly, grace_seconds, dry_run)
            }
        }
    }
}

impl Edit<Node> {
    pub fn set_taints(taints: Vec<Value>) -> Self {
        Edit::new(Write::Patch(json!({ "spec": { "taints": taints } })))
    }
}

impl Edit<Pod> {
    pub fn delete() -> Self {
        Edit::plain_delete()
    }

    /// No kubelet will confirm that the Pod has stopped.
    pub fn delete_at_once() -> Self {
        Edit::new(Write::Delete { grace_seconds: Some(0) })
    }
}

impl Edit<Attachment> {
    pub fn delete() -> Self {
        Edit::plain_delete()
    }
}

impl Edit<Claim> {
    pub fn annotate(key: &str, value: &str) -> Self {
        Edit::new(Write::Patch(json!({ "metadata": { "annotations": { key: value } } })))
    }

    pub fn delete(_: Retained) -> Self {
        Edit::plain_delete()
    }
}

impl Edit<Volume> {
    /// `None` removes the annotation.
    pub fn annotate(key: &str, value: Option<&str>) -> Self {
        Edit::new(Write::Patch(json!({ "metadata": { "annotations": { key: value } } })))
    }

    /// Sets the policy `Retain`, along with the rest of `patch`.
    pub fn retain(mut patch: Value) -> Self {
        patch["spec"]["persistentVolumeReclaimPolicy"] = json!("Retain");
        Edit::new(Write::Patch(patch))
    }

    pub fn promise(namespace: &str, claim: &str, keeps_policy: bool) -> Self {
        let patch = json!({ "spec": { "claimRef": { "namespace": namespace, "name": claim } } });
        if keeps_policy { Edit::new(Write::Patch(patch)) } else { Edit::retain(patch) }
    }

    pub fn delete(_: Retained) -> Self {
        Edit::plain_delete()
    }

    pub fn clear_finalizers(_: Retained) -> Self {
        Edit::new(Write::Patch(json!({ "metadata": { "finalizers": null } })))
    }
}
