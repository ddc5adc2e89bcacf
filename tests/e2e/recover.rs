//! `recover` against a real API server. What needs controllers is tested in memory, and on real kubelets.

use std::{fs, os::unix::fs::PermissionsExt};

use crate::{
    inspect::{assert_says, cluster, commands, page, run_line, words},
    prelude::*,
    support::{shell::from_runbook, terminal::Terminal, workloads::*},
};

/// A StatefulSet with a Pod and a disk on each of `nodes`, which are NotReady, for each of `sets`.
fn rack(nodes: &[String], sets: &[&str]) -> Cluster {
    let cluster = cluster();
    cluster.create_nodes([machine("live")]);
    cluster.create_nodes(nodes.iter().map(|name| not_ready(name, 9)));
    for set in sets {
        cluster.create_stateful_set(set, nodes);
    }
    cluster
}

fn one_node() -> Cluster {
    rack(&["dead".into()], &["db"])
}

fn state(cluster: &Cluster) -> [Vec<Value>; 4] {
    [&NODE, &POD, &CLAIM, &VOLUME].map(|resource| cluster.items(resource))
}

fn backups(shell: &Shell) -> Vec<String> {
    let names = fs::read_dir(shell.path("")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.starts_with("nrt-gc-recover-")).collect()
}

#[test]
fn a_rack_of_12_with_48_volumes_takes_the_one_printed_command_and_one_prompt() {
    let nodes = numbered("rack", 12);
    let cluster = rack(&nodes, &["a", "b", "c", "d"]);
    let shell = cluster.shell();
    let printed = shell.run(&format!("inspect {}", nodes.join(" "))).exits(0).stdout;
    let command = Vec::from_iter(commands(&printed).into_iter().filter(|line| line.contains("--disks-lost")));
    assert_eq!(command.len(), 1, "{printed}");

    let screen = Terminal::script(&shell, command[0], 80).agree_and_finish();
    assert_eq!(screen.matches("You assert").count(), 1, "{screen}");
    let gravest = ["gives up the data of 48 claims", "NO REPLICA keeps its data in StatefulSet default/a, default/b"];
    assert_says(&words(&screen), &gravest);
    assert_says(
        &words(&screen),
        &["100Gi 0/12", "only cut off would go on writing", "156 steps: 156 Done", "Recovering"],
    );
    assert_eq!([cluster.names(&CLAIM).len(), cluster.names(&POD).len(), cluster.names(&VOLUME).len()], [0, 0, 48]);
    assert!(cluster.items(&VOLUME).iter().all(|volume| volume["spec"]["persistentVolumeReclaimPolicy"] == "Retain"));

    let [backup] = &backups(&shell)[..] else { panic!("{:?}", backups(&shell)) };
    assert_eq!(fs::metadata(shell.path(backup)).unwrap().permissions().mode() & 0o77, 0, "a Pod can hold credentials");
    assert_eq!(serde_json::from_str::<Value>(&shell.read(backup)).unwrap()["items"].as_array().unwrap().len(), 156);
    shell.run(&format!("restore {backup}")).exits(1).says("The way back");

    let after = page(&shell, &nodes[0]);
    assert!(
        after.contains("Given up by recover, and kept under Retain: 4 volumes") && !after.contains("recover rack"),
        "{after}"
    );
    cluster.delete(&NODE, &nodes);
    assert_eq!(shell.run("inspect").exits(0).stdout, "");
    run_line(&shell, &format!("{} --yes", command[0])).exits(0).says("Nothing to do");
    assert_eq!(backups(&shell).len(), 1);
}

#[test]
fn nothing_changes_without_a_yes_or_in_a_dry_run() {
    let cluster = one_node();
    cluster.create(&VOLUME, [disk_on("dead", "free")]);
    let shell = cluster.shell();
    let before = state(&cluster);
    for fact in ["--powered-off", "--moved-to live", "--disks-lost"] {
        shell.run(&format!("recover dead {fact}")).exits(2).says("no terminal");
        let mut terminal = Terminal::run(&shell, &format!("recover dead {fact}"));
        terminal.answer("\r");
        terminal.shows("Declined; nothing was changed");
        for mode in ["client", "server"] {
            let output = shell.run(&format!("recover dead {fact} --yes --dry-run={mode} -o json")).exits(0);
            assert!(output.each("result").iter().all(|result| result.ends_with("=WouldDo")));
            assert!(output.each("action").contains(&"dead=Taint".into()));
        }
    }
    assert_eq!(state(&cluster), before);
    assert_eq!(backups(&shell), [""; 0]);
}

