//! The prompt, progress and colour, on a pseudo-terminal.

use crate::{prelude::*, support::terminal::Terminal};

#[test]
fn the_prompt_names_the_cluster_and_yes_deletes_under_a_progress_bar() {
    let cluster = Cluster::with(&["a"], &["a", "b", "c"]);
    let shell = cluster.shell();
    let mut terminal = Terminal::run(&shell, "prune");
    let question = terminal.shows("Delete 2 orphaned objects? [y/N]");
    assert!(
        question.contains("Node not found")
            && question.contains(&format!("context \"throwaway\" at https://127.0.0.1:{}", cluster.port))
    );
    terminal.answer("y\r");
    terminal.shows("Deleting [");
    terminal.shows("2 Deleted");
    terminal.process.finish().exits(0);
    assert_eq!(cluster.names(&NRT), ["a"]);
}

#[test]
fn anything_but_yes_deletes_nothing() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let shell = cluster.shell();
    for (keys, word, code) in
        [("\r", "Declined", 0), ("n\r", "Declined", 0), ("\x03", "Interrupted", 130), ("nay\r", "Declined", 0)]
    {
        let mut terminal = Terminal::run(&shell, "prune --backup saved.json");
        terminal.answer(keys);
        terminal.shows(word);
        terminal.process.finish().exits(code);
    }
    let mut terminal = Terminal::run(&shell, "prune");
    terminal.answer("");
    terminal.process.stop().exits(130);
    assert_eq!(cluster.names(&NRT), ["b"]);
    assert!(!shell.path("saved.json").exists());
}

#[test]
fn a_node_that_returns_during_the_prompt_keeps_its_object() {
    let cluster = Cluster::with(&["a"], &["b", "c"]);
    let shell = cluster.shell();
    let mut terminal = Terminal::run(&shell, "prune");
    terminal.shows("[y/N]");
    cluster.add(&NODE, ["b", "c.lab.test"]);
    terminal.answer("yes\r");
    terminal.shows("2 NodeReturned");
    terminal.process.finish().exits(0);
    assert_eq!(cluster.names(&NRT), ["b", "c"]);
}

#[test]
fn the_prompt_warns_of_finalizers() {
    let cluster = Cluster::with(&["a"], &["b"]);
    cluster.create(&NRT, [NRT.with("c", json!({ "finalizers": ["example.com/wipe"] }))]);
    let shell = cluster.shell();
    let question = Terminal::run(&shell, "prune").shows("[y/N]");
    assert!(question.contains("finalizers of 1 object (example.com/wipe). A backup cannot undo"), "{question}");
}

#[test]
fn a_slow_scan_shows_progress_and_can_be_interrupted() {
    let cluster = Cluster::with(&["a"], &["a", "b"]);
    let proxy = Proxy::start(&cluster);
    proxy.on("list", &NODE, ALWAYS, || Action::Stall);
    let terminal = Terminal::run(&proxy.shell, "prune --yes");
    terminal.shows("Scanning: 2 read");
    terminal.process.signal(Signal::SIGINT);
    terminal.shows("nothing was deleted");
    terminal.process.finish().exits(130);
}

#[test]
fn colour_needs_a_terminal_and_no_no_color() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let mut shell = cluster.shell();
    assert!(Terminal::run(&shell, "list-orphans").shows("can be deleted").contains('\x1b'));
    let piped = shell.run("prune --dry-run");
    assert!(!piped.stdout.contains('\x1b') && !piped.stderr.contains('\x1b'));
    shell.set("NO_COLOR", "1");
    assert!(!Terminal::run(&shell, "list-orphans").shows("can be deleted").contains('\x1b'));
}

#[test]
fn above_a_screenful_the_prompt_ends_with_counts() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let shell = cluster.shell();
    assert!(!Terminal::run(&shell, "prune").shows("[y/N]").contains("OBJECTS"));

    cluster.add(&NRT, (10..50).map(|i| format!("ip-10-200-100-{i}.eu-central-1.compute.internal")));
    cluster.create(&FEATURE, [FEATURE.object("unlabelled")]);
    let screen = Terminal::run(&shell, "prune --kinds all").shows("[y/N]");
    let counts: Vec<&str> = screen.rsplit_once("OBJECTS").unwrap().1.split_whitespace().take(7).collect();
    assert_eq!(counts, ["NodeFeature", "Unattributed", "1", "NodeResourceTopology", "Orphaned", "41", "Kubernetes"]);
}

#[test]
fn discover_shows_progress() {
    let cluster = Cluster::with(&["a"], &[]);
    assert!(Terminal::run(&cluster.shell(), "discover").shows("per-node kinds among").contains("Reading kinds ["));
}
