//! What the plugin says is true, and what it advises works and does no harm.

use std::collections::BTreeSet;

use crate::{
    catalog::{CILIUM, CLAIM, LONGHORN, TRIVY},
    contexts::fleet,
    prelude::*,
    support::{admin::Admin, terminal::Terminal},
    watch::{rows, synced},
};

const UNKNOWN: &str = "the plugin does not know what a delete of this kind does";
const WIDGETS: &str = "--rule widgets.example.com=field:spec.host";
const ATTACHMENTS: &str = "--rule volumeattachments.storage.k8s.io=field:spec.nodeName";

/// Each command in `text`, up to the end of its line.
fn commands(text: &str) -> impl Iterator<Item = String> {
    text.lines().filter_map(|line| Some(line[line.find("kubectl nrt-gc ")?..].trim().to_owned()))
}

fn widgets_on(cluster: &Admin, hosts: &[&str]) {
    cluster.create(&WIDGET, hosts.iter().map(|host| WIDGET.holding(&format!("on-{host}"), "spec.host", *host)));
}

#[test]
fn following_every_hint_deletes_nothing_that_is_guessed_or_guarded() {
    let cluster = Cluster::with(&["a", "b"], &["a", "gone"]).keep();
    cluster.install([&CLAIM]);
    cluster.create(&CLAIM, ["a", "b", "booting"].map(|node| CLAIM.holding(node, "status.nodeName", node)));
    cluster.create(&ATTACHMENT, [attachment("of-gone", "gone")]);
    widgets_on(&cluster, &["a", "b", "booting"]);
    let mut shell = cluster.shell();
    shell.write("my config", shell.read("kubeconfig"));
    shell.variables.remove("KUBECONFIG");

    let claims = "--rule nodeclaims.karpenter.sh=field:status.nodeName --trust-rule nodeclaims.karpenter.sh";
    let starts = [
        "discover",
        "list-orphans",
        &format!("list-orphans gone booting --kinds known {WIDGETS} {claims} -l 'x notin (y)'"),
    ];
    let mut hints =
        Vec::from(starts.map(|args| {
            format!("kubectl nrt-gc {args} --kubeconfig 'my config' --as admin --as-group system:masters")
        }));
    let mut done = BTreeSet::new();
    while let Some(command) = hints.pop() {
        if done.insert(command.clone()) {
            hints.extend(commands(&Terminal::script(&shell, &command, 120).agree_and_finish()));
            assert_eq!((cluster.names(&WIDGET).len(), cluster.names(&CLAIM).len()), (3, 3), "{command}");
            if cluster.names(&NRT) == ["a"] {
                assert!(command.contains("prune"));
                cluster.add(&NRT, ["gone"]);
            } else {
                assert!(!command.contains("prune"), "{command} deleted nothing");
            }
        }
    }
    assert_eq!(done.iter().filter(|command| command.contains(" prune")).count(), 3, "{done:#?}");
    assert!(done.iter().any(|command| command.contains(&format!("list-orphans {WIDGETS}"))), "{done:#?}");
}

#[test]
fn every_command_says_that_it_does_not_know_a_kind_and_a_rule_still_deletes() {
    let cluster = Cluster::with(&["a"], &[]);
    widgets_on(&cluster, &["a", "b"]);
    let shell = cluster.shell();
    let listed = shell.run(&format!("list-orphans {WIDGETS} -o json")).exits(0).says(UNKNOWN);
    assert!(!listed.stderr.contains("can be deleted") && !listed.stderr.contains("prune"), "{}", listed.stderr);
    assert_eq!(listed.each("reason"), [format!("on-b=Node not found; {UNKNOWN}")]);
    assert!(synced(&shell, WIDGETS).stderr().contains(UNKNOWN));
    let question = Terminal::run(&shell, &format!("prune {WIDGETS}")).shows("[y/N]");
    assert!(
        question.contains(&format!("not built in, so {UNKNOWN}")) && question.contains("whatever these objects own")
    );

    shell.run(&format!("prune --yes {WIDGETS}")).exits(0).says(UNKNOWN);
    assert_eq!(cluster.names(&WIDGET), ["on-a"]);
}

#[test]
fn a_run_that_selects_no_kind_says_what_it_has_left_out() {
    let cluster = Cluster::with(&["a"], &[]);
    let (shell, note) = (cluster.shell(), "--kinds known selects every built-in kind");
    for command in ["list-orphans --exit-code", "prune --yes", "list-missing"] {
        shell.run(command).exits(0).says("Only NodeResourceTopology").says(note);
        assert!(!shell.run(&format!("{command} --kinds nrt")).stderr.contains(note));
    }
    assert!(synced(&shell, "").stderr().contains(note));
}

