//! A Lease keeps an object until it has expired.

use super::*;

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_heartbeating_node_is_collected_when_its_lease_expires() {
    let server = Server::with(&["a", "b"], &["b"]);
    let watch = Watch::start(&server, grace(0)).await;
    server.renew("b", 40);
    server.remove(NODES, "b");
    pass(39).await;
    assert_eq!(watch.rows(), ["b Heartbeating -"]);
    pass(5).await;
    assert_eq!(watch.rows(), ["b Heartbeating -", "b Orphaned Deleted"]);
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_lease_does_not_expire_during_an_outage() {
    let server = Server::with(&["a", "b", "c"], &["b", "c"]);
    let _watch = Watch::start(&server, grace(0)).await;
    for node in ["b", "c"] {
        server.renew(node, 40);
    }
    server.remove(NODES, "b");
    pass(1).await;
    server.script(|_| Fault::HangUp);
    server.cut();
    server.remove(NODES, "c");
    pass(100).await;
    server.heal();
    pass(39).await;
    assert_eq!((said("In sync").len(), server.names(NRTS).len()), (2, 2));
    pass(35).await;
    assert!(server.names(NRTS).is_empty());
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn heartbeats_that_are_out_of_step_share_a_few_lists() {
    let server = Server::with(&["a"], &[]);
    let nodes = numbered(800).collect::<Vec<_>>();
    for node in &nodes {
        server.add(NRTS, node);
        server.renew(node, 40);
    }
    let _watch = Watch::start(&server, grace(30)).await;
    let mut sent = Vec::new();
    for second in 0..240 {
        for node in nodes.iter().skip(second % 10).step_by(10) {
            server.renew(node, 40);
        }
        sent.extend(requests_in(&server, 1).await.into_iter().filter(|_| second >= 120));
    }
    let lists = sent.iter().filter(|seen| seen.is("list", LEASES)).count();
    assert!((1..=8).contains(&lists) && sent.len() <= 48, "{lists} lists, {} requests in two minutes", sent.len());
    assert_eq!(server.names(NRTS).len(), 800);
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_lease_under_the_nodes_name_keeps_an_object_under_the_hosts() {
    let server = Server::with(&["a"], &["b"]);
    server.renew("b.lab.test", 400);
    let watch = Watch::start(&server, grace(5)).await;
    pass(390).await;
    assert_eq!(watch.rows(), ["b Heartbeating -"]);
    pass(20).await;
    assert!(server.names(NRTS).is_empty());
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_similar_lease_counts_though_it_came_after_the_scan_or_is_not_the_longest() {
    let server = Server::with(&["a", "b"], &["b", "c"]);
    server.renew("c", 40);
    server.renew("c.lab.test", 20);
    let _watch = Watch::start(&server, grace(15)).await;
    server.remove(NODES, "b");
    for _ in 0..30 {
        for node in ["b.lab.test", "c.lab.test"].iter() {
            server.renew(node, 20);
        }
        pass(10).await;
    }
    assert_eq!(server.names(NRTS), ["b", "c"]);
    pass(30).await;
    assert!(server.names(NRTS).is_empty());
}

#[tokio::test(flavor = "local", start_paused = true)]
async fn a_lease_under_a_departed_nodes_name_keeps_the_object_under_its_hostname() {
    let server = Server::with(&["a", "gone"], &["a", "gone", "rack"]);
    server.put(NODES, "i-7", with_hostname("rack"));
    let watch = Watch::start(&server, Settings { gc_interval: secs(100), ..grace(5) }).await;
    for node in ["i-7", "gone"].iter() {
        server.remove(NODES, node);
    }
    for _ in 0..60 {
        server.renew("i-7", 40);
        pass(10).await;
    }
    assert_eq!(server.names(NRTS), ["a", "rack"]);
    assert!(watch.rows().contains(&"rack Heartbeating -".into()) && !watch.rows().contains(&"rack Orphaned -".into()));
    pass(45).await;
    assert_eq!(server.names(NRTS), ["a"]);
}
