use crate::prelude::*;

#[test]
fn a_bad_argument_exits_2_and_says_what_is_right() {
    let shell = Shell::bare();
    for (args, remedy) in [
        ("", "Usage: kubectl nrt-gc"),
        ("prun", "'prune'"),
        ("list-orphans --yes", "--help"),
        ("list-orphans -o xml", "table, wide, json, yaml, name"),
        ("list-orphans --kinds pods", "nrt, nodefeature, lease, all"),
        ("list-orphans --kinds=", "nrt, nodefeature, lease, all"),
        ("list-orphans --rule deployments.apps=name", "must contain a dot"),
        ("list-orphans --rule a.b.c=name --rule a.b.c=label:x", "selected twice"),
        ("list-orphans --rule a.b.c=field:.spec.nodeName", "no leading dot"),
        ("list-orphans --kinds node", "nodes.management.cattle.io or nodes;"),
        ("list-orphans --kinds profiles", "profiles.tuned.openshift.io or profiles.kubeflow.org"),
        (
            "list-orphans --kinds blockaffinity",
            "blockaffinities.crd.projectcalico.org or blockaffinities.projectcalico.org",
        ),
        ("prune -y --kinds nodeclaims", "still booting"),
        ("prune -y --trust-rule nodeclaims.karpenter.sh", "names no --rule"),
        ("list-orphans -o jsonpath={.items}", "-o json"),
        ("list-orphans -o custom-columns=A:.name", "-o json"),
        ("list-orphans --sort-by .metadata.name", "kind, namespace, name"),
        ("list-orphans --fail-on gone", "Orphaned, Ambiguous"),
        ("list-orphans --all-contexts --token secret", "--token is for one cluster"),
        ("list-orphans --all-contexts -o name", "which cluster"),
        ("prune -y --all-contexts", "one cluster at a time"),
        ("watch --contexts a,b", "one cluster at a time"),
        ("restore saved.json --all-contexts", "one cluster at a time"),
        ("prune -y nrt/worker-7", "--kinds"),
        ("prune -y -f plan.json --kinds all", "cannot be used with"),
        ("prune -y -f one.json -f two.json", "one plan"),
        ("prune -y --older-than=", "90s, 1h30m or 7d"),
        ("prune -y --older-than -5m", "negative"),
        ("prune -y --dry-run=", "client, server, none"),
        ("prune -y --concurrency 0", "from 1 to 256"),
        ("prune -y --selector=", "cannot be empty"),
        ("prune -y --namespace=", "cannot be empty"),
        ("prune -y node/", "cannot be empty"),
        ("watch --grace 30", "with its unit"),
        ("watch -port 70000", "65535"),
    ] {
        assert_eq!(shell.run(args).exits(2).says(remedy).stdout, "", "{args}");
    }
}

#[test]
fn help_speaks_of_kubectl_nrt_gc_and_has_examples() {
    let shell = Shell::bare();
    for command in ["", "discover", "list-orphans", "list-missing", "prune", "restore", "watch", "completion"] {
        let help = shell.kubectl(&format!("nrt-gc {command} --help")).exits(0).stdout;
        assert!(help.contains(&format!("Usage: kubectl nrt-gc {command}")) && help.contains("Examples:"), "{help}");
    }
    assert!(shell.run("watch -help").exits(0).stdout.contains("--gc-interval"));
    for args in ["--version", "-version", "watch --yes -version"] {
        assert_eq!(shell.run(args).exits(0).stdout, concat!("kubectl-nrt-gc ", env!("CARGO_PKG_VERSION"), "\n"));
    }
}

#[test]
fn no_kubeconfig_is_an_error_that_says_where_it_looked() {
    let shell = Shell::bare();
    for args in ["list-orphans", "prune --yes", "watch"] {
        shell.run(args).exits(1).says("no kubeconfig found at").says(".kube/config").says("--kubeconfig");
    }
}