#[test]
fn what_happens_while_the_prompt_is_open_is_taken_into_account() {
    let nodes = ["dead".into(), "second".into()];
    type Change<'a> = &'a dyn Fn(&Cluster);
    let changes: [(Change, &str); 3] = [
        (&|cluster| cluster.set_status(&NODE, "dead", machine("dead")["status"].take()), "The Node is Ready"),
        (&|cluster| cluster.create_running([on_node(pod("reader", &["data-db-0"]), "live")]), "is in use by"),
        (&|cluster| cluster.set_status(&NODE, "second", not_ready("second", 0)["status"].take()), "Fewer replicas"),
    ];
    for (change, reason) in changes {
        let cluster = rack(&nodes, &["db"]);
        cluster.set_status(&NODE, "second", machine("second")["status"].take());
        let shell = cluster.shell();
        let mut terminal = Terminal::run(&shell, "recover dead --disks-lost -o wide");
        assert!(terminal.shows("[y/N]").contains("1/2"));
        change(&cluster);
        let before = state(&cluster);
        terminal.answer("y\r");
        terminal.shows(reason);
        terminal.process.finish().exits(1);
        assert_eq!(state(&cluster), before);
    }
}

#[test]
fn a_move_and_a_reservation_are_what_the_server_takes() {
    let cluster = one_node();
    let mut twin = disk_on("live", "twin");
    twin["spec"]["local"] = cluster.get(&VOLUME, "db-0")["spec"]["local"].take();
    cluster.create(&VOLUME, [twin]);
    let claim = cluster.get(&CLAIM, "data-db-0");
    let shell = cluster.shell();
    let output =
        shell.run("recover node/dead --moved-to live --yes -o yaml --backup saved.json").exits(0).says("saved.json");
    let report: Value = serde_saphyr::from_str(&output.stdout).unwrap();
    assert_eq!(
        report["summary"]["results"],
        json!({ "Done": 4, "WouldDo": 0, "NotNeeded": 0, "HeldBack": 0, "Failed": 0 })
    );

    let volume = cluster.get(&VOLUME, "db-0");
    assert_eq!(volume["spec"]["nodeAffinity"]["required"], where_label(HOSTNAME, &["live"]));
    assert_eq!(volume["spec"]["claimRef"]["uid"], claim["metadata"]["uid"]);
    assert_eq!(cluster.get(&VOLUME, "twin")["spec"]["claimRef"]["namespace"], "nrt-gc.invalid");
    shell.run("recover dead --moved-to live --yes --backup saved.json").exits(0).says("Nothing to do");
    let lift = commands(&output.stderr)[0];
    run_line(&shell, lift).exits(1);
    cluster.set_status(&NODE, "dead", machine("dead")["status"].take());
    run_line(&shell, lift).exits(0);
    cluster.set_status(&NODE, "dead", not_ready("dead", 1)["status"].take());
    assert!(!cluster.get(&NODE, "dead").to_string().contains(&format!("\"{OUT_OF_SERVICE}\"")));
    shell.run("recover dead --powered-off --yes --backup saved.json").exits(1).says("never overwritten");
}

#[test]
fn a_run_that_was_cut_off_is_shown_by_inspect_and_finished_by_its_command() {
    let cluster = one_node();
    let proxy = Proxy::start(&cluster);
    let mut creates = 0..;
    proxy.script(move |seen| {
        // The first is the rehearsal, and the second makes the stand-in.
        let is_the_volume = seen.is("create", &VOLUME) && creates.next() == Some(2);
        if is_the_volume { Action::status(500, "InternalError") } else { Action::Pass }
    });
    proxy.shell.run("recover dead --moved-to live --yes").exits(1).says("safe to run again");
    assert_eq!(cluster.find(&VOLUME, "db-0"), None);

    let shell = cluster.shell();
    let printed = shell.run("inspect dead").exits(0).stdout;
    assert!(printed.contains("was cut off") && !printed.contains("--disks-lost"), "{printed}");
    run_line(&shell, &format!("{} --yes", commands(&printed)[0])).exits(0);
    assert_eq!(cluster.get(&VOLUME, "db-0")["spec"]["nodeAffinity"]["required"], where_label(HOSTNAME, &["live"]));
}

