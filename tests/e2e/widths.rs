//! Tables fit a terminal, and are whole everywhere else.

use std::collections::BTreeSet;

use dialoguer::console::{measure_text_width, strip_ansi_codes};

use crate::{
    prelude::*,
    support::{admin::Admin, terminal::Terminal},
};

const ENACTMENT: Resource =
    resource("nmstate.io/v1beta1", "NodeNetworkConfigurationEnactment", "nodenetworkconfigurationenactments", None);
const GONE: [&str; 4] = [
    "ip-10-200-100-10.eu-central-1.compute.internal",
    "ip-10-200-100-11.eu-central-1.compute.internal",
    "gke-production-europe-west4-a-pool-1a2b3c4d-x7k2",
    "gke-production-europe-west4-b-pool-1a2b3c4d-x7k2",
];

fn add_leftovers(cluster: &Admin) {
    cluster.add(&NRT, GONE);
    cluster.create(&FEATURE, GONE.map(|node| feature(node, node)));
    let enactment = |node| ENACTMENT.with(&format!("{node}.bond0"), json!({ "labels": { "nmstate.io/node": node } }));
    cluster.create(&ENACTMENT, GONE.map(enactment));
}

/// Returns the lines of the table, with the words of each note joined up again.
#[track_caller]
fn assert_fits(screen: &str, columns: u16) -> (Vec<String>, String) {
    let screen = strip_ansi_codes(screen);
    // A progress bar is drawn over, so only what follows the last carriage return of a line stays.
    let lines = screen.lines().filter_map(|line| line.trim_end().rsplit('\r').next());
    // Sentences and commands are the terminal's to wrap.
    // Every line of a table has a gap, and every note a mark or an indent.
    let table = Vec::from_iter(lines.filter(|line| {
        !line.starts_with("  kubectl")
            && !line.starts_with("  --rule")
            && (line.contains("  ") || line.starts_with('['))
    }));
    assert!(table.len() > 3 && table.iter().all(|line| measure_text_width(line) <= columns.into()), "{screen}");
    let words = Vec::from_iter(table.iter().flat_map(|line| line.split_whitespace())).join(" ");
    (table.into_iter().map(Into::into).collect(), words)
}

#[test]
fn no_row_wraps_and_every_reason_can_be_read() {
    let cluster = Cluster::with(&["a"], &[]).keep();
    cluster.install([&ENACTMENT]);
    cluster.create(&ATTACHMENT, [0, 1].map(|n| attachment(&format!("csi-{n:064}"), GONE[n])));
    let shell = cluster.shell();
    for columns in [80, 120] {
        add_leftovers(&cluster);
        let start = |args: &str| Terminal::script(&shell, &format!("kubectl nrt-gc {args}"), columns);
        let review = shell.run("list-orphans --kinds known -o json").json()["items"][12]["reason"].take();
        let review = review.as_str().unwrap();
        assert!(review.contains("detaches"));

        let (table, words) = assert_fits(&start("list-orphans --kinds known").agree_and_finish(), columns);
        assert_eq!(words.matches(review).count(), 1, "{table:#?}");
        let identity = |row: &String| {
            Vec::from_iter(row.split_whitespace().take(if table[0].contains("NAMESPACE") { 3 } else { 2 })).join(" ")
        };
        assert_eq!(BTreeSet::from_iter(table[1..15].iter().map(identity)).len(), 14, "{table:#?}");

        assert_fits(&start("discover").agree_and_finish(), columns);
        let watch = start("watch --kinds known --grace 0s");
        eventually("each has a row", || watch.shows("WouldDelete").matches("WouldDelete").count() == 12);
        assert!(assert_fits(&watch.shows("WouldDelete"), columns).1.contains(review));

        let wide = start("list-orphans --kinds known -o wide").agree_and_finish();
        for whole in [wide, shell.run("list-orphans --kinds known").stdout] {
            assert!(
                !whole.contains('…') && whole.contains("NAMESPACE") && whole.matches(review).count() == 2,
                "{whole}"
            );
        }
        assert!(assert_fits(&start("prune --kinds known").agree_and_finish(), columns).1.contains(review));
    }
}
