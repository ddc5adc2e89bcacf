//! Seeded node selectors, for comparing `inspect` with the scheduler.

use fastrand::Rng;
use serde_json::{Value, json};

use super::workloads::HOSTNAME;

pub const NODES: [&str; 4] = ["n0", "n1", "n2", "n3"];
/// Some schedulers, such as 1.30.3, try only the hostnames that a volume lists, whatever its other terms admit.
pub const VOLUME_KEY: &str = "disks.example.com/node";
pub const LABELS: [(&str, &[&str]); 3] =
    [("zone", &["a", "b", "c", ""]), ("disk", &["ssd", "hdd", "nvme"]), ("cores", &["2", "08", "32", "many"])];

pub fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.u8(..choices.len() as u8) as usize]
}

/// A Pod that names a live Node is not blocked by a dead one, so only a volume's terms do that.
pub fn term(random: &mut Rng, is_for_volume: bool) -> Value {
    let (node_key, nodes): (_, &[&str]) =
        if is_for_volume { (VOLUME_KEY, &["n0", "n3", "dead"]) } else { (HOSTNAME, &["dead"]) };
    let (mut expressions, mut fields) = (Vec::new(), Vec::new());
    for _ in 0..random.u8(..4) {
        let (key, values) = pick(random, &LABELS);
        let requirement =
            |key: &str, operator: &str, values: &[&str]| json!({ "key": key, "operator": operator, "values": values });
        match random.u8(..12) {
            0..=2 => expressions.push(requirement(key, "In", &[pick(random, values), pick(random, values)])),
            3 | 4 => expressions.push(requirement(key, "NotIn", &[pick(random, values), pick(random, values)])),
            5 => expressions.push(requirement(key, pick(random, &["Exists", "DoesNotExist"]), &[])),
            6 | 7 => {
                let bound = pick(random, &["2", "8", "32", "-1", "x"]);
                expressions.push(requirement("cores", pick(random, &["Gt", "Lt"]), &[bound]));
            }
            8 => expressions.push(requirement(node_key, "In", &[pick(random, nodes)])),
            9 => expressions.push(requirement(
                HOSTNAME,
                "NotIn",
                &[pick(random, &NODES), pick(random, &["n1", "no label"])],
            )),
            10 => fields.push(requirement("metadata.name", "In", &[pick(random, nodes)])),
            _ => fields.push(requirement("metadata.name", "NotIn", &[pick(random, &NODES)])),
        }
    }
    json!({ "matchExpressions": expressions, "matchFields": fields })
}

/// Whether the scheduler has found a Node for `pod`, once it has tried.
pub fn verdict(pod: &Value) -> Option<bool> {
    let mut conditions = pod["status"]["conditions"].as_array()?.iter();
    conditions.find(|condition| condition["type"] == "PodScheduled").map(|condition| condition["status"] == "True")
}
