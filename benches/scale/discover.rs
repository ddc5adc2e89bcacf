//! How many round trips `discover` waits for.

use std::time::Duration;

use crate::{
    one_shot::measure,
    relay::{FAR, Relay},
    scene::{Scene, names},
    support::objects::{Resource, WIDGET},
};

const KINDS: usize = 100;
const ROUNDS: usize = 7;

/// Each kind has a group of its own. A tenth are per-node, which has them read in full.
pub fn round_trips() {
    let scene = Scene::load(200, true);
    let kind = |i| Resource { api_version: format!("group-{i}.example.com/v1").leak(), ..WIDGET };
    let kinds: Vec<Resource> = (0..KINDS).map(kind).collect();
    scene.cluster.install(&kinds);
    for (i, kind) in kinds.iter().enumerate() {
        scene
            .cluster
            .add(kind, if i % 10 == 0 { [names("live", 200), names("gone", 20)].concat() } else { names("other", 20) });
    }

    let shells = [scene.cluster.port, Relay::start(scene.cluster.port, FAR).port].map(|port| scene.shell_at(port));
    let mut samples: [Vec<Duration>; 2] = Default::default();
    for _ in 0..ROUNDS {
        for (shell, samples) in shells.iter().zip(&mut samples) {
            let (stdout, took, _) = measure(shell, "kubectl-nrt-gc discover -o name | grep -c widgets");
            assert_eq!(stdout.trim(), (KINDS / 10).to_string());
            samples.push(took);
        }
    }
    let [near, far] = samples.map(|mut samples| samples.select_nth_unstable(ROUNDS / 2).1.as_secs_f64());
    let added = (far - near) / FAR.as_secs_f64();
    println!(
        "discover, {KINDS} CRDs: {near:.2} s nearby, {far:.2} s {FAR:?} away (medians of {ROUNDS}): {added:.0} round trips"
    );
}
