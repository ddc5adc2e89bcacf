//! Runs the real `prune` and `watch`, from their arguments to the bytes on the wire, through seeded histories.
//!
//! A failure prints its story and its seed. `NRT_GC_SEED=N cargo test --lib simulation` runs that one alone.

mod history;
mod judge;
mod recover;
mod weather;

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    time::Duration,
};

use fastrand::Rng;
use tokio::{
    runtime::Builder,
    time::{Instant, sleep},
};

use self::{
    history::{History, STORM},
    judge::{Judge, Rules},
    weather::pick,
};
use super::{Server, logs, secs};
use crate::{
    api::Cluster,
    cli::{self, Cli, Command},
    commands::{self, Exit},
    metrics::Metrics,
    stop::Stop,
    transport::{Patience, Transport},
};

const SEEDS: u64 = 6_000;
/// This allows for a backoff, a Lease, a periodic full scan and a grace, one after another.
const CALM: Duration = secs(500);
const HOUR: Duration = secs(3600);

fn parse(line: &str) -> Cli {
    log::info!("$ kubectl nrt-gc {line}");
    cli::parse(format!("plugin {line}").split_whitespace().map(Into::into).collect()).unwrap()
}

/// The flags that both commands share.
fn common_flags(rng: &mut Rng) -> String {
    let concurrency = pick(rng, &["", "", "--concurrency=1", "--concurrency=256"]);
    // With four kinds, a full scan reads the Nodes first as well, and only counts the objects of those.
    let kinds = pick(rng, &["nrt", "nrt", "nrt,nodefeature", "nrt,nodefeature,csinode,nodeslo"]);
    let rule = pick(rng, &["", "", "--rule=meters.gauges.example.com=label:host"]);
    format!("--yes -o name --kinds={kinds} {rule} {concurrency}")
}

async fn prune(server: &Server, history: &History, rng: &mut Rng) -> usize {
    let flags = common_flags(rng);
    let max_deletes = pick(rng, &[None, None, None, Some(3)]);
    let chunk_size = pick(rng, &[None, Some(3)]);
    let run = async |cli: &Cli| {
        let Command::Prune(args) = &cli.command else { unreachable!() };
        let cluster = Cluster::new(Transport::new(server.session(), Patience::Retry), chunk_size);
        Box::pin(commands::prune::run_on(&cluster, args, None, &Stop::default(), &mut io::sink())).await
    };
    let cli = parse(&format!("prune {flags} {}", limit_flag(max_deletes)));
    let mut deletes = 0;
    let rules = Rules { grace: None, max_deletes, with_features: flags.contains("nodefeature") };
    while history.started.elapsed() < STORM {
        sleep(secs(rng.u64(1..40))).await;
        let since = Instant::now();
        let exit = run(&cli).await;
        let judge = Judge::new(server, rules, since);
        deletes += judge.check_deletes();
        assert!(
            !matches!(exit, Ok(Exit::Done)) || judge.lasting_orphans(since - history::LONGEST_LEASE).is_empty(),
            "exit 0 left an orphan"
        );
    }

    sleep(CALM).await;
    let judge = Judge::new(server, Rules { max_deletes: None, ..rules }, Instant::now());
    assert!(matches!(run(&parse(&format!("prune {flags}"))).await, Ok(Exit::Done)), "it fails on a calm cluster");
    assert_eq!(judge.lasting_orphans(Instant::now()), [""; 0], "these orphans stay");
    deletes + judge.check_deletes()
}

async fn watch(server: &Server, history: &History, rng: &mut Rng) -> usize {
    let flags = common_flags(rng);
    let grace = pick(rng, &[0, 5, 45]);
    let (max_deletes, gc_interval) = match rng.u8(..20) {
        0 => (Some(6), 1800),
        _ => (None, pick(rng, &[0, 90, 300])),
    };
    let paging = pick(rng, &["", "", "--chunk-size=3"]);
    let limit = limit_flag(max_deletes);
    let cli = parse(&format!("watch {flags} {paging} {limit} --grace={grace}s --gc-interval={gc_interval}s"));
    let Command::Watch(args) = &cli.command else { unreachable!() };
    let rules = Rules { grace: Some(secs(grace)), max_deletes, with_features: flags.contains("nodefeature") };
    let judge = Judge::new(server, rules, history.started);

    // Without periodic scans, only what is named for a Node and was there when that left is sure to be found.
    let is_due = |object: &String| gc_interval > 0 || history.is_plain(object);
    let left = || Vec::from_iter(judge.lasting_orphans(Instant::now()).into_iter().filter(is_due));
    let calming = async {
        sleep(STORM + history::AFTERMATH).await;
        let deadline = Instant::now() + if max_deletes.is_some() { 8 * HOUR } else { CALM };
        while !left().is_empty() && Instant::now() < deadline {
            sleep(secs(20)).await;
        }
    };
    tokio::select! {
        biased;
        ended = commands::watch::run_on(server.session(), args, Metrics::new().unwrap(), io::sink()) => panic!("it ended: {ended:?}"),
        () = calming => {}
    }
    assert_eq!(left(), [""; 0], "these orphans stay");
    judge.check_deletes()
}

fn limit_flag(max_deletes: Option<usize>) -> String {
    max_deletes.map(|most| format!("--max-deletes={most}")).unwrap_or_default()
}

/// Returns how many DELETEs were judged.
fn simulate(seed: u64) -> usize {
    let runtime = Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    let mut rng = Rng::with_seed(seed);
    let _inside = runtime.enter();
    fastrand::seed(seed);
    let server = Server::with(&[], &[]);
    let history = History::new(&server, &mut rng);
    let run = AssertUnwindSafe(|| {
        runtime.block_on(async {
            let _playing = history.play(&server, rng.fork());
            if seed.is_multiple_of(2) {
                Box::pin(prune(&server, &history, &mut rng)).await
            } else {
                Box::pin(watch(&server, &history, &mut rng)).await
            }
        })
    });
    catch_unwind(run).unwrap_or_else(|_| {
        judge::print_story(&server, history.started, logs::lines());
        panic!("the seed {seed} fails");
    })
}

fn simulate_share(share: u64) {
    if let Ok(seed) = std::env::var("NRT_GC_SEED") {
        simulate(seed.parse().unwrap());
        return;
    }
    let deletes: usize = (share * SEEDS / 2..(share + 1) * SEEDS / 2).map(simulate).sum();
    assert!(deletes as u64 > SEEDS, "the histories are too dull: {deletes} deletes");
}

#[test]
fn first_half_of_the_histories() {
    simulate_share(0);
}

#[test]
fn second_half_of_the_histories() {
    simulate_share(1);
}
