//! How fast, how frugal and how steady `watch` is.

use std::{
    io::{self, BufRead, BufReader},
    sync::{
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, Receiver},
    },
    thread,
    time::{Duration, Instant},
};

use serde_json::json;

use crate::{
    relay::{FAR, Relay},
    scene::{self, Scene, names},
    support::{
        objects::{LEASE, NODE, NRT},
        process::Process,
        proxy::Proxy,
        shell::Shell,
    },
};

struct Watch {
    process: Process,
    /// When each deletion was reported, which is after the server confirmed it.
    deletions: Receiver<Instant>,
}

impl Watch {
    /// Returns once the scene's orphans are gone.
    fn start(scene: &Scene, shell: &Shell, grace: &str) -> Self {
        let ((reader, writer), (sender, deletions)) = (io::pipe().unwrap(), mpsc::channel());
        let mut command = shell.plugin(&format!("watch --yes -o name --grace={grace}"));
        let process = Process::spawn_with(&mut command, |command| _ = command.stdout(writer));
        thread::spawn(move || BufReader::new(reader).lines().try_for_each(|_| sender.send(Instant::now())));
        let watch = Watch { process, deletions };
        watch.until_deleted(scene.orphans.len());
        watch
    }

    fn until_deleted(&self, count: usize) -> Instant {
        let next = |_| {
            self.deletions.recv_timeout(Duration::from_secs(90)).unwrap_or_else(|_| panic!("{}", self.process.stderr()))
        };
        (0..count).map(next).max().unwrap()
    }

    fn mib(&self, field: &str) -> f64 {
        self.process.memory_kib(field) as f64 / 1024.0
    }

    fn finish(self, scene: &Scene) {
        self.process.stop().exits(0);
        assert!(scene.cluster.names(&NRT) == names("live", scene.nodes), "watch left the wrong objects");
        scene.restore_orphans();
    }
}

fn arrive(scene: &Scene, nodes: &[String]) {
    scene.cluster.create(&NODE, nodes.iter().map(|name| scene::node(name)));
    scene.cluster.create(&NRT, nodes.iter().map(|name| scene::nrt(name)));
}

pub fn peak_memory(scene: &Scene) {
    let watch = Watch::start(scene, &scene.cluster.shell(), "1s");
    println!("watch, through its first full scan and its deletes: peak {:.1} MiB", watch.mib("VmHWM"));
    watch.finish(scene);
}

pub fn latency(scene: &Scene) {
    for (role, verbs) in [("get", &["get", "list", "watch", "delete"][..]), ("no get", &["list", "watch", "delete"])] {
        let shell = scene.cluster.shell_at(scene.cluster.port, &scene.cluster.token_for(&[("*", "*", verbs)]));
        let (watch, nodes) = (Watch::start(scene, &shell, "0s"), names("single", 300));
        arrive(scene, &nodes);
        let measure = |node: &String| {
            let start = Instant::now();
            scene.cluster.delete(&NODE, [node]);
            watch.until_deleted(1) - start
        };
        let mut times: Vec<Duration> = nodes.iter().map(measure).collect();
        times.sort();
        let [median, p99] = [50, 99].map(|percent| times[times.len() * percent / 100].as_millis());
        println!(
            "watch, a Node's deletion to its NRT's, with {role}: median {median} ms, p99 {p99} ms of {}",
            times.len()
        );
        watch.finish(scene);
    }
}

pub fn burst(scene: &Scene) {
    for grace in ["0s", "5s"] {
        let proxy = Proxy::start(&scene.cluster);
        let (watch, nodes) = (Watch::start(scene, &proxy.shell, grace), names("burst", 1000));
        arrive(scene, &nodes);
        let (before, start) = (proxy.seen().len(), Instant::now());
        scene.cluster.delete(&NODE, &nodes);
        let took = (watch.until_deleted(nodes.len()) - start).as_secs_f64();
        let each = (proxy.seen().len() - before) as f64 / nodes.len() as f64;
        println!("watch --grace={grace}, 1000 Nodes in a burst: {each:.2} requests an object, done in {took:.1} s");
        watch.finish(scene);
    }
}

