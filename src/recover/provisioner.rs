//! The names by which local-static-provisioner knows its volumes. It publishes no twin of one that it knows.

use crate::diagnosis::objects::{LOCAL_PROVISIONER, Node};

/// The lengths of the groups of a uid, from the last.
const UID_GROUPS: [usize; 5] = [12, 4, 4, 4, 8];

/// The name of the Node in a provisioner's name, and whether the Node's uid follows that.
pub fn provisioners_node(provisioner: &str) -> Option<(&str, bool)> {
    let rest = provisioner.strip_prefix(LOCAL_PROVISIONER)?;
    let groups = Vec::from_iter(rest.rsplitn(UID_GROUPS.len() + 1, '-'));
    match groups.split_last() {
        Some((node, uid)) if uid.iter().map(|group| group.len()).eq(UID_GROUPS) => Some((node, true)),
        _ => Some((rest, false)),
    }
}

/// What `provisioner` is called on `node`.
pub fn provisioner_on(node: &Node, provisioner: &str) -> Option<String> {
    let (_, has_uid) = provisioners_node(provisioner)?;
    let uid = if has_uid { format!("-{}", node.object.uid) } else { String::new() };
    Some(format!("{LOCAL_PROVISIONER}{}{uid}", node.name()))
}

/// The name of the volume that it publishes for the disk at `path`, which ends in a 32-bit FNV-1a hash.
pub fn published_name(path: &str, node: &str, class: &str) -> String {
    let file = path.rsplit('/').next().unwrap_or(path);
    let mut hash: u32 = 0x811c_9dc5;
    for byte in [file, node, class].concat().bytes() {
        hash = (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    }
    format!("local-pv-{hash:x}")
}
