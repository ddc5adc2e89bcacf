use super::{Expect::*, *};

/// Puts another file in front in `KUBECONFIG`.
fn precede(form: &mut Form<'_>, first: Value) {
    form.shell.write("first", first.to_string());
    form.shell.set("KUBECONFIG", "first:config");
}

fn add_other(form: &mut Form<'_>) {
    form.add("user", "other", json!({ "token": form.plane.other_token }));
    form.add("context", "other", json!({ "cluster": "loopback", "user": "other" }));
}

#[test]
fn finding_and_merging() {
    both_agree_on(&[
        ("as kubectl writes it", As("admin"), |_| {}),
        ("in the home directory", As("admin"), |form| {
            form.shell.write(".kube/config", form.yaml());
            form.shell.set("KUBECONFIG", "");
        }),
        ("--kubeconfig beats the variable", As("admin"), |form| {
            form.shell.write("flagged", form.yaml());
            form.save("[");
            form.flags = "--kubeconfig flagged".into();
        }),
        ("--kubeconfig names no file", Refusal("cannot load the kubeconfig typo"), |form| {
            form.flags = "--kubeconfig typo".into()
        }),
        ("missing and empty entries in the list", As("admin"), |form| form.shell.set("KUBECONFIG", "missing::config:")),
        ("an empty current-context first", As("admin"), |form| precede(form, json!({ "current-context": "" }))),
        ("the first file wins", As("other"), |form| {
            precede(form, json!({ "users": [{ "name": "me", "user": { "token": form.plane.other_token } }] }));
        }),
        ("empty flags", As("admin"), |form| {
            form.flags = "--context= --user= --cluster= --kubeconfig= --token= --server= --as=".into()
        }),
        ("kubectl's other flags", As("admin"), |form| form.flags = " --cache-dir cache --request-timeout 30".into()),
        ("--context", As("other"), |form| {
            add_other(form);
            form.flags = "--context other".into();
        }),
        ("--user and --cluster with no context", As("other"), |form| {
            add_other(form);
            form.config["current-context"] = "".into();
            form.flags = "--user other --cluster loopback".into();
        }),
        ("flags alone", As("other"), |form| {
            form.save("");
            form.shell.write("ca.crt", form.plane.authority.cert_pem());
            form.flags = format!(
                "-s https://127.0.0.1:{} --certificate-authority ca.crt --token {}",
                form.plane.port, form.plane.other_token
            );
        }),
        ("--context names none", Refusal("no context \"typo\""), |form| form.flags = "--context typo".into()),
        ("--cluster names none", Refusal("no cluster \"typo\""), |form| form.flags = "--cluster typo".into()),
        ("--user names none", Refusal("no user \"typo\""), |form| form.flags = "--user typo".into()),
        ("the context's user is missing", Refusal("no user \"me\""), |form| form.config["users"] = json!([])),
        ("the context's user is missing, with --token", As("other"), |form| {
            form.config["users"] = json!([]);
            form.flags = format!("--token {}", form.plane.other_token);
        }),
    ]);
}

#[test]
fn encodings_and_syntax() {
    both_agree_on(&[
        ("JSON with tabs", As("admin"), |form| form.save(format!("{:#}", form.config).replace("  ", "\t"))),
        ("as Notepad saves it", As("admin"), |form| {
            form.save(format!("\u{feff}{}", form.yaml().replace('\n', "\r\n")))
        }),
        ("as PowerShell saves it", As("admin"), |form| form.save(utf16(&form.yaml(), u16::to_le_bytes))),
        ("big-endian UTF-16", As("admin"), |form| form.save(utf16(&form.yaml(), u16::to_be_bytes))),
        ("truncated UTF-16", Refusal("cut short"), |form| {
            form.save(utf16(&form.yaml(), u16::to_le_bytes).split_last().unwrap().1)
        }),
        ("a syntax error beside a token", Refusal("invalid YAML at line"), |form| {
            form.save(form.yaml().replace("token: ", "token: a: "))
        }),
        ("a token read as an alias", Refusal("invalid YAML at line"), |form| {
            form.save(form.yaml().replace("token: ", "token: *"))
        }),
        ("a token in the wrong place", Refusal("invalid \"exec\""), |form| {
            *form.user() = json!({ "exec": form.plane.token })
        }),
        ("a duplicate key", As("other"), |form| {
            add_other(form);
            form.save(form.yaml() + "current-context: other\n");
        }),
        ("a broken second document", As("admin"), |form| form.save(form.yaml() + "---\ncurrent-context: [other\n")),
        ("unused entries that are incomplete or null", As("admin"), |form| {
            form.add("context", "half", json!({ "user": "me" }));
            form.add("cluster", "nothing", Value::Null);
            form.add("user", "half", json!({ "exec": { "args": null }, "auth-provider": {} }));
            (form.config["preferences"], form.config["unknown"]) = (Value::Null, json!(1));
        }),
        ("entries with empty names", As("admin"), |form| {
            form.config["contexts"] = json!([{ "name": "", "context": { "cluster": "loopback" } }]);
            (form.config["current-context"], form.config["users"][0]["name"]) = ("".into(), "".into());
        }),
        ("a null extension", As("admin"), |form| {
            form.cluster()["extensions"] = json!([{ "name": "x", "extension": null }])
        }),
        ("empty strings", As("admin"), |form| {
            for field in ["tls-server-name", "proxy-url", "certificate-authority"] {
                form.cluster()[field] = "".into();
            }
            for field in ["username", "password", "tokenFile", "client-certificate", "client-key-data", "as"] {
                form.user()[field] = "".into();
            }
        }),
        ("wrapped base64", As("admin"), |form| {
            let data = base64(&form.plane.authority.cert_pem());
            form.cluster()["certificate-authority-data"] = format!("{}\n{}\r\n", &data[..64], &data[64..]).into();
        }),
        ("paths relative to the file", As("other"), |form| {
            form.shell.write("sub/ca.crt", form.plane.authority.cert_pem());
            form.shell.write("sub/token", &form.plane.other_token);
            (form.cluster()["certificate-authority-data"], form.cluster()["certificate-authority"]) =
                (Value::Null, "ca.crt".into());
            *form.user() = json!({ "tokenFile": "token" });
            form.shell.write("sub/config", form.yaml());
            form.flags = "--kubeconfig sub/config".into();
        }),
    ]);
}