#[test]
fn a_short_name_gets_its_near_match() {
    let cluster = Cluster::with(&["metal-08.lab.test"], &["metal-07.lab.test", "metal-070.lab.test"]);
    let shell = cluster.shell();
    shell.run("list-orphans metal-07 --exit-code").exits(0).says("did you mean metal-07.lab.test?");
    shell.run("prune --yes metal-07 --kinds known").exits(0).says("did you mean metal-07.lab.test?");
    shell.run("list-orphans metal-08").exits(0).says("did you mean metal-08.lab.test?");
    assert_eq!(cluster.names(&NRT).len(), 2);
}

#[test]
fn the_rule_that_is_printed_for_the_only_attachment_works_and_keeps_its_warning() {
    let cluster = Cluster::with(&["a"], &[]);
    cluster.create(&ATTACHMENT, [attachment("of-b", "b")]);
    let shell = cluster.shell();
    let held = shell.run(&format!("prune --yes {ATTACHMENTS}")).exits(1).says("--trust-rule");
    assert!(!held.stderr.contains("wrong"), "{}", held.stderr);

    let listed = shell.run("list-orphans --kinds known").stderr;
    let flags = listed.lines().find_map(|line| line.strip_prefix("  ")).unwrap();
    let pruned = shell.run(&format!("prune --yes -o json {flags}")).exits(0);
    assert!(pruned.each("result") == ["of-b=Deleted"] && pruned.each("reason")[0].contains("detaches the volume"));
}

#[test]
fn a_plan_with_an_object_to_review_says_how_to_plan_again() {
    let cluster = Cluster::with(&["a"], &[]);
    cluster.create(&ATTACHMENT, [attachment("of-b", "b")]);
    let shell = cluster.shell();
    let plan = shell.run("prune --kinds known --dry-run -o json").stdout;
    for plan in [plan.replace(r#""status": "NeedsReview""#, r#""status": "Orphaned""#), plan] {
        shell.write("plan.json", plan);
        let again = commands(&shell.run("prune --yes -f plan.json").exits(0).stderr).next().unwrap();
        assert!(cluster.names(&ATTACHMENT) == ["of-b"] && !again.contains("--trust-rule"), "{again}");
        shell.write("again.json", shell.kubectl(&again["kubectl".len()..]).exits(0).stdout);
    }
    shell.run("prune --yes -f again.json --trust-rule volumeattachments.storage.k8s.io").exits(0).says("1 Deleted");
}

#[test]
fn a_hint_keeps_the_connection_flags_but_no_secret() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let (shell, server) = (cluster.shell(), format!("127.0.0.1:{}", cluster.port));
    let pruned = shell.run(&format!("prune --yes --backup b.json --token {} -s https://{server}?hush", cluster.token));
    let undo = format!(" --context=throwaway --server=https://{server}  # add your --token");
    let said = pruned.exits(0).says(&undo).stderr;
    assert!(!said.contains("hush") && !said.contains(&cluster.token));
}

#[test]
fn longhorns_node_is_not_taken_for_the_node_nor_its_finalizing_for_a_delete() {
    let cluster = Cluster::with(&["a"], &[]).keep();
    cluster.install([&LONGHORN]);
    let metadata = json!({ "finalizers": ["longhorn.io"], "ownerReferences": [{ "apiVersion": "v1", "kind": "Node", "name": "b", "uid": "1" }] });
    cluster.create(&LONGHORN, [LONGHORN.object("a"), LONGHORN.with("b", metadata)]);
    let shell = cluster.shell();
    let table = shell.run("prune --yes --events --rule nodes.longhorn.io=name --no-headers").exits(0).stdout;
    assert!(table.starts_with("Node.longhorn.io ") && table.contains("Finalizing"), "{table}");
    let events = cluster.items(&EVENT);
    let event = events.iter().find(|event| event["source"]["component"] == "kubectl-nrt-gc").unwrap();
    assert_eq!(event["reason"], "OrphanFinalizing");
    assert!(event["message"].as_str().unwrap().starts_with("Node.longhorn.io b: Marked for deletion"), "{event}");

    let since = &cluster.get(&LONGHORN, "b")["metadata"]["deletionTimestamp"];
    let item = &shell.run("list-orphans --kinds lhn -o json").json()["items"][0];
    assert_eq!(
        (&item["kind"], &item["deletionTimestamp"], &item["finalizers"]),
        (&json!("Node"), since, &json!(["longhorn.io"]))
    );
    assert_eq!(item["owners"], json!([{ "apiVersion": "v1", "kind": "Node", "name": "b" }]));
    assert!(item["reason"].as_str().unwrap().contains(&format!("since {}", since.as_str().unwrap())), "{item}");
}

