//! `watch` at its busiest, under the chart's limits: while a pool is replaced, and on its first backlog.

use std::{
    fs,
    thread::{self, sleep},
    time::{Duration, Instant},
};

use crate::{
    limits::Limits,
    scene::{self, Scene, names},
    support::{
        control_plane::free_ports,
        objects::{LEASE, NODE, NRT, lease},
        probe,
        process::Process,
        shell::Shell,
    },
};

const NODES: usize = 5_000;
const NODES_IN_A_WAVE: usize = 50;
const BACKLOG: usize = 25_000;
const PATIENCE: Duration = Duration::from_secs(600);
/// Linux counts a process's CPU time in these.
const TICKS_A_SECOND: f64 = 100.0;

struct Watch {
    process: Process,
    port: u16,
    _limits: Limits,
}

impl Watch {
    fn start(shell: &Shell) -> Self {
        let [port] = free_ports();
        let limits = Limits::of_the_chart();
        let process = shell.spawn(&format!("watch --yes --port={port}"));
        limits.apply_to(process.id());
        process.until_said("In sync");
        Watch { process, port, _limits: limits }
    }

    fn cpu_seconds(&self) -> f64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.process.id())).unwrap();
        let user_and_system = stat.split_whitespace().skip(13).take(2);
        user_and_system.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / TICKS_A_SECOND
    }

    fn peak_mib(&self) -> f64 {
        self.process.memory_kib("VmHWM") as f64 / 1024.0
    }

    /// Returns how long the slowest answer of `/healthz` took meanwhile.
    fn probe_until_deleted(&self, count: usize) -> Duration {
        let started = Instant::now();
        let done = format!("nfd_gc_objects_deleted_total{{kind=\"{}\"}} {count}\n", NRT.kind);
        let mut slowest = Duration::ZERO;
        loop {
            for _ in 0..10 {
                let asked = Instant::now();
                assert!(probe::get(self.port, "/healthz").contains("200"));
                slowest = slowest.max(asked.elapsed());
                sleep(Duration::from_millis(200));
            }
            if probe::get(self.port, "/metrics").contains(&done) {
                return slowest;
            }
            assert!(started.elapsed() < PATIENCE, "{}", self.process.stderr());
        }
    }
}

pub fn replacement() {
    let scene = Scene::with_orphans(NODES, 0, true);
    let shell = scene.cluster.shell();
    let mut pool = names("live", NODES);
    for count in [600, NODES] {
        let watch = Watch::start(&shell);
        let before = watch.cpu_seconds();
        let old = Vec::from_iter(pool.drain(..count));
        let new = names(&format!("new{count}"), count);
        let slowest = thread::scope(|scope| {
            scope.spawn(|| replace(&scene, &old, &new));
            watch.probe_until_deleted(count)
        });
        let cpu = watch.cpu_seconds() - before;
        let peak = watch.peak_mib();
        println!(
            "watch, {count} Nodes replaced: {cpu:.2} s of CPU, slowest /healthz {slowest:.0?}, peak {peak:.1} MiB"
        );
        pool.extend(new);
        assert!(scene.cluster.names(&NRT) == pool, "watch left the wrong objects");
    }
}

fn replace(scene: &Scene, old: &[String], new: &[String]) {
    for (old, new) in old.chunks(NODES_IN_A_WAVE).zip(new.chunks(NODES_IN_A_WAVE)) {
        scene.cluster.create(&NODE, new.iter().map(|name| scene::node(name)));
        scene.cluster.create(&LEASE, new.iter().map(|name| lease(name, 0, 86_400)));
        scene.cluster.create(&NRT, new.iter().map(|name| scene::nrt(name)));
        scene.cluster.delete(&LEASE, old);
        scene.cluster.delete(&NODE, old);
    }
}

pub fn backlog() {
    let scene = Scene::with_orphans(NODES, BACKLOG, true);
    let shell = scene.cluster.shell();
    let started = Instant::now();
    let watch = Watch::start(&shell);
    let slowest = watch.probe_until_deleted(BACKLOG);
    let took = started.elapsed();
    let peak = watch.peak_mib();
    println!("watch, a backlog of {BACKLOG}: done in {took:.0?}, slowest /healthz {slowest:.0?}, peak {peak:.1} MiB");
    assert!(scene.cluster.names(&NRT) == names("live", NODES), "watch left the wrong objects");
}
