use jiff::{SignedDuration, Timestamp};

use super::{Expect::*, *};
use crate::support::{
    control_plane::free_ports,
    pki::{Identity, Profile},
    probe::get,
};

const V1: &str = "client.authentication.k8s.io/v1";

/// Logs in through a script that notes each run, and prints the file `reply`.
fn plugin(form: &mut Form<'_>, status: Value) {
    let script =
        r#"echo "$KUBERNETES_EXEC_INFO" >> runs; echo "Visit $1$EMPTY" >&2; read -r reply < reply; printf %s "$reply""#;
    form.shell.write_script("login", script);
    reply(&form.shell, status);
    *form.user() = json!({ "exec": {
        "apiVersion": V1,
        "command": "./login",
        "args": ["the login page", "--secret"],
        "env": [{ "name": "EMPTY", "value": "" }],
        "interactiveMode": "Never",
        "provideClusterInfo": true,
    } });
}

fn reply(shell: &Shell, status: Value) {
    shell.write("reply", json!({ "apiVersion": V1, "kind": "ExecCredential", "status": status }).to_string());
}

fn other(form: &mut Form<'_>) {
    plugin(form, json!({ "token": form.plane.other_token }));
}

fn in_seconds(seconds: i64) -> String {
    format!("{:.0}", Timestamp::now() + SignedDuration::from_secs(seconds))
}

#[test]
fn plugins() {
    both_agree_on(&[
        ("a token", As("other"), other),
        ("an expired token", As("other"), |form| {
            plugin(form, json!({ "token": form.plane.other_token, "expirationTimestamp": in_seconds(-5) }))
        }),
        ("a token that never expires", As("other"), |form| {
            plugin(form, json!({ "token": form.plane.other_token, "expirationTimestamp": "9999-12-31T23:59:59Z" }));
        }),
        ("its env sets another PATH", As("other"), |form| {
            other(form);
            std::fs::rename(form.shell.path("login"), form.shell.path("bin/login")).unwrap();
            form.user()["exec"]["command"] = "login".into();
            form.user()["exec"]["env"] = json!([{ "name": "PATH", "value": "/nowhere" }]);
        }),
        ("a certificate", As("holder"), |form| {
            let identity = Identity::new("holder", Profile::Leaf, Some(&form.plane.authority));
            plugin(form, json!({ "clientCertificateData": identity.cert_pem(), "clientKeyData": identity.key_pem() }));
        }),
        ("--token beats it", As("admin"), |form| {
            other(form);
            form.flags = format!("--token {}", form.plane.token);
        }),
        ("it fails", Refusal("session expired"), |form| {
            other(form);
            form.shell.write_script("login", "echo secret; echo session expired >&2; exit 1");
        }),
        ("it prints something else", Refusal("printed no"), |form| {
            other(form);
            form.shell.write("reply", &form.plane.token);
        }),
        ("it is missing", Refusal("cloud-login; Install the cloud tools"), |form| {
            other(form);
            (form.user()["exec"]["command"], form.user()["exec"]["installHint"]) =
                ("cloud-login".into(), "Install the\ncloud tools".into());
        }),
        ("it needs a terminal", Refusal("needs a terminal"), |form| {
            other(form);
            form.user()["exec"]["interactiveMode"] = "Always".into();
        }),
        ("an apiVersion that was removed", Refusal("apiVersion"), |form| {
            other(form);
            form.user()["exec"]["apiVersion"] = format!("{V1}alpha1").into();
        }),
    ]);
}

#[test]
fn a_login_runs_once_per_command_and_shows_its_prompts() {
    let cluster = Cluster::with(&["a"], &["b", "c", "d"]);
    let mut form = Form::new(&cluster);
    plugin(&mut form, json!({ "token": cluster.token, "expirationTimestamp": in_seconds(50) }));
    form.cluster()["disable-compression"] = true.into();
    form.finish();
    form.shell.run("prune --yes").exits(0).says("Visit the login page\n").says("3 Deleted");

    let info: Value = serde_json::from_str(&form.shell.read("runs")).expect("exactly one run");
    assert_eq!(
        (&info["spec"]["interactive"], &info["spec"]["cluster"]["server"]),
        (&json!(false), &form.cluster()["server"])
    );
    assert_eq!(info["spec"]["cluster"]["disable-compression"], true);
}

