//! `list-orphans` and `prune` against their contenders, which take turns and must give the same answer.

use std::{
    process::Stdio,
    time::{Duration, Instant},
};

use crate::{
    relay::{FAR, Relay},
    scene::Scene,
    support::shell::Shell,
};

/// A name and a bash script.
type Contender<'a> = (&'a str, &'a str);

const CURL: Contender = (
    "curl",
    r#"curl -sSf --fail-early --parallel --compressed --cacert ca.crt -H "Authorization: Bearer $TOKEN" \
        -H 'Accept: application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1' \
        -o /dev/null "$SERVER/apis/topology.node.k8s.io/v1alpha2/noderesourcetopologies" -o /dev/null "$SERVER/api/v1/nodes""#,
);
const LIST: Contender = ("kubectl-nrt-gc list-orphans", "kubectl-nrt-gc list-orphans --no-headers | second_column");
const LIST_NAMES: Contender = ("kubectl-nrt-gc list-orphans -o name", "kubectl-nrt-gc list-orphans -o name");
const PRUNE: Contender = ("kubectl-nrt-gc prune --yes", "kubectl-nrt-gc prune --yes -o name");
const LIST_VIA_KUBECTL: Contender =
    ("kubectl nrt-gc list-orphans", "kubectl nrt-gc list-orphans --no-headers | second_column");
const PRUNE_VIA_KUBECTL: Contender = ("kubectl nrt-gc prune --yes", "kubectl nrt-gc prune --yes -o name");
const BEST_LIST: Contender = ("kubectl at its best, listing", "best");
const BEST_PRUNE: Contender =
    ("kubectl at its best, deleting", "best | manifests | kubectl delete --wait=false -o name -f -");
const USUAL_LIST: Contender = ("kubectl as usually typed, listing", "usual");
const USUAL_PRUNE: Contender =
    ("kubectl as usually typed, deleting", "usual | xargs kubectl delete -o name noderesourcetopologies");

const FUNCTIONS: &str = r#"
set -euo pipefail
second_column() { awk '{ print $2 }'; }
rows() { kubectl get "$1" --no-headers | cut -d ' ' -f 1 | sort; }
names() { kubectl get "$1" -o name | cut -d / -f 2 | sort; }
best() { comm -23 <(rows noderesourcetopologies) <(rows nodes); }
usual() { comm -23 <(names noderesourcetopologies) <(names nodes); }
manifests() { sed 's|.*|{"apiVersion":"topology.node.k8s.io/v1alpha2","kind":"NodeResourceTopology","metadata":{"name":"&"}}|'; }
"#;

pub fn list(scene: &Scene, with_kubectl: bool) {
    let (shell, contenders) =
        (scene.shell_at(scene.cluster.port), [LIST, CURL, LIST_NAMES, BEST_LIST, LIST_VIA_KUBECTL]);
    race(scene, &shell, &contenders[..if with_kubectl { 5 } else { 2 }], 15, "");
}

pub fn prune(scene: &Scene, with_kubectl: bool) {
    let contenders: &[Contender] = if with_kubectl { &[PRUNE, BEST_PRUNE, PRUNE_VIA_KUBECTL] } else { &[PRUNE] };
    race(scene, &scene.shell_at(scene.cluster.port), contenders, if with_kubectl { 5 } else { 3 }, "");
}

pub fn as_usually_typed(scene: &Scene) {
    race(scene, &scene.shell_at(scene.cluster.port), &[USUAL_LIST, USUAL_PRUNE], 1, "");
}

pub fn over_a_network(scene: &Scene) {
    let relay = Relay::start(scene.cluster.port, FAR);
    let (shell, condition) = (scene.shell_at(relay.port), format!(", {FAR:?} away"));
    race(scene, &shell, &[LIST, CURL, LIST_NAMES, BEST_LIST], 15, &condition);
    race(scene, &shell, &[PRUNE], 5, &condition);
    race(scene, &shell, &[BEST_PRUNE], 1, &condition);
    for contender in [LIST, CURL, BEST_LIST, PRUNE] {
        let before = relay.bytes();
        run(scene, &shell, contender);
        println!("{}: {:.2} MB on the wire", contender.0, (relay.bytes() - before) as f64 / 1e6);
    }
}

fn race(scene: &Scene, shell: &Shell, contenders: &[Contender], rounds: usize, condition: &str) {
    // Fills kubectl's discovery cache, as it would be for a user.
    shell.kubectl("api-resources").exits(0);
    take_turns(contenders, rounds, condition, |contender| run(scene, shell, contender));
}

/// Prints each contender's time and memory. `run` gives those of one turn, the memory in KiB.
pub fn take_turns(
    contenders: &[Contender],
    rounds: usize,
    condition: &str,
    run: impl Fn(Contender) -> (Duration, u64),
) {
    let mut samples = vec![Vec::new(); contenders.len()];
    for _ in 0..rounds {
        // Shuffled, so that none always runs while the server tidies up after the same other.
        let mut turns: Vec<_> = contenders.iter().zip(&mut samples).collect();
        fastrand::shuffle(&mut turns);
        for (&contender, samples) in turns {
            samples.push(run(contender));
        }
    }
    for ((name, _), mut samples) in contenders.iter().zip(samples) {
        samples.sort();
        let [least, median, most] = [0, rounds / 2, rounds - 1].map(|rank| samples[rank].0.as_secs_f64());
        let peak = samples.iter().map(|&(_, kib)| kib).max().unwrap() as f64 / 1024.0;
        println!("{name}{condition}: {median:.3} s (median of {rounds}, {least:.3} to {most:.3}), peak {peak:.1} MiB");
    }
}

/// What a script prints, its time, and the peak memory of its largest process in KiB.
pub fn measure(shell: &Shell, script: &str) -> (String, Duration, u64) {
    let mut command = shell.command("/usr/bin/time");
    command.args(["--format=%M", "--output=peak", "bash", "-c", &format!("{FUNCTIONS}{script}")]).stdin(Stdio::null());
    let start = Instant::now();
    let output = command.output().unwrap();
    let took = start.elapsed();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    (String::from_utf8(output.stdout).unwrap(), took, shell.read("peak").trim().parse().unwrap())
}

fn run(scene: &Scene, shell: &Shell, contender: Contender) -> (Duration, u64) {
    let (stdout, took, kib) = measure(shell, contender.1);
    if contender != CURL {
        let mut named: Vec<&str> = stdout.lines().filter_map(|line| line.rsplit('/').next()).collect();
        named.sort_unstable();
        assert!(named == scene.orphans, "{} gave another answer", contender.0);
    }
    // Creating them again fails unless every one of them is gone.
    if [PRUNE, PRUNE_VIA_KUBECTL, BEST_PRUNE, USUAL_PRUNE].contains(&contender) {
        scene.restore_orphans();
    }
    (took, kib)
}
