//! `recover`, judged by the data. Every volume starts under the policy `Delete`.

use std::time::Instant;

use crate::{
    prelude::*,
    support::{holds_in_time, shell::from_runbook},
};

/// Runs the command that `inspect` prints with `flag` in it.
#[track_caller]
fn recover_as_printed(cluster: &Cluster, node: &str, flag: &str) {
    let shell = cluster.shell();
    let page = shell.run(&format!("inspect {node}")).exits(0).stdout;
    let command = page.lines().find(|line| line.contains(flag)).unwrap_or_else(|| panic!("no {flag} in:\n{page}"));
    let args = &command[command.find("recover ").unwrap()..];
    shell.run(&format!("{args} --yes")).exits(0);
    shell.run(&format!("{args} --yes")).exits(0).says("Nothing to do");
}

fn lift_taint(cluster: &Cluster, node: &str) {
    cluster.shell().kubectl(&format!("taint node {node} {OUT_OF_SERVICE}-")).exits(0);
}

#[test]
fn powered_off_lets_a_stateful_set_without_local_data_run_elsewhere() {
    Cluster::run(|cluster| {
        let [mut dead] = cluster.boot(["dead"]);
        let db = Journal::start(cluster, "db", &dead);
        let cache = Journal::start_without_volume(cluster, "cache");
        let [other] = cluster.boot(["other"]);
        dead.cut_power();
        let written = db.lines(&dead);
        cluster.until_not_ready("dead");

        let started = Instant::now();
        recover_as_printed(cluster, "dead", "--powered-off");
        cache.until_placed_on(&other);
        println!("The Pod ran elsewhere after {:?}", started.elapsed());

        dead.boot();
        lift_taint(cluster, "dead");
        db.until_running_on(&dead);
        assert!(db.is_whole(&dead, &written));
    });
}

#[test]
fn moved_to_gives_the_pod_every_line_that_it_had_written() {
    Cluster::run(|cluster| {
        let [mut machine, other] = cluster.boot(["old", "other"]);
        let db = Journal::start(cluster, "db", &machine);
        let bound = cluster.get(&CLAIM, &db.claim());
        machine.cut_power();
        let written = db.lines(&machine);
        machine.boot_as("new");
        db.add_volume(&machine);
        cluster.until_not_ready("old");
        cluster.shell().run("recover old --disks-lost --yes").exits(1);

        recover_as_printed(cluster, "old", "--moved-to new");
        db.until_running_on(&machine);
        assert!(db.is_whole(&machine, &written) && !db.had_two_writers(&[&machine, &other]));
        assert_eq!(cluster.get(&CLAIM, &db.claim())["metadata"]["uid"], bound["metadata"]["uid"]);
        assert_eq!(cluster.names(&VOLUME), ["db-on-new", "db-on-old"]);

        let mut stranger = claim("stranger");
        stranger["spec"]["storageClassName"] = "db".into();
        cluster.create(&CLAIM, [stranger]);
        cluster.create(&POD, [pod("stranger", &["stranger"])]);
        cluster.until(&POD, "stranger", "finds no volume", |pod| condition(pod, "PodScheduled")["status"] == "False");
    });
}

#[test]
fn disks_lost_starts_the_pod_empty_and_the_documented_steps_undo_a_mistake() {
    Cluster::run(|cluster| {
        let [mut dead, other] = cluster.boot(["dead", "other"]);
        let db = Journal::start_with_spare(cluster, "db", &dead, &other);
        dead.cut_power();
        let written = db.lines(&dead);
        cluster.until_not_ready("dead");

        recover_as_printed(cluster, "dead", "--disks-lost");
        db.until_running_on(&other);
        assert!(db.is_whole(&other, &[]) && !db.is_whole(&other, &written));
        assert_eq!(cluster.get(&VOLUME, "db-on-dead")["status"]["phase"], "Released");

        dead.boot();
        cluster.shell().run("recover dead --disks-lost --yes").exits(1);
        lift_taint(cluster, "dead");
        let afresh = db.lines(&other);
        let (example, steps) = from_runbook("## The way back").split_once('\n').unwrap();
        assert!(example.starts_with("NAMESPACE="), "{example}");
        let script = format!("NAMESPACE=default POD=db-0 CLAIM={} OLD_PV=db-on-dead HAS_A_DISK=\n{steps}", db.claim());
        Process::spawn(cluster.shell().command("/bin/sh").args(["-ec", &script])).finish().exits(0);
        db.until_running_on(&dead);
        assert!(db.is_whole(&dead, &written) && db.is_whole(&other, &afresh));
        Process::spawn(cluster.shell().command("/bin/sh").args(["-ec", &script])).finish().exits(1);
        assert_eq!(cluster.get(&VOLUME, "db-on-other")["spec"]["persistentVolumeReclaimPolicy"], "Retain");
    });
}

#[test]
fn disks_lost_frees_a_pod_whose_machine_is_back_with_an_empty_disk() {
    Cluster::run(|cluster| {
        let [mut wiped, other] = cluster.boot(["wiped", "other"]);
        let db = Journal::start(cluster, "db", &wiped);
        db.add_volume(&other);
        let named = format!("recover wiped --disks-lost --claim default/{} --yes", db.claim());
        assert!(cluster.shell().run(&named).exits(1).stdout.contains("is in use by"));
        wiped.cut_power();
        wiped.wipe_disk();
        wiped.boot();
        eventually("inspect sees it", || cluster.shell().run("inspect wiped").stdout.contains("The data is gone"));

        recover_as_printed(cluster, "wiped", "--disks-lost --claim");
        db.until_running_on(&other);
    });
}

#[test]
fn disks_lost_gives_the_new_claim_the_replacement_disk_that_the_user_names() {
    Cluster::run(|cluster| {
        let [mut dead, other, replacement] = cluster.boot(["dead", "other", "replacement"]);
        let db = Journal::start(cluster, "db", &dead);
        let published = json!({ "pv.kubernetes.io/provisioned-by": "local-volume-provisioner-dead" });
        cluster.patch(&VOLUME, "db-on-dead", json!({ "metadata": { "annotations": published } }));
        dead.cut_power();
        cluster.until_not_ready("dead");
        let named = format!("recover dead --disks-lost --claim default/{} --yes", db.claim());
        assert!(cluster.shell().run(&named).exits(1).stdout.contains("No free volume"));

        db.add_volume(&other);
        db.add_volume(&replacement);
        let command = format!("{named} --new-volume db-on-replacement");
        cluster.shell().run(&command).exits(0);
        db.until_running_on(&replacement);
        cluster.shell().run(&command).exits(0).says("Nothing to do");

        // The other volume may be the dead machine's disk, so it is reserved until the documented command removes it.
        let (_, steps) = from_runbook("### Freeing a reserved disk").split_once('\n').unwrap();
        let free = |host: &str| {
            let script = format!("PATH=$PATH:/usr/bin:/bin HOST={host} EMPTY_DISK=/var/lib/disks/db\n{steps}");
            Process::spawn(cluster.shell().command("/bin/sh").args(["-ec", &script])).finish()
        };
        assert!(free("other").exits(1).stdout.contains("db-on-dead"));
        cluster.delete(&VOLUME, ["db-on-dead"]);
        assert!(holds_in_time(|| cluster.names(&VOLUME) == ["db-on-other", "db-on-replacement"]));
        free("other").exits(0);
        free("replacement").exits(1);
        assert_eq!(cluster.names(&VOLUME), ["db-on-replacement"]);
    });
}
