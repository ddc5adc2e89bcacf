use crate::prelude::*;

/// The candidates that kubectl gets for the last word of `line`, then the directive.
fn complete(shell: &Shell, line: &str) -> String {
    // kubectl asks plugins from 1.26 on. With an older one, the test asks as a newer one would.
    let minor = shell.kubectl("version --client -o json").json()["clientVersion"]["minor"].clone();
    let asks_plugins = minor.as_str().unwrap().trim_end_matches('+').parse::<u32>().unwrap() >= 26;
    let words: &[&str] = if asks_plugins { &["kubectl", "__complete", "nrt-gc"] } else { &["kubectl_complete-nrt_gc"] };
    let output = Process::spawn(shell.command(words[0]).args(&words[1..]).args(line.split(' '))).finish().exits(0);
    output.stdout.lines().map(|line| line.split('\t').next().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn kubectl_completes_subcommands_flags_and_values() {
    let shell = Shell::bare();
    let config = |name: &str| {
        json!({ "contexts": [{ "name": name }, { "name": "staging" }], "users": [{ "name": "me" }] }).to_string()
    };
    shell.write(".kube/config", config("production"));
    shell.write("other", config("preview"));
    shell.write("broken", "[");

    for (line, expected) in [
        ("", "list-orphans prune watch inspect recover discover list-missing restore completion help :4"),
        ("pr", "prune :4"),
        ("--context staging wa", "watch :4"),
        ("prune --max", "--max-deletes :4"),
        ("watch --gr", "--grace :4"),
        ("list-orphans -o ", "table wide json yaml name :4"),
        ("list-orphans --output=j", "json :4"),
        ("prune --dry-run=s", "server :4"),
        ("prune --dry-run ", ":4"),
        ("prune --kinds k", "known kernelversion kubeletinfo kubeproxyinfo :4"),
        ("list-missing --kinds nodes", "nodeslo nodes.longhorn.io :4"),
        ("prune --kinds nodecl", ":4"),
        ("prune --kinds nrt,le", "nrt,lease :4"),
        ("completion z", "zsh :4"),
        ("prune --context ", "production staging :4"),
        ("--user ", "me :4"),
        ("prune --kubeconfig other --context=p", "preview :4"),
        ("prune --kubeconfig=broken --context ", ":4"),
        ("prune --backup ", ":0"),
        ("prune -f ", ":0"),
        ("restore ", ":0"),
        ("discover --contexts pr", "production :4"),
        ("prune ", ":4"),
    ] {
        assert_eq!(complete(&shell, line), expected, "{line}");
    }
}

#[test]
fn a_symlink_serves_as_the_helper() {
    let shell = Shell::bare();
    let helper = shell.path("bin/kubectl_complete-nrt_gc");
    std::fs::remove_file(&helper).unwrap();
    std::os::unix::fs::symlink("kubectl-nrt_gc", helper).unwrap();
    assert_eq!(complete(&shell, "pr"), "prune :4");
}

#[test]
fn the_bash_script_completes_after_a_subcommand() {
    let shell = Shell::bare();
    let script = r#"eval "$(kubectl-nrt-gc completion bash)"
        COMP_WORDS=(kubectl-nrt-gc prune --dr) COMP_CWORD=2
        _kubectl__nrt__gc kubectl-nrt-gc --dr prune; echo "${COMPREPLY[@]}""#;
    assert_eq!(
        Process::spawn(shell.command(which::which("bash").unwrap()).args(["-c", script])).finish().stdout,
        "--dry-run\n"
    );
}
