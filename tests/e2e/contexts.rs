//! `--all-contexts` and `--contexts`.

use crate::{
    prelude::*,
    support::{control_plane::free_ports, shell::kubeconfig},
};

/// The contexts `east` and `west`, and `down`, which refuses connections.
pub fn fleet() -> ([Cluster; 2], Shell, Value) {
    let clusters = [Cluster::with(&["e1", "e2"], &["e1", "old-e"]), Cluster::with(&["w1"], &["old-w"])];
    let [east, west] = &clusters;
    let mut config = json!({ "current-context": "east", "contexts": [], "clusters": [], "users": [] });
    for (name, cluster, port) in
        [("east", east, east.port), ("west", west, west.port), ("down", west, free_ports::<1>()[0])]
    {
        let mut one = kubeconfig(port, &cluster.authority, &cluster.token);
        one["contexts"][0]["context"] = json!({ "cluster": name, "user": name });
        for section in ["contexts", "clusters", "users"] {
            one[section][0]["name"] = name.into();
            config[section].as_array_mut().unwrap().push(one[section][0].take());
        }
    }
    let shell = Shell::bare();
    shell.write(".kube/config", config.to_string());
    (clusters, shell, config)
}

#[test]
fn one_table_covers_them_all_and_a_failure_is_named() {
    let (_clusters, shell, _) = fleet();
    let output = shell
        .run("list-orphans --all-contexts --exit-code")
        .exits(1)
        .says("[down] cannot read")
        .says("could not be read: down");
    let starts: Vec<Vec<&str>> = output.stdout.lines().map(|line| line.split_whitespace().take(3).collect()).collect();
    assert_eq!(starts, [["CONTEXT", "KIND", "NAME"], ["east", NRT.kind, "old-e"], ["west", NRT.kind, "old-w"]]);
    output.says("[west] 1 of 1 object has no Node; 1 can be deleted with: kubectl nrt-gc prune --context=west");

    let output = shell.run("list-orphans --contexts west,east,typo -o json").exits(1).says("no context \"typo\"");
    let summary = &output.json()["summary"];
    assert_eq!(output.each("context"), ["old-e=east", "old-w=west"]);
    assert_eq!(
        (&summary["examined"], &summary["complete"], &summary["contexts"][1]["context"]),
        (&json!(3), &json!(false), &json!("typo"))
    );
    shell
        .run("list-orphans --contexts east,west --kinds known --exit-code")
        .exits(3)
        .says("prune --kinds known --context=east");

    let missing = shell.run("list-missing --all-contexts --no-headers").exits(1).stdout;
    assert!(missing.starts_with("east   e2") && missing.contains("\nwest   w1"), "{missing}");
    let output = shell.run("discover --contexts east,west -o json").exits(0).says("prune --kinds known --context=east");
    assert_eq!(
        output.json()["items"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|item| item["withoutNode"] == 1)
            .map(|item| &item["context"])
            .collect::<Vec<_>>(),
        ["east", "west"]
    );
}

#[test]
fn logins_that_may_prompt_take_turns() {
    let (_clusters, shell, mut config) = fleet();
    let version = "client.authentication.k8s.io/v1";
    // Listing the directory gives the other a chance to run into the lock.
    shell.write_script(
        "login",
        r#"/bin/mkdir turn || exit 1; /bin/ls -R /usr/share >/dev/null 2>&1; /bin/rmdir turn; printf %s "$1""#,
    );
    for user in config["users"].as_array_mut().unwrap() {
        let reply = json!({ "apiVersion": version, "status": { "token": user["user"]["token"] } }).to_string();
        user["user"] = json!({ "exec": { "apiVersion": version, "command": shell.path("login"), "args": [reply], "interactiveMode": "IfAvailable" } });
    }
    shell.write(".kube/config", config.to_string());
    shell.run("list-orphans --contexts east,west").exits(0);
}

#[test]
fn contexts_that_hang_wait_side_by_side() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let (hung, mut config) = (Proxy::start(&cluster), kubeconfig(cluster.port, &cluster.authority, &cluster.token));
    hung.on("list", &NRT, ALWAYS, || Action::Stall);
    let mut stalled = kubeconfig(hung.port, &cluster.authority, "")["clusters"][0].take();
    stalled["name"] = "hung".into();
    config["clusters"].as_array_mut().unwrap().push(stalled);
    let context = |(place, name)| json!({ "name": name, "context": { "cluster": if place % 8 == 0 { "hung" } else { "loopback" }, "user": "me" } });
    config["contexts"] = numbered("c", 20).into_iter().enumerate().map(context).collect();
    hung.shell.write("kubeconfig", config.to_string());

    let list = hung.shell.spawn("list-orphans --all-contexts --request-timeout 1h");
    list.until("all three wait at once", || hung.under_way("list", &NRT) == 3);
    hung.heal();
    hung.cut();
    assert_eq!(list.finish().exits(0).stdout.lines().count(), 1 + 20);
}
