//! Measures the plugin against curl and kubectl on a real control plane. Start it with `scripts/bench`.

#[path = "../../tests/support/mod.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod support;

mod discover;
mod field;
mod growth;
mod incident;
mod limits;
mod many_kinds;
mod one_shot;
mod pool;
mod relay;
mod scene;
mod server;
mod watch;

use std::{env, process::ExitCode};

use scene::Scene;

const PARTS: [&str; 16] = [
    "list", "prune", "usual", "network", "server", "watch", "pool", "backlog", "busy", "nfd", "discover", "field",
    "kinds", "inspect", "growth", "large",
];

fn main() -> ExitCode {
    let args: Vec<String> = env::args().skip(1).collect();
    // `cargo test --all-targets` runs this too, without the flag and with nothing worth measuring.
    if !args.iter().any(|arg| arg == "--bench") {
        return ExitCode::SUCCESS;
    }
    let asked: Vec<&str> = args.iter().map(String::as_str).filter(|arg| *arg != "--bench").collect();
    if let Some(unknown) = asked.iter().find(|part| !PARTS.contains(part)) {
        eprintln!("error: there is no part {unknown:?}; choose from {}", PARTS.join(", "));
        return ExitCode::from(2);
    }
    let wanted = |part: &str| asked.is_empty() || asked.contains(&part);

    if PARTS[..6].iter().any(|part| wanted(part)) {
        let scene = Scene::load(5_000, true);
        if wanted("list") {
            one_shot::list(&scene, true);
        }
        if wanted("prune") {
            one_shot::prune(&scene, true);
        }
        if wanted("usual") {
            one_shot::as_usually_typed(&scene);
        }
        if wanted("network") {
            one_shot::over_a_network(&scene);
        }
        if wanted("server") {
            server::cost(&scene, "", 20);
            server::cost(&scene, "--chunk-size=500", 20);
        }
        if wanted("watch") {
            watch::peak_memory(&scene);
            watch::latency(&scene);
            watch::burst(&scene);
            watch::churn(&scene);
        }
    }
    if wanted("pool") {
        pool::replacement();
    }
    if wanted("backlog") {
        pool::backlog();
    }
    if wanted("busy") {
        watch::on_a_busy_server();
    }
    if wanted("nfd") {
        watch::in_place_of_nfd_gc();
    }
    if wanted("discover") {
        discover::round_trips();
    }
    if wanted("field") {
        field::memory();
    }
    if wanted("kinds") {
        many_kinds::list_and_watch();
        many_kinds::list_owned();
    }
    if wanted("inspect") {
        incident::inspect();
    }
    if wanted("growth") {
        growth::inspect();
    }
    // Both with small Nodes, so that only their number differs.
    for nodes in [5_000, 50_000].into_iter().filter(|_| wanted("large")) {
        let scene = Scene::load(nodes, false);
        one_shot::list(&scene, false);
        one_shot::prune(&scene, false);
        watch::peak_memory(&scene);
    }
    ExitCode::SUCCESS
}