/// The policy is newer than the tests' kubectl, so there is none to compare with.
#[test]
fn the_kuberc_decides_whether_a_plugin_runs() {
    let cluster = Cluster::with(&["a"], &[]);
    let head = "apiVersion: kubectl.config.k8s.io/v1beta1\nkind: Preference\ncredentialPluginPolicy:";
    let allowing = |entry| format!("{head} Allowlist\ncredentialPluginAllowlist: [{{{entry}}}]");
    for (kuberc, refusal) in [
        (format!("{head} AllowAll").into_bytes(), None),
        (allowing("name: login").into(), None),
        (allowing("command: login").into(), None),
        (allowing("name: login, command: login").into(), None),
        (allowing("name: other, command: login").into(), Some("differs from its command")),
        (allowing("name: kubectl").into(), Some("does not have that")),
        (format!("{head} DenyAll").into(), Some("is DenyAll")),
        (utf16(&format!("{head} DenyAll\r\n"), u16::to_le_bytes), Some("is DenyAll")),
        (format!("{head} DenyAll").replace("Preference", "preferences").into(), Some("is DenyAll")),
        (format!("{head} denyall").into(), Some("must be")),
        (format!("{head} [").into(), Some("not valid YAML")),
    ] {
        let mut form = Form::new(&cluster);
        other(&mut form);
        std::fs::rename(form.shell.path("login"), form.shell.path("bin/login")).unwrap();
        form.user()["exec"]["command"] = json!(form.shell.path("bin/login"));
        form.finish();
        form.shell.write(".kube/kuberc", kuberc);

        form.shell.run("list-orphans").exits(refusal.is_some().into()).says(refusal.unwrap_or("Visit"));
        assert_eq!(form.shell.path("runs").exists(), refusal.is_none());
        form.shell.run("list-orphans --kuberc missing").exits(1).says("kuberc missing");
        form.shell.set("KUBERC", "off");
        form.shell.run("list-orphans").exits(0);
    }
}

#[test]
fn settings_from_a_pipe_serve_every_context() {
    let cluster = Cluster::with(&["a"], &["b"]);
    let mut form = Form::new(&cluster);
    other(&mut form);
    form.add("context", "second", json!({ "cluster": "loopback", "user": "me" }));
    form.finish();
    form.shell.write("ca.crt", cluster.authority.cert_pem());
    let run = |flags: &str| {
        let line = format!("kubectl-nrt-gc list-orphans -o json --all-contexts {flags}");
        Process::spawn(form.shell.command(which::which("bash").unwrap()).args(["-c", &line])).finish()
    };

    run("--kuberc <(echo 'credentialPluginPolicy: DenyAll')").exits(1).says("2 of 2 contexts could not be read");
    assert!(!form.shell.path("runs").exists());
    for flags in ["--kubeconfig <(/bin/cat config)", "--certificate-authority <(/bin/cat ca.crt)"] {
        form.config["users"][0]["user"] = json!({ "token": cluster.token });
        form.shell.write("config", form.config.to_string());
        assert_eq!(run(flags).exits(0).each("context"), ["b=second", "b=throwaway"], "{flags}");
    }
}

#[test]
fn watch_logs_in_again_at_expiry_and_after_a_401() {
    let cluster = Cluster::with(&["a", "b", "c"], &["b", "c"]);
    let (mut form, proxy) = (Form::new(&cluster), Proxy::start(&cluster));
    form.cluster()["server"] = format!("https://127.0.0.1:{}", proxy.port).into();
    let expiry = in_seconds(2);
    plugin(&mut form, json!({ "token": cluster.token, "expirationTimestamp": expiry }));
    form.finish();
    let watch = form.shell.spawn("watch --yes --grace 0s");
    watch.until_said("In sync");
    let last_token =
        || proxy.seen().iter().rfind(|seen| seen.is("delete", &NRT)).unwrap().headers["authorization"].clone();

    reply(&form.shell, json!({ "token": cluster.other_token }));
    eventually("the token expires", || in_seconds(0) > expiry);
    cluster.delete(&NODE, ["b"]);
    watch.until("b goes", || cluster.names(&NRT) == ["c"]);
    assert_eq!(last_token(), format!("Bearer {}", cluster.other_token));

    reply(&form.shell, json!({ "token": cluster.token }));
    proxy.on("delete", &NRT, 1, || Action::status(401, "Unauthorized"));
    cluster.delete(&NODE, ["c"]);
    watch.until("c goes", || cluster.names(&NRT).is_empty());
    assert_eq!(last_token(), format!("Bearer {}", cluster.token));
    assert_eq!(form.shell.read("runs").lines().count(), 3);
}

#[test]
fn a_plugin_that_hangs_on_renewal_is_ended_and_tried_again() {
    let cluster = Cluster::with(&["a", "b"], &["b"]);
    let (mut form, proxy, [port]) = (Form::new(&cluster), Proxy::start(&cluster), free_ports());
    form.cluster()["server"] = format!("https://127.0.0.1:{}", proxy.port).into();
    plugin(&mut form, json!({ "token": cluster.token }));
    form.finish();
    let watch = form.shell.spawn(&format!("watch --yes --grace 0s --request-timeout 2s --port {port}"));
    watch.until_said("In sync");

    let working = form.shell.read("login");
    form.shell.write_script("login", "exec /bin/sleep 600");
    proxy.on("list", &NRT, 1, || Action::status(401, "Unauthorized"));
    cluster.delete(&NODE, ["b"]);
    watch.until_said("login did not finish in 2s");
    assert!(get(port, "/readyz").starts_with("HTTP/1.1 503"));

    form.shell.write_script("login", &working);
    watch.until("b goes", || cluster.names(&NRT).is_empty());
}
