//! A pipe that nobody reads must not come between the check of a Node and its DELETE.

use std::{
    io,
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::net::UnixStream,
    },
    process::Command,
    thread,
};

use nix::sys::socket::{MsgFlags, send};
use tokio_util::sync::CancellationToken;

use super::HTTP;
use crate::prelude::*;

/// Every check is held until the output is full. Those of `gone` then pass, and those of `back` once it is back.
/// They come back with `suffix` on their names.
fn nodes_return_while_blocked(args: &str, suffix: &str, redirect: fn(&mut Command, OwnedFd) -> &mut Command) {
    let (gone, back) = (numbered("gone", 24), numbered("back", 16));
    let cluster = Cluster::with(&["a", "later"], &["later"]);
    cluster.add(&NRT, gone.iter().chain(&back));
    let (proxy, [is_full, are_back]) = (Proxy::speaking(&cluster, HTTP), [(); 2].map(|()| CancellationToken::new()));
    let gates = [is_full.clone(), are_back.clone()];
    proxy.script(move |seen| match seen.is("get", &NODE) {
        true => Action::Hold(gates[usize::from(seen.uri.contains("/back"))].clone()),
        false => Action::Pass,
    });

    let (mut reader, writer) = UnixStream::pair().unwrap();
    let mut command = proxy.shell.plugin(&format!("{args} --yes --concurrency 40 --request-timeout 5m -v=6"));
    let mut plugin =
        Process::spawn_with(&mut command, |command| _ = redirect(command, writer.try_clone().unwrap().into()));
    plugin.until("every check is under way", || proxy.count("get", &NODE) == 40);
    while send(writer.as_raw_fd(), b"\n", MsgFlags::MSG_DONTWAIT).is_ok() {}

    is_full.cancel();
    plugin.until("the deletes go on unread", || cluster.names(&NRT).len() == 17);
    cluster.add(&NODE, back.iter().map(|node| format!("{node}{suffix}")));
    if !suffix.is_empty() {
        // No check by name finds these, so the deletes must be called off, which closes their connections.
        plugin.until("it hears of them unread", || proxy.under_way("get", &NODE) == 0);
    }
    are_back.cancel();
    thread::spawn(move || io::copy(&mut reader, &mut io::sink()));

    // Either shows that the batch is over.
    cluster.delete(&NODE, ["later"]);
    eventually("it goes on or ends", || plugin.exited().is_some() || !cluster.names(&NRT).contains(&"later".into()));
    assert_eq!(cluster.names(&NRT)[..16], back);
}

#[test]
fn watch_with_stdout_blocked() {
    nodes_return_while_blocked("watch --grace 0s", "", Command::stdout);
}

#[test]
fn watch_with_stderr_blocked() {
    nodes_return_while_blocked("watch --grace 0s", "", Command::stderr);
}

#[test]
fn prune_with_stderr_blocked() {
    nodes_return_while_blocked("prune", "", Command::stderr);
}

#[test]
fn watch_with_stdout_blocked_and_nodes_of_similar_names() {
    nodes_return_while_blocked("watch --grace 0s", ".lab.test", Command::stdout);
}