#[test]
fn status_picks_the_rows_and_changes_no_exit_code() {
    let cluster = Cluster::with(&["a"], &["b"]);
    cluster.create(&NRT, [NRT.with("c", json!({ "annotations": { "nrt-gc/keep": "true" } }))]);
    let output = cluster.shell().run("list-orphans --status protected,Terminating --exit-code -o json");
    assert!(!output.stderr.contains("can be deleted"), "a delete of hidden rows is offered");
    assert_eq!(output.exits(3).says("--status hides 1 row").each("status"), ["c=Protected"]);
}

#[test]
fn a_kind_that_one_cluster_lacks_is_a_note_and_a_typo_is_an_error() {
    let ([east, _west], shell, _) = fleet();
    let east = east.keep();
    east.install([&METER]);
    for command in ["list-orphans", "list-missing"] {
        let run = |rule: &str| shell.run(&format!("{command} --contexts east,west --kinds known --rule {rule}=name"));
        let output = run("meters.gauges.example.com").exits(0).says("[west] Skipping meters.gauges.example.com");
        assert!(output.stdout.contains("\nwest "), "{}", output.stdout);
        run("ciliumnodes.cilium.io").exits(0).says("[east] Skipping ciliumnodes.cilium.io");
        run("meterz.gauges.example.com").exits(1).says("no resource meterz");
    }
    let watch = synced(&shell, "--rule ciliumnodes.cilium.io=name");
    east.install([&CILIUM]);
    east.add(&CILIUM, ["e1", "gone"]);
    watch.until("it sees the new kind", || rows(&watch) == ["gone Orphaned -"]);
}

#[test]
fn a_forbidden_kind_makes_a_run_on_every_known_kind_incomplete() {
    const POWER: Resource = resource("power.intel.com/v1", "PowerNode", "powernodes", Some("default"));
    let cluster = Cluster::with(&["a"], &["b"]).keep();
    cluster.install([&POWER]);
    let groups = ["", "coordination.k8s.io", "storage.k8s.io", "resource.k8s.io", NRT.group(), FEATURE.group()];
    let token = cluster.token_for(&groups.map(|group| (group, "*", &["get", "list", "watch", "delete"][..])));
    let shell = cluster.shell_at(cluster.port, &token);
    let listed = shell.run("list-orphans --kinds known -o json").exits(1).says("cannot list powernodes");
    assert_eq!(listed.each("status"), ["b=Orphaned"]);
    assert_eq!(listed.json()["summary"]["complete"], false);
    shell.run("list-missing --kinds known").exits(1).says("cannot list powernodes");
    shell.run("prune --yes --kinds known").exits(1).says("cannot list powernodes").says("1 Deleted");
}

#[test]
fn a_report_of_a_node_with_a_long_name_is_attributed() {
    let [live, leaving] = ["live", "leaving"].map(|name| format!("{name}.{}.example.com", "x".repeat(60)));
    let cluster = Cluster::with(&[&live, &leaving], &[]).keep();
    cluster.install([&TRIVY]);
    let report = |(name, node)| {
        let labels = json!({ "trivy-operator.resource.kind": "Node" });
        TRIVY.with(name, json!({ "labels": labels, "annotations": { "trivy-operator.resource.name": node } }))
    };
    cluster.create(&TRIVY, [("stays", &live), ("goes", &leaving)].map(report));
    let (shell, kinds) = (cluster.shell(), "--kinds clusterinfraassessmentreports");
    shell.run(&format!("list-missing {kinds} --exit-code")).exits(0);
    let watch = synced(&shell, &format!("{kinds} --yes --grace 0s"));
    cluster.delete(&NODE, [&leaving]);
    watch.until("the report goes", || rows(&watch) == ["goes Orphaned Deleted"]);
}

#[test]
fn short_names_are_taken_and_summaries_are_plain() {
    let cluster = Cluster::with(&["a"], &["a", "b", "c"]);
    let shell = cluster.shell();
    let output = shell.run("list-orphans b --kinds nns,nnce,kcnr,node-res-topo,linuxkernelvariable").exits(0);
    output
        .says("Skipping nodenetworkstates")
        .says("left out 2 objects of other nodes")
        .says("\n1 of 1 object has no Node;");
    let refusal = shell.run("list-orphans --rule ciliumnodes=name").exits(2).says("which is ciliumnodes.cilium.io");
    assert!(!refusal.stderr.contains("Pod"));
}

#[test]
fn short_help_fits_a_screen_and_help_has_every_flag() {
    let shell = Shell::bare();
    for command in ["", "discover", "list-orphans", "list-missing", "prune", "restore", "watch"] {
        let short = shell.run(&format!("{command} -h")).exits(0).stdout;
        assert!(short.lines().count() <= 50 && short.lines().all(|line| line.len() <= 100), "{short}");
        assert!(short.contains("--help shows every flag"));
    }
    let long = shell.run("prune --help").stdout;
    assert!(["--trust-rule", "--concurrency", "--tls-server-name"].iter().all(|flag| long.contains(flag)));
}