#[test]
fn missing_rights_are_named_before_the_first_write() {
    let cluster = one_node();
    let token = cluster.token_for(&[("*", "*", &["get", "list"]), ("", "persistentvolumes", &["patch"])]);
    let shell = cluster.shell_at(cluster.port, &token);
    let before = state(&cluster);
    let missing = "patch nodes, delete persistentvolumeclaims in default, delete pods in default";
    shell.run("recover dead --disks-lost --yes").exits(1).says("nothing was changed").says(missing);
    shell.run("recover dead --disks-lost --dry-run").exits(0).says(missing);
    assert_eq!(state(&cluster), before);
}

#[test]
fn bad_arguments_are_refused_and_names_are_completed() {
    let cluster = one_node();
    let shell = cluster.shell();
    for (args, words) in [
        ("dead", "--powered-off|--moved-to <NEW>|--disks-lost"),
        ("--disks-lost", "NODE"),
        ("dead --powered-off --disks-lost", "cannot be used with"),
        ("dead --powered-off --claim a/b", "cannot be used with"),
        ("dead other --moved-to live", "takes one NODE"),
        ("dead --moved-to dead", "new name"),
        ("dead --disks-lost --claim data-db-0", "namespace and name"),
        ("dead --disks-lost -o name", "-o json"),
        ("dead --disks-lost --all-contexts", "one cluster at a time"),
    ] {
        shell.run(&format!("recover {args} --yes")).exits(2).says(words);
    }
    shell.run("recover daed --disks-lost --yes").exits(0).says("Similar names: dead");
    let complete = |line: &str| Process::spawn(shell.command("kubectl_complete-nrt_gc").args(line.split(' '))).finish();
    assert_eq!(complete("recover de").stdout, "dead\n:4\n");
    assert_eq!(complete("recover dead --moved-to l").stdout, "live\n:4\n");
    assert!(complete("recover dead --disks").stdout.starts_with("--disks-lost\t"));
}

fn retained(name: &str, node: &str, path: &str) -> Value {
    let mut volume = local_volume(name, where_label(HOSTNAME, &[node]));
    volume["spec"]["local"]["path"] = path.into();
    volume["spec"]["persistentVolumeReclaimPolicy"] = "Retain".into();
    volume
}

fn reserved(name: &str, node: &str, path: &str) -> Value {
    let mut volume = retained(name, node, path);
    volume["spec"]["claimRef"] = json!({ "namespace": "nrt-gc.invalid", "name": "reserved" });
    volume
}

#[test]
fn the_runbook_frees_only_a_disk_whose_every_volume_is_reserved() {
    let cluster = cluster();
    let shell = cluster.shell();
    let steps = from_runbook("### Freeing a reserved disk").split_once('\n').unwrap().1;
    let steps = steps.replace("delete pv", "delete pv --wait=false");
    let free = |path: &str| run_line(&shell, &format!("PATH=$PATH:/usr/bin:/bin HOST=new EMPTY_DISK={path}\n{steps}"));
    cluster.create_nodes([machine("new"), machine("new-2")]);
    cluster.create_bound(retained("moved", "new", "/mnt/a"), "data");
    cluster.create(&VOLUME, [reserved("twin", "new", "/mnt/a"), reserved("empty", "new", "/mnt/b")]);
    cluster.create(&VOLUME, [reserved("far", "new-2", "/mnt/b"), reserved("near", "new", "/srv/mnt/b")]);

    free("/mnt/a").exits(1);
    free("/mnt/c").exits(1);
    cluster.create_bound(retained("astray", "deleted", "/mnt/b"), "astray");
    assert!(free("/mnt/b").exits(1).stdout.contains("astray"));
    cluster.set_status(&VOLUME, "astray", json!({ "phase": "Released" }));
    for mark in ["nrt-gc/unconfirmed-since", "nrt-gc/given-up-with"] {
        cluster.patch(&VOLUME, "astray", json!({ "metadata": { "annotations": { mark: "2026-01-01T00:00:00Z" } } }));
        assert!(free("/mnt/b").exits(1).stdout.contains("astray"), "{mark}");
        cluster.patch(&VOLUME, "astray", json!({ "metadata": { "annotations": { mark: null } } }));
    }
    free("/mnt/b").exits(0);
    let mut left = cluster.names(&VOLUME);
    left.retain(|name| cluster.get(&VOLUME, name)["metadata"]["deletionTimestamp"].is_null());
    assert_eq!(left, ["astray", "far", "moved", "near", "twin"]);
}

