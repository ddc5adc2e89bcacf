//! Large plans and backups take memory in line with their size, or meet a stated limit.

#![cfg(target_os = "linux")]

use crate::prelude::*;

const MIB: usize = 1 << 20;

fn within(shell: &Shell, mib: usize, args: &str) -> Output {
    let script = format!("ulimit -v {}; exec kubectl-nrt-gc {args}", mib << 10);
    Process::spawn(shell.command("/bin/sh").args(["-c", &script])).finish()
}

/// Many small maps cost a parser the most memory for their size. Only the first object belongs to the node `b`.
fn backups(mib: usize) -> [String; 2] {
    let items = |item: &dyn Fn(&str) -> String, between: &str| {
        let names = ["b".into()].into_iter().chain(numbered("other", mib * MIB / item("b").len()));
        Vec::from_iter(names.map(|name| item(&name))).join(between)
    };
    let (head, maps) = (NRT.api_version, vec![r#"{"k":1}"#; 5_000].join(","));
    let json = |name: &str| {
        format!(r#"{{"apiVersion":"{head}","kind":"{}","metadata":{{"name":"{name}"}},"zones":[{maps}]}}"#, NRT.kind)
    };
    let maps = "  - k: 1\n".repeat(5_000);
    let yaml = |name: &str| {
        format!("- apiVersion: {head}\n  kind: {}\n  metadata:\n    name: {name}\n  zones:\n{maps}", NRT.kind)
    };
    [
        format!(r#"{{"apiVersion":"v1","kind":"List","items":[{}]}}"#, items(&json, ",\n")),
        format!("apiVersion: v1\nitems:\n{}kind: List\n", items(&yaml, "")),
    ]
}

#[test]
fn a_large_backup_is_read_in_a_gibibyte_and_a_cut_one_is_refused() {
    let cluster = Cluster::empty();
    let shell = cluster.shell();
    for (backup, refusal) in backups(60).iter().zip(["it is cut short", r#"it has no "kind""#]) {
        shell.write("whole", backup);
        within(&shell, 1024, "restore whole b --dry-run").exits(0).says("1 WouldRestore");
        shell.write("cut", &backup[..backup.len() - 500]);
        within(&shell, 1024, "restore cut b --dry-run").exits(1).says("nothing was restored").says(refusal);
    }
}

#[test]
fn aliases_and_items_meet_their_limits() {
    let shell = Shell::bare();
    let doubling = (1..60).map(|level| format!("l{level}: &l{level} [*l{0}, *l{0}]\n", level - 1));
    for (file, refusal) in [
        (format!("l0: &l0 laughs\n{}", String::from_iter(doubling)), "limit of twice its size and 32 MiB"),
        (format!(r#"{{"items":[{}0]}}"#, "0,".repeat(1_000_000)), "limit of 1000000 items"),
        (format!("items: {}", "[".repeat(MIB)), "(line 1, column"),
    ] {
        shell.write("file", file);
        for args in ["restore file", "prune --yes -f file"] {
            within(&shell, 1024, args).exits(1).says(refusal);
        }
    }
}
