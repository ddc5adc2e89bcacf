//! The command that takes the out-of-service taint off again.

use crate::{connect::Kubectl, diagnosis::objects::OUT_OF_SERVICE};

/// It acts only on Ready Nodes, so that pasting it during a later outage does not undo that fence.
pub fn lift_taint(nodes: &str, kubectl: &Kubectl) -> String {
    let is_ready = kubectl.command(&format!("wait node {nodes} --for=condition=Ready --timeout=0"));
    let lift = kubectl.command(&format!("taint node {nodes} {OUT_OF_SERVICE}-"));
    format!("{is_ready} && {lift}")
}