/// The conditions are those under which nfd-gc was measured: its role, small Nodes and no Leases.
pub fn in_place_of_nfd_gc() {
    let scene = Scene::load(5_000, false);
    let cluster = &scene.cluster;
    let live = names("live", scene.nodes);
    cluster.delete(&LEASE, &live);
    let token = cluster.token_for(&[
        ("", "nodes", &["list", "watch"]),
        ("topology.node.k8s.io", "*", &["list", "delete"]),
        ("nfd.k8s-sigs.io", "*", &["list", "delete"]),
    ]);
    let shell = cluster.shell_at(cluster.port, &token);

    let start = Instant::now();
    let watch = Watch::start(&scene, &shell, "0s --kinds=nrt,nodefeature");
    println!("as nfd-gc, from the start until {} orphans are gone: {:.1?}", scene.orphans.len(), start.elapsed());
    let time_to_collect = |nodes: &[String]| {
        let start = Instant::now();
        cluster.delete(&NODE, nodes);
        watch.until_deleted(nodes.len()) - start
    };
    println!("as nfd-gc, 200 Nodes in a burst: {:.1?}", time_to_collect(&live[..200]));
    let mut times = Vec::new();
    for node in live[200..220].chunks(1) {
        thread::sleep(Duration::from_secs(1));
        times.push(time_to_collect(node));
    }
    times.sort();
    println!("as nfd-gc, one Node: median {:.0?} of 20, peak {:.1} MiB", times[10], watch.mib("VmHWM"));
}

/// All objects share one count of versions, so writes to other kinds must not cost `watch` a request each.
pub fn on_a_busy_server() {
    let scene = Scene::with_orphans(100, 1, false);
    let proxy = Proxy::start(&scene.cluster);
    let shell = scene.shell_at(Relay::start(proxy.port, FAR).port);
    let watch = Watch::start(&scene, &shell, "5s");
    let live = names("live", scene.nodes);
    let (leaving, staying) = live.split_at(1);
    let is_done = AtomicBool::new(false);
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            let start = Instant::now();
            let mut writes = 0;
            // The writer also ends by itself, or a failure below would wait for it for ever.
            while !is_done.load(Relaxed) && start.elapsed() < Duration::from_secs(100) {
                scene.cluster.patch(&LEASE, &staying[0], json!({ "spec": { "leaseTransitions": writes } }));
                writes += 1;
                thread::sleep((start + writes * Duration::from_millis(10)).saturating_duration_since(Instant::now()));
            }
            f64::from(writes) / start.elapsed().as_secs_f64()
        });
        thread::sleep(Duration::from_secs(20));
        let before = proxy.seen().len();
        let start = Instant::now();
        scene.cluster.delete(&LEASE, leaving);
        scene.cluster.delete(&NODE, leaving);
        let took = watch.until_deleted(1) - start;
        let requests = proxy.seen().len() - before;
        is_done.store(true, Relaxed);
        let rate = writer.join().unwrap();
        println!(
            "watch --grace=5s, {rate:.0} other writes a second: one Node takes {took:.1?} and {requests} requests"
        );
    });
}

pub fn churn(scene: &Scene) {
    let shell = scene.cluster.shell();
    let watch = Watch::start(scene, &shell, "0s");
    for wave in 1..=40 {
        let nodes = names(&format!("wave{wave}"), 500);
        scene.cluster.add(&NODE, &nodes);
        scene.cluster.add(&NRT, &nodes);
        scene.cluster.delete(&NODE, &nodes);
        watch.until_deleted(nodes.len());
        if [4, 20, 40].contains(&wave) {
            let (now, peak) = (watch.mib("VmRSS"), watch.mib("VmHWM"));
            println!("watch, after {} arrivals and departures: {now:.1} MiB, peak {peak:.1} MiB", wave * nodes.len());
        }
    }
    watch.finish(scene);
}
