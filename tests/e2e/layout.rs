//! The rules of docs/development.md on what the source may depend on.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use syn::{Item, UseTree};

type Module = Vec<String>;

/// The text of each module, without its tests.
fn modules(directory: &Path, parent: &[String]) -> BTreeMap<Module, String> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let module = [parent, &[name.into()]].concat();
        match name {
            "tests" | "testing" | "samples" | "bin" | "main" => {}
            _ if path.is_dir() => found.extend(modules(&path, &module)),
            _ if path.extension().is_none_or(|extension| extension != "rs") => {}
            "mod" | "lib" => _ = found.insert(parent.into(), fs::read_to_string(&path).unwrap()),
            _ => _ = found.insert(module, fs::read_to_string(&path).unwrap()),
        }
    }
    found
}

fn source() -> BTreeMap<Module, String> {
    modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[])
}

fn paths(tree: &UseTree, mut base: Module) -> Vec<Module> {
    match tree {
        UseTree::Path(path) => {
            match path.ident.to_string().as_str() {
                "crate" => base.clear(),
                "super" => _ = base.pop(),
                "self" => {}
                name => base.push(name.into()),
            }
            paths(&path.tree, base)
        }
        UseTree::Group(group) => group.items.iter().flat_map(|tree| paths(tree, base.clone())).collect(),
        UseTree::Name(name) => vec![[base, vec![name.ident.to_string()]].concat()],
        UseTree::Rename(_) | UseTree::Glob(_) => vec![base],
    }
}

#[test]
fn no_file_imports_itself_through_others() {
    let source = source();
    let imports = |module: &Module, text: &str| -> BTreeSet<Module> {
        let items = syn::parse_file(text).unwrap().items;
        let used = items
            .iter()
            .flat_map(|item| if let Item::Use(item) = item { paths(&item.tree, module.clone()) } else { Vec::new() });
        let file = |path: Module| {
            (0..=path.len()).rev().map(|end| path[..end].to_vec()).find(|start| source.contains_key(start))
        };
        used.filter_map(file).filter(|file| file != module).collect()
    };
    let mut left: BTreeMap<&Module, BTreeSet<Module>> =
        source.iter().map(|(module, text)| (module, imports(module, text))).collect();
    assert!(left.values().flatten().count() > source.len());
    loop {
        let is_outside = |(module, imports): &(&&Module, &BTreeSet<Module>)| {
            imports.iter().all(|import| !left.contains_key(import))
                || left.values().flatten().all(|used| used != **module)
        };
        let Some((&outside, _)) = left.iter().find(is_outside) else { break };
        left.remove(outside);
    }
    assert!(left.is_empty(), "these are in a cycle: {:?}", left.keys());
}

#[test]
fn detection_and_the_state_machine_read_no_clock_and_do_no_io() {
    let is_pure = |module: &Module| {
        module.len() > 1
            && ["diagnosis", "orphan", "watch"].contains(&&*module[0])
            && !["driver", "printer"].contains(&&*module[1])
    };
    let pure: Vec<_> = source().into_iter().filter(|(module, _)| is_pure(module)).collect();
    assert!(pure.len() > 10);
    for (module, text) in pure {
        for word in [
            "::now()",
            ".elapsed()",
            "SystemTime",
            "async ",
            "tokio",
            " log::",
            "io::",
            "fs::",
            "env::",
            "print",
            "fastrand::f64",
            "Rng::new",
        ] {
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            assert!(code.into_iter().all(|line| !line.contains(word)), "{module:?} has {word}");
        }
    }
}

#[test]
fn only_the_two_modules_that_argue_their_safety_build_a_delete() {
    let source = source();
    let deleting = Vec::from_iter(source.iter().filter(|(_, text)| text.contains(").delete(exactly")));
    assert_eq!(Vec::from_iter(deleting.iter().map(|(module, _)| module.join("::"))), ["delete::one", "recover::edit"]);
    // A delete needs this type, so no other module can make one in other words.
    let naming = source
        .iter()
        .filter(|(module, text)| module.first().is_none_or(|top| top != "api") && text.contains("Exactly"));
    assert_eq!(naming.count(), deleting.len());
}
