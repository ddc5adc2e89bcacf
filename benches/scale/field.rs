//! A kind that is read whole, because a field names its node.

use serde_json::json;

use crate::{
    one_shot::measure,
    scene::{Scene, names},
    server,
    support::objects::WIDGET,
};

const RULE: &str = "--rule widgets.example.com=field:spec.nodeName";

pub fn memory() {
    let scene = Scene::load(4_500, false);
    let widget = |node: &String| {
        let bulk: Vec<String> = (0..1_430).map(|_| format!("{:032x}", fastrand::u128(..))).collect();
        // Random names spread the orphans out, so that the sample that `discover` takes has live Nodes in it.
        WIDGET.holding(&bulk[0], "spec", json!({ "nodeName": node, "bulk": bulk }))
    };
    let nodes = [names("live", 4_500), names("gone", 500)].concat();
    scene.cluster.create(&WIDGET, nodes.iter().map(widget));
    let condition = format!("{} objects of {} bytes", nodes.len(), widget(&nodes[0]).to_string().len());

    server::cost(&scene, RULE, 1);
    server::cost(&scene, "--rule widgets.example.com=name", 1);

    let shell = scene.shell_at(scene.cluster.port);
    let watch = shell.spawn(&format!("watch --grace=0s -o name {RULE}"));
    watch.until("it has reported them all", || watch.stdout().lines().count() == 500);
    println!("watch, {condition}: peak {:.1} MiB", watch.memory_kib("VmHWM") as f64 / 1024.0);
    drop(watch);

    for (command, expected) in [
        ("discover -o name | grep -c widgets".into(), "1"),
        (format!("list-orphans -A -o name {RULE} | wc -l"), "500"),
        (format!("prune --yes --backup saved.json -o name {RULE} | wc -l"), "500"),
    ] {
        let (stdout, took, kib) = measure(&shell, &format!("kubectl-nrt-gc {command}"));
        assert_eq!(stdout.trim(), expected, "{command}");
        let name = command.split(' ').next().unwrap();
        println!("{name}, {condition}: {:.1} s, peak {:.1} MiB", took.as_secs_f64(), kib as f64 / 1024.0);
    }
}
