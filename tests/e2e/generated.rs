//! Files that are made from the CLI and the catalogue. `UPDATE_GENERATED=1 cargo test generated` rewrites them.

use std::{collections::BTreeMap, env, fs, path::Path};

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
    for command in
        ["", " inspect", " discover", " list-orphans", " list-missing", " prune", " restore", " watch", " completion"]
    {
        let help = shell.run(&format!("{command} --help")).exits(0).stdout;
        let sections = help.split("\n\n").filter(|section| command.is_empty() || !section.starts_with("Connection:"));
        page += &format!(
            "\n## kubectl nrt-gc{command}\n\n```text\n{}\n```\n",
            sections.collect::<Vec<_>>().join("\n\n").trim_end()
        );
    }
    assert_current("docs/reference.md", &page);
}

pub fn catalogue() -> Vec<Value> {
    serde_saphyr::from_str(include_str!("../../src/orphan/catalog.yaml")).unwrap()
}

#[test]
fn the_table_of_kinds_is_current() {
    const MARK: &str = "<!-- The rest is generated from src/orphan/catalog.yaml. To update: UPDATE_GENERATED=1 cargo test generated -->\n";
    let mut page = include_str!("../../docs/kinds.md").split_inclusive(MARK).next().unwrap().to_owned();
    for (policy, heading) in
        [("collect", "Notes"), ("report", "Why a delete needs review"), ("guarded", "Why a rule is not safe")]
    {
        page += &format!(
            "\n### {policy}\n\n| Resource | Its node is at | {heading} | Rests on |\n| --- | --- | --- | --- |\n"
        );
        for entry in catalogue().iter().filter(|entry| entry["policy"] == policy) {
            let text = |field: &str| entry[field].as_str().unwrap_or_default();
            let notes = [
                entry["risk"].as_str().map(|risk| format!("{}{}.", risk[..1].to_uppercase(), &risk[1..])),
                entry["longNameIsAnnotation"].as_bool().map(|_| "A long name is in the annotation of that key.".into()),
                entry["volumeHandle"].as_array().map(|path| {
                    format!(
                        "`{}` is its volume's handle.",
                        Vec::from_iter(path.iter().filter_map(Value::as_str)).join(".")
                    )
                }),
                entry["onlyNamespace"].as_str().map(|namespace| format!("Only in `{namespace}`.")),
                describe(&entry["notPerNode"]).map(|test| format!("Left out if {test}.")),
                describe(&entry["protected"]).map(|test| format!("`Protected` if {test}.")),
            ];
            let (notes, (repository, file)) =
                (notes.into_iter().flatten().collect::<Vec<_>>().join(" "), text("upstream").split_once(' ').unwrap());
            page += &format!("| `{}` | `{}` | {notes} | {repository} `{file}` |\n", text("resource"), text("node"));
        }
    }
    assert_current("docs/kinds.md", &page);
}

#[test]
fn the_charts_catalogue_is_current() {
    let mut file =
        String::from("# Generated from src/orphan/catalog.yaml. To update: UPDATE_GENERATED=1 cargo test generated\n");
    let entries = catalogue();
    for entry in &entries {
        let resource = entry["resource"].as_str().unwrap();
        let (group, is_guarded) = (resource.split_once('.').unwrap().1, entry["policy"] == "guarded");
        let is_shared = |name: &String| {
            (entry["namesake"].is_string()
                && !entry["shortNames"].as_array().is_some_and(|own| own.contains(&json!(name))))
                || entries.iter().filter(|other| short_names(other).contains(name)).count() > 1
        };
        let names = short_names(entry);
        let selected_by: Vec<String> = (names.iter().filter(|name| !is_shared(name)).cloned())
            .chain(names.iter().map(|name| format!("{name}.{group}")))
            .chain((entry["inAll"] == true).then(|| "all".into()))
            .chain((!is_guarded).then(|| "known".into()))
            .collect();
        file += &format!("\n{resource}:\n  selectedBy: [{}]\n", selected_by.join(", "));
        for field in ["policy", "node", "onlyNamespace"].into_iter().filter(|field| entry[field].is_string()) {
            file += &format!("  {field}: {}\n", entry[field]);
        }
        if is_guarded {
            file += &format!("  refusal: {}\n", entry["risk"]);
        }
    }
    assert_current("deploy/chart/files/kinds.yaml", &file);
}

#[test]
fn the_charts_privileged_groups_are_current() {
    let groups: Vec<String> = serde_saphyr::from_str(include_str!("../../src/backup/privileged-groups.yaml")).unwrap();
    let file = format!(
        "# Generated from src/backup/privileged-groups.yaml. To update: UPDATE_GENERATED=1 cargo test generated\n- {}\n",
        groups.join("\n- ")
    );
    assert_current("deploy/chart/files/privileged-groups.yaml", &file);
}

/// The guarded kinds are left out. `--kinds` cannot select them, and some hold the credentials of machines.
#[test]
fn the_viewers_role_is_current() {
    let mut groups = BTreeMap::from([(String::new(), vec!["nodes".to_owned()])]);
    for entry in catalogue().iter().filter(|entry| entry["policy"] != "guarded") {
        let (plural, group) = entry["resource"].as_str().unwrap().split_once('.').unwrap();
        groups.entry(group.into()).or_default().push(plural.into());
    }
    let rule = |(group, plurals): (String, Vec<String>)| {
        // Only a get shows that a gateway hides a Node.
        let verbs = if group.is_empty() { "get, list" } else { "list" };
        format!("  - apiGroups: [{group:?}]\n    resources: [{}]\n    verbs: [{verbs}]\n", plurals.join(", "))
    };
    let file = format!(
        "# Generated from src/orphan/catalog.yaml. To update: UPDATE_GENERATED=1 cargo test generated
# All that `list-orphans --kinds known` needs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nrt-gc-viewer
rules:
{}",
        String::from_iter(groups.into_iter().map(rule)),
    );
    assert_current("deploy/viewer/rbac.yaml", &file);
}

/// The plural, the singular, any alias and the CRD's short names.
fn short_names(entry: &Value) -> Vec<String> {
    let names = ["resource", "kind", "alias"].into_iter().filter_map(|field| entry[field].as_str()?.split('.').next());
    let names = names.chain(entry["shortNames"].as_array().into_iter().flatten().filter_map(Value::as_str));
    let mut names: Vec<String> = names.map(str::to_lowercase).collect();
    names.dedup();
    names
}

fn describe(test: &Value) -> Option<String> {
    let place = match test["at"].as_array()?.iter().filter_map(Value::as_str).collect::<Vec<_>>()[..] {
        ["metadata", map, key] => format!("the {} `{key}`", map.trim_end_matches('s')),
        ref path => format!("`{}`", path.join(".")),
    };
    Some(match (test["is"].as_str(), test["is"]["equalTo"].as_str(), test["is"]["otherThan"].as_str()) {
        (Some("missing"), ..) => format!("{place} is not set"),
        (Some("stillToCome"), ..) => format!("the time in {place} is still to come"),
        (Some("otherThanItsName"), ..) => format!("{place} is not its name"),
        (_, Some(text), _) => format!("{place} is `{text}`"),
        (.., text) => format!("{place} is not `{}`", text.unwrap()),
    })
}
