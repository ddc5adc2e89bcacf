//! How the cost of `inspect` grows with ten times the trouble.

use crate::{
    one_shot::measure,
    scene::{Scene, names},
    support::workloads::{HOSTNAME, VOLUME, local_volume, where_label},
};

const RUNS: usize = 5;

pub fn inspect() {
    for missing in [500, 5_000] {
        cost(&Scene::with_orphans(100, missing, false), "", &format!("{missing} missing nodes"));
    }
    for volumes in [1_000, 10_000] {
        let scene = with_volumes(volumes, 1);
        cost(&scene, "", &format!("{volumes} stranded volumes"));
    }
    for listed in [20, 200] {
        cost(&with_volumes(200, listed), "", &format!("200 volumes that each name {listed} missing nodes"));
    }
    let scene = Scene::with_orphans(100, 1_000, false);
    for named in [100, 1_000] {
        cost(
            &scene,
            &format!("{} --everywhere", scene.orphans[..named].join(" ")),
            &format!("--everywhere, {named} names"),
        );
    }
}

/// Each volume names `listed` of 200 missing nodes.
fn with_volumes(volumes: usize, listed: usize) -> Scene {
    let scene = Scene::with_orphans(100, 200, false);
    let volume = |(place, name): (usize, &String)| {
        let nodes = Vec::from_iter(scene.orphans.iter().cycle().skip(place).take(listed).map(String::as_str));
        local_volume(name, where_label(HOSTNAME, &nodes))
    };
    scene.cluster.create(&VOLUME, names("disk", volumes).iter().enumerate().map(volume));
    scene
}

fn cost(scene: &Scene, args: &str, condition: &str) {
    let shell = scene.shell_at(scene.cluster.port);
    let mut seconds = Vec::new();
    let mut peak = 0;
    for _ in 0..RUNS {
        let (stdout, _, kib) =
            measure(&shell, &format!("/usr/bin/time -f '%U %S' -o cpu kubectl-nrt-gc inspect {args}"));
        assert!(stdout.contains("Missing"), "{stdout}");
        seconds.push(shell.read("cpu").split_whitespace().map(|part| part.parse::<f64>().unwrap()).sum::<f64>());
        peak = peak.max(kib);
    }
    seconds.sort_by(f64::total_cmp);
    println!("inspect, {condition}: {:.2} s of CPU, peak {:.1} MiB", seconds[RUNS / 2], peak as f64 / 1024.0);
}
