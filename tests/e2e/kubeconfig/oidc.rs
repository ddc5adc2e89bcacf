//! The legacy `oidc` auth-provider, with an issuer whose refresh tokens work only once.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    thread,
};

use super::*;

/// A token that expired in 1970.
const EXPIRED: &str = "e30.eyJleHAiOjF9.c2VjcmV0";

/// Starts an issuer that gives `id_token` for `secret-0`, then for `secret-1`, and so on. Returns its URL.
fn issuer(id_token: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let discovery = json!({ "token_endpoint": format!("{url}/token") });
    thread::spawn(move || {
        let mut spent = 0;
        for stream in listener.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            let lines = stream.by_ref().lines().map(|line| line.unwrap().to_lowercase());
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            let mut form = String::new();
            stream.by_ref().take(length.unwrap_or(0)).read_to_string(&mut form).unwrap();
            let (status, reply) = if head[0].starts_with("get") {
                ("200 OK", discovery.clone())
            } else if form.contains(&format!("refresh_token=secret-{spent}")) {
                spent += 1;
                let next = format!("secret-{spent}");
                ("200 OK", json!({ "access_token": "unused", "id_token": id_token, "refresh_token": next }))
            } else {
                ("400 Bad Request", json!({ "error": "invalid_grant" }))
            };
            let headers = "Content-Type: application/json\r\nConnection: close";
            write!(stream.get_mut(), "HTTP/1.1 {status}\r\n{headers}\r\n\r\n{reply}").unwrap();
        }
    });
    url
}

fn with_tokens<'a>(plane: &'a ControlPlane, issuer: &str, id_token: &str, refresh_token: &str) -> Form<'a> {
    let mut form = Form::new(plane);
    let config =
        json!({ "client-id": "me", "idp-issuer-url": issuer, "id-token": id_token, "refresh-token": refresh_token });
    *form.user() = json!({ "auth-provider": { "name": "oidc", "config": config } });
    form.finish();
    form
}

#[test]
fn a_refresh_token_is_spent_only_when_needed_and_the_next_is_saved() {
    let cluster = Cluster::with(&["a"], &[]);
    let valid = cluster.token_for(&[("*", "*", &["get", "list"])]);
    let issuer = issuer(valid.clone());

    let form = with_tokens(&cluster, &issuer, &valid, "secret-0");
    std::fs::remove_file(form.shell.path("bin/kubectl")).unwrap();
    assert_eq!(form.shell.run("list-orphans").code, Some(0));

    let form = with_tokens(&cluster, &issuer, EXPIRED, "secret-0");
    let defaults = json!([{ "command": "get", "options": [{ "name": "output", "default": "wide" }] }]);
    let kuberc = json!({ "apiVersion": "kubectl.config.k8s.io/v1beta1", "kind": "Preference", "defaults": defaults });
    form.shell.write(".kube/kuberc", kuberc.to_string());
    let output = form.shell.run("list-orphans -v=10");
    assert_eq!(output.code, Some(0), "{}", output.stderr);
    assert!(!output.stderr.contains("secret") && !output.stderr.contains(&valid), "{}", output.stderr);
    assert!(form.shell.read("config").contains("refresh-token: secret-1"));

    let output = with_tokens(&cluster, &issuer, EXPIRED, "secret-0").shell.run("list-orphans");
    assert_eq!(output.code, Some(1));
    assert!(output.stderr.contains("invalid_grant") && output.stderr.contains("log in again"), "{}", output.stderr);
}

#[test]
fn a_token_of_another_issuer_is_not_sent_to_this_server() {
    let cluster = Cluster::with(&["a"], &[]);
    let valid = cluster.token_for(&[("*", "*", &["get", "list"])]);
    let form = with_tokens(&cluster, "https://first.invalid", EXPIRED, "secret-0");
    // The kubeconfig is replaced after the plugin has read it.
    let other = with_tokens(&cluster, "https://second.invalid", &valid, "secret-0").config;
    std::fs::remove_file(form.shell.path("bin/kubectl")).unwrap();
    form.shell.write_script("bin/kubectl", &format!("printf %s '{other}' > \"$KUBECONFIG\""));
    let output = form.shell.run("list-orphans");
    assert_eq!(output.code, Some(1));
    assert!(output.stderr.contains("another oidc issuer or client"), "{}", output.stderr);
}
