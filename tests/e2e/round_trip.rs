//! Generated objects go through a backup and `restore`, and must come back with the same values.
//!
//! A failure prints its seed. `NRT_GC_SEED=N cargo test round_trip` runs that one alone.

use fastrand::Rng;
use http::Request;
use http_body_util::BodyExt;
use serde_json::value::RawValue;

use crate::{
    prelude::*,
    support::{RUNTIME, admin::Admin},
};

const SEEDS: u64 = 12;
const OBJECTS: usize = 25;
/// Each means something to YAML, to JSON or to a shell. They are joined at random.
const PIECES: [&str; 66] = [
    "",
    " ",
    "  ",
    "\n",
    "\n\n",
    "\r\n",
    "\t",
    "\0",
    "\u{1b}",
    "\u{a0}",
    "\u{feff}",
    "é",
    "日本",
    "😀",
    "\"",
    "'",
    "\\",
    ":",
    ": ",
    "-",
    "- ",
    "---",
    "...",
    "#",
    " #",
    "?",
    "&a",
    "*a",
    "!",
    "!!str",
    "|",
    ">",
    "%",
    "@",
    "`",
    "{",
    "}",
    "[",
    "]",
    ",",
    "<<",
    "=",
    "~",
    "null",
    "true",
    "y",
    "No",
    "on",
    "0",
    "1",
    "0123",
    "089",
    "0x1F",
    "0o7",
    "1_000",
    "e",
    "e4567",
    "1e3",
    ".",
    ".inf",
    ".NaN",
    "+",
    "1:30",
    "2001-01-01",
    "<&>",
    "a long text with spaces, which makes the writer fold a line ",
];
const NUMBERS: [&str; 10] = [
    "0",
    "-1",
    "9007199254740993",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551616",
    "0.30000000000000004",
    "1e-7",
    "5e-324",
    "1.7976931348623157e308",
];

fn text(rng: &mut Rng) -> String {
    (0..rng.usize(1..4)).map(|_| rng.choice(PIECES).unwrap()).collect()
}

fn value(rng: &mut Rng, depth: usize) -> Value {
    match rng.u8(..if depth == 0 { 7 } else { 12 }) {
        0..4 => text(rng).into(),
        4 => serde_json::from_str(rng.choice(NUMBERS).unwrap()).unwrap(),
        5 => {
            if rng.bool() {
                rng.i64(..).into()
            } else {
                (rng.f64() * 10_f64.powi(rng.i32(-30..30))).into()
            }
        }
        6 => rng.choice([Value::Null, true.into(), false.into()]).unwrap(),
        7..9 => (0..rng.u8(..5)).map(|_| value(rng, depth - 1)).collect(),
        // kubectl writes the key `<<` unquoted, and then reads its own output as a merge.
        _ => (0..rng.u8(..5)).map(|_| (text(rng), value(rng, depth - 1))).filter(|(key, _)| key != "<<").collect(),
    }
}

fn meter(rng: &mut Rng, name: &str) -> Value {
    let depth = rng.choice([0, 0, 0, 130, 400]).unwrap();
    let deep =
        (0..depth).fold(value(rng, 2), |inner, _| if rng.bool() { json!([inner]) } else { json!({ "in": inner }) });
    let mut meter = METER.with(name, json!({ "annotations": { "note": text(rng) } }));
    meter["spec"] = json!({ "deep": deep, "wide": Vec::from_iter((0..10).map(|_| value(rng, 3))) });
    meter["status"] = json!({ "value": value(rng, 3) });
    meter
}

/// What the server holds, as its own text, since a parser would stop at some depth.
fn contents(cluster: &Admin) -> Vec<String> {
    #[derive(serde::Deserialize)]
    struct List {
        items: Vec<Meter>,
    }
    #[derive(serde::Deserialize)]
    struct Meter {
        metadata: Metadata,
        spec: Box<RawValue>,
        status: Option<Box<RawValue>>,
    }
    #[derive(serde::Deserialize)]
    struct Metadata {
        name: String,
        annotations: Value,
    }
    let request = Request::get(METER.path(None)).body(Vec::new().into()).unwrap();
    let body = RUNTIME.block_on(async { cluster.client.send(request).await.unwrap().collect().await.unwrap() });
    let List { items } = serde_json::from_slice(&body.to_bytes()).unwrap();
    let line =
        |Meter { metadata, spec, status }| format!("{} {} {spec} {status:?}", metadata.name, metadata.annotations);
    items.into_iter().map(line).collect()
}

#[test]
fn what_prune_saves_comes_back_from_json_and_from_kubectls_yaml() {
    let cluster = Cluster::with(&["a"], &[]).keep();
    cluster.install([&METER]);
    let (shell, chosen) = (cluster.shell(), std::env::var("NRT_GC_SEED").ok().map(|seed| seed.parse().unwrap()));
    for seed in chosen.map_or(0..SEEDS, |seed| seed..seed + 1) {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        for name in numbered("gone", OBJECTS) {
            let meter = meter(&mut rng, &name);
            cluster.create(&METER, [meter.clone()]);
            cluster.patch(&METER, &format!("{name}/status"), json!({ "status": meter["status"] }));
        }
        let original = contents(&cluster);
        shell.write("saved.yaml", shell.kubectl("get meters -o yaml").exits(0).stdout);
        let prune = format!("prune --yes --rule meters.gauges.example.com=name --allow-all --backup {seed}.json");
        shell.run(&prune).exits(0).says(&format!("{OBJECTS} Deleted"));

        for file in [&format!("{seed}.json"), "saved.yaml"] {
            shell.run(&format!("restore {file}")).exits(0).says(&format!("{OBJECTS} Restored"));
            for (now, before) in contents(&cluster).iter().zip(&original) {
                now.split(',').zip(before.split(',')).for_each(|(now, before)| assert_eq!(now, before, "{file}"));
                assert_eq!(now, before, "{file}");
            }
            cluster.call("DELETE", &METER.path(None), &Value::Null);
        }
    }
}
