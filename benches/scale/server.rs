//! What a scan costs the API server.

use std::{fs, time::Duration};

use crate::{
    one_shot::measure,
    relay::{FAR, Relay},
    scene::Scene,
    support::{process::Process, proxy::Proxy},
};

pub fn cost(scene: &Scene, args: &str, rounds: u32) {
    let (proxy, server) = (Proxy::start(&scene.cluster), scene.cluster.api_server.as_ref().unwrap());
    let command = format!("kubectl-nrt-gc list-orphans -A -o name {args}");
    for distance in [Duration::ZERO, FAR] {
        let shell_at = |port| scene.shell_at(if distance.is_zero() { port } else { Relay::start(port, distance).port });
        let (direct, before) = (shell_at(scene.cluster.port), cpu_seconds(server));
        (0..rounds).for_each(|_| _ = measure(&direct, &command));
        let cpu = (cpu_seconds(server) - before) / f64::from(rounds);

        let before = proxy.seen().len();
        measure(&shell_at(proxy.port), &format!("{command} --disable-compression"));
        let (requests, largest) = (proxy.seen().len() - before, proxy.largest_reply() as f64 / 1e6);
        println!(
            "{command}, {distance:?} away: {cpu:.2} s of the server's CPU (mean of {rounds}), {requests} requests, \
             largest reply {largest:.1} MB"
        );
    }
}

/// From Linux's `/proc/PID/stat`, which counts hundredths of a second.
fn cpu_seconds(process: &Process) -> f64 {
    let stat = fs::read_to_string(format!("/proc/{}/stat", process.id())).unwrap();
    stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap() / 100.0).sum()
}
