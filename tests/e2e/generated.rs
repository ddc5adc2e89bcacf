//! Files that are made from the CLI. `UPDATE_GENERATED=1 cargo test generated` rewrites them.

use std::{env, fs, path::Path};

use crate::prelude::*;

#[track_caller]
fn assert_current(file: &str, expected: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(&path, expected).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == expected,
        "{file} has drifted; run: UPDATE_GENERATED=1 cargo test generated"
    );
}

#[test]
fn completion_scripts_are_current() {
    let shell = Shell::bare();
    for (name, file) in [
        ("bash", "kubectl-nrt-gc.bash"),
        ("zsh", "_kubectl-nrt-gc"),
        ("fish", "kubectl-nrt-gc.fish"),
        ("powershell", "kubectl-nrt-gc.ps1"),
    ] {
        assert_current(&format!("completions/{file}"), &shell.run(&format!("completion {name}")).exits(0).stdout);
    }
}

#[test]
fn the_command_reference_is_current() {
    let shell = Shell::bare();
    let mut page = String::from(
        "# Command reference\n\n<!-- Generated from --help. To update: UPDATE_GENERATED=1 cargo test generated -->\n\n\
         Every subcommand also takes the connection flags. Any flag can stand before or after the subcommand.\n",
    );
    for command in ["", " list-orphans", " prune", " watch", " completion"] {
        let help = shell.run(&format!("{command} --help")).exits(0).stdout;
        let sections = help.split("\n\n").filter(|section| command.is_empty() || !section.starts_with("Connection:"));
        page += &format!(
            "\n## kubectl nrt-gc{command}\n\n```text\n{}\n```\n",
            sections.collect::<Vec<_>>().join("\n\n").trim_end()
        );
    }
    assert_current("docs/reference.md", &page);
}
