//! `--max-deletes`.

use super::*;

#[tokio::test(flavor = "local", start_paused = true)]
async fn max_deletes_holds_the_rest_for_an_hour() {
    let server = Server::with(&[], &[]);
    for node in numbered(100) {
        server.add(NODES, &node);
        server.add(NRTS, &node);
    }
    let watch = Watch::start(&server, Settings { max_deletes: Some(10), gc_interval: secs(600), ..grace(30) }).await;
    for node in numbered(95) {
        server.remove(NODES, &node);
    }
    for hour in 1..=9 {
        pass(if hour == 1 { 60 } else { 600 }).await;
        assert_eq!((server.names(NRTS).len(), watch.metric("nrt_gc_guard_held")), (100 - 10 * hour, 1));
        pass(3020).await;
        assert_eq!(server.names(NRTS).len(), 100 - 10 * hour);
    }
    assert!(!said("--max-deletes=10 allows no more within one hour; going on in 60 minutes").is_empty());
    pass(600).await;
    assert_eq!((server.names(NRTS).len(), watch.metric("nrt_gc_guard_held")), (5, 0));
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn max_deletes_counts_what_may_have_gone_and_not_what_was_refused() {
    for (fault, left) in [(Fault::Status(403), 1), (Fault::Status(500), 3)] {
        let server = Server::with(&["a"], &["b", "c", "d"]);
        server.on("delete", NRTS, fault);
        let watch = Watch::start(&server, Settings { max_deletes: Some(2), ..grace(0) }).await;
        server.heal();
        pass(60).await;
        assert_eq!((server.names(NRTS).len(), watch.metric("nrt_gc_guard_held")), (left, 1));
        for node in ["b", "c", "d"].iter() {
            server.add(NODES, node);
        }
        pass(1).await;
        assert_eq!(watch.metric("nrt_gc_guard_held"), 0);
    }
}
