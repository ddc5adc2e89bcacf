//! `restore` is cut off at each of its requests in turn and run again, in virtual time.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::{sync::Notify, time::Instant};

use super::{Restorer, file};
use crate::{
    delete::DryRun,
    files::Document,
    testing::{Fault, METERS, NRTS, Server, key, secs},
    transport::Patience,
};

fn backup() -> Vec<Value> {
    let meter =
        |name: &str| json!({ "apiVersion": "gauges.example.com/v1", "kind": "Meter", "metadata": { "name": name } });
    let mut objects = ["full", "no-spec", "no-status", "nrt", "taken"].map(meter);
    for object in &mut objects {
        let name = object["metadata"]["name"].clone();
        for field in ["spec", "status"].into_iter().filter(|field| name != format!("no-{field}")) {
            object[field] = json!({ field: name });
        }
    }
    objects[3]["apiVersion"] = "topology.node.k8s.io/v1".into();
    objects[3]["kind"] = "NodeResourceTopology".into();
    objects.into()
}

async fn restore(server: &Server) {
    let document = Document::parse(json!({ "kind": "List", "items": backup() }).to_string()).unwrap();
    let cluster = server.cluster(Patience::Retry);
    let objects = file::objects(&document).unwrap();
    let restorer = Restorer::new(&cluster, &objects, DryRun::None, false).await;
    for saved in &objects {
        restorer.restore(saved).await.unwrap();
    }
}

/// The request with this number meets `fault`, and the run ends before any answer. Returns whether it got that far.
async fn restore_until(server: &Server, request: usize, fault: Fault) -> bool {
    let reached = Arc::new(Notify::new());
    let mut requests = 0..;
    let signal = reached.clone();
    server.script(move |_| {
        if requests.next() != Some(request) {
            return Fault::None;
        }
        signal.notify_one();
        fault.clone()
    });
    tokio::select! { () = restore(server) => false, () = reached.notified() => true }
}

/// As the real server would, this records the controller as the writer of the status.
fn write_as_controller(server: &Server, name: &str, status: &Value) -> bool {
    let Some(mut meter) = server.store().get(&key(METERS, name)).map(|meter| json!(**meter)) else { return false };
    let writers = meter["metadata"]["managedFields"].as_array_mut().unwrap();
    writers.retain(|writer| writer["subresource"] != "status");
    writers.push(json!({ "manager": "controller", "subresource": "status" }));
    meter["status"] = status.clone();
    server.change(|store| _ = store.put(key(METERS, name), meter, Instant::now()));
    true
}

#[tokio::test(start_paused = true)]
async fn a_second_run_ends_where_a_whole_run_would_have_and_leaves_a_controllers_status() {
    // The server never acts on the request, or has acted on it, or acts only while the next run is under way.
    for fault in [Fault::Stall, Fault::Late(secs(1)), Fault::Slow(secs(1))] {
        let mut cuts = 0;
        loop {
            let server = Server::with(&[], &[]);
            let fresh = json!({ "fresh": true });
            if !restore_until(&server, cuts, fault.clone()).await {
                break;
            }
            let is_taken = write_as_controller(&server, "taken", &fresh);
            server.script(|seen| if seen.verb == "update" { Fault::Slow(secs(2)) } else { Fault::None });
            restore(&server).await;

            for saved in backup() {
                let name = saved["metadata"]["name"].as_str().unwrap();
                let now = server.store().get(&key(if name == "nrt" { NRTS } else { METERS }, name)).cloned().unwrap();
                let status = if name == "taken" && is_taken { &fresh } else { &saved["status"] };
                assert_eq!([&now["spec"], &now["status"]], [&saved["spec"], status], "request {cuts}, {fault:?}");
            }
            cuts += 1;
        }
        assert_eq!(cuts, 2 + 5 + 3, "it reads two groups, creates five objects and writes three statuses");
    }
}
