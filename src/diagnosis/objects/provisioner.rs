//! The names by which local-static-provisioner knows its volumes. It publishes no twin of one that it knows.

use super::node::Node;

pub const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";
const PREFIX: &str = "local-volume-provisioner-";

/// The provisioner's name has that of its Node, and by default the Node's uid.
#[derive(Clone, Copy)]
pub struct Publisher {
    has_uid: bool,
}

impl Publisher {
    /// Returns `None` for the name of any other provisioner.
    pub(super) fn called(name: &str) -> Option<Self> {
        let groups = name.strip_prefix(PREFIX)?.rsplit('-');
        Some(Publisher { has_uid: groups.map(str::len).take(5).eq([12, 4, 4, 4, 8]) })
    }

    pub fn name_on(self, node: &Node) -> String {
        let uid = if self.has_uid { format!("-{}", node.object.uid) } else { String::new() };
        format!("{PREFIX}{}{uid}", node.name())
    }
}

/// The name of the volume that it publishes for the disk at `path`, which ends in a 32-bit FNV-1a hash.
pub fn published_name(path: &str, node: &Node, class: &str) -> String {
    let file = path.rsplit('/').next().unwrap_or(path);
    let mut hash: u32 = 0x811c_9dc5;
    for byte in [file, node.name(), class].concat().bytes() {
        hash = (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    }
    format!("local-pv-{hash:x}")
}