#[test]
fn the_runbook_erases_only_a_released_disk_that_no_other_volume_has() {
    let cluster = cluster();
    let shell = cluster.shell();
    let steps = from_runbook("### Reusing a disk").split_once('\n').unwrap().1;
    let erase =
        |claim: &str| run_line(&shell, &format!("PATH=$PATH:/usr/bin:/bin RELEASED=old CLAIM={claim}\n{steps}"));
    let policy = || cluster.get(&VOLUME, "old")["spec"]["persistentVolumeReclaimPolicy"].take();
    cluster.create_nodes([machine("new"), machine("new-2"), not_ready("dead", 9)]);
    cluster.create_bound(retained("old", "new", "/mnt/a"), "scratch");
    cluster.create_bound(retained("on-another-node", "new-2", "/mnt/a"), "far");
    cluster.create_bound(retained("at-another-path", "new", "/srv/mnt/a"), "near");
    cluster.create(&VOLUME, [reserved("reserved", "new", "/mnt/a")]);

    erase("scratch").exits(1);
    cluster.set_status(&VOLUME, "old", json!({ "phase": "Released" }));
    erase("another").exits(1);
    cluster.create_bound(retained("moved", "new", "/mnt/a"), "data");
    assert!(erase("scratch").exits(1).stdout.contains("moved"));
    cluster.patch(&VOLUME, "moved", json!({ "spec": { "claimRef": { "namespace": "nrt-gc.invalid" } } }));
    for node in ["dead", "deleted"] {
        cluster.create_bound(retained(node, node, "/mnt/a"), node);
        assert!(erase("scratch").exits(1).stdout.contains(&format!("On dead nodes: {node}.")));
        cluster.set_status(&VOLUME, node, json!({ "phase": "Released" }));
    }
    let unconfirmed = ["old", "on-another-node", "at-another-path"].map(|name| (name, "nrt-gc/unconfirmed-since"));
    let marks = unconfirmed.into_iter().chain([("deleted", "nrt-gc/given-up-with")]);
    for (name, mark) in marks {
        cluster.patch(&VOLUME, name, json!({ "metadata": { "annotations": { mark: "2026-01-01T00:00:00Z" } } }));
        assert!(erase("scratch").exits(1).stdout.contains(name), "{mark}");
        cluster.patch(&VOLUME, name, json!({ "metadata": { "annotations": { mark: null } } }));
    }
    assert_eq!(policy(), "Retain");
    erase("scratch").exits(0);
    assert_eq!(policy(), "Delete");
}

#[test]
fn the_runbook_sets_only_a_free_volume_aside() {
    let cluster = cluster();
    cluster.create(&VOLUME, [disk_on("live", "free")]);
    cluster.patch(&VOLUME, "free", json!({ "spec": { "persistentVolumeReclaimPolicy": "Delete" } }));
    cluster.create_bound(disk_on("live", "bound"), "data");
    let command = from_runbook("### Substitutes").replace("NAMESPACE", "default");
    for (volume, claim, exit, holder) in
        [("free", "next", 0, "next"), ("free", "later", 1, "next"), ("bound", "next", 1, "data")]
    {
        run_line(&cluster.shell(), &command.replace("VOLUME", volume).replace("CLAIM", claim)).exits(exit);
        assert_eq!(cluster.get(&VOLUME, volume)["spec"]["claimRef"]["name"], holder);
    }
    assert_eq!(cluster.get(&VOLUME, "free")["spec"]["persistentVolumeReclaimPolicy"], "Retain");
}
