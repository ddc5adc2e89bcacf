use super::{Expect::*, *};
use crate::support::pki::{Identity, Profile};

fn certificate(form: &mut Form<'_>, profile: Profile) {
    let identity = Identity::new("holder", profile, Some(&form.plane.authority));
    *form.user() = json!({ "client-certificate-data": base64(&identity.cert_pem()), "client-key-data": base64(&identity.key_pem()) });
}

fn token_file(form: &mut Form<'_>) {
    form.shell.write("token", format!("{}\r\n", form.plane.other_token));
    form.user()["tokenFile"] = "token".into();
}

#[test]
fn tokens() {
    both_agree_on(&[
        ("a tokenFile that ends in a newline", As("other"), |form| {
            form.user()["token"] = "".into();
            token_file(form);
        }),
        ("both token and tokenFile", As("other"), token_file),
        ("a token and a missing tokenFile", As("admin"), |form| form.user()["tokenFile"] = "missing".into()),
        ("only a missing tokenFile", Refusal("cannot read the token file"), |form| {
            *form.user() = json!({ "tokenFile": "missing" })
        }),
        ("--token", As("other"), |form| form.flags = format!("--token={}", form.plane.other_token)),
        ("a tokenFile beats even --token", As("other"), |form| {
            token_file(form);
            form.flags = format!("--token={}", form.plane.token);
        }),
        ("a token that ends in a newline", Refusal("line break"), |form| {
            form.user()["token"] = format!("{}\n", form.plane.token).into()
        }),
        ("a token pasted as tokenFile", Refusal("cannot read the token file"), |form| {
            *form.user() = json!({ "tokenFile": form.plane.token })
        }),
        ("--token beats an oidc provider", As("other"), |form| {
            let config = json!({ "client-id": "me", "id-token": "a.b.c", "idp-issuer-url": format!("https://127.0.0.1:{}", form.plane.port) });
            *form.user() = json!({ "auth-provider": { "name": "oidc", "config": config } });
            form.flags = format!("--token={}", form.plane.other_token);
        }),
        ("a wrong token", Refusal("log in again"), |form| form.user()["token"] = "secret-but-wrong".into()),
        ("a token and a password", Refusal("remove one"), |form| {
            (form.user()["username"], form.user()["password"]) = ("me".into(), "secret".into());
        }),
    ]);
}

#[test]
fn certificates() {
    both_agree_on(&[
        ("a client certificate", As("holder"), |form| certificate(form, Profile::Leaf)),
        ("an X.509 v1 certificate", As("holder"), |form| certificate(form, Profile::Version1)),
        ("a P-521 key", As("holder"), |form| certificate(form, Profile::P521)),
        ("a certificate beats --token", As("holder"), |form| {
            certificate(form, Profile::Leaf);
            form.flags = format!("--token={}", form.plane.other_token);
        }),
        ("certificate flags", As("flagged"), |form| {
            let identity = Identity::new("flagged", Profile::Leaf, Some(&form.plane.authority));
            form.shell.write("me.crt", identity.cert_pem());
            form.shell.write("me.key", identity.key_pem());
            form.flags = "--client-certificate me.crt --client-key me.key".into();
        }),
        ("another certificate's key", Refusal("not a matching"), |form| {
            certificate(form, Profile::Leaf);
            form.user()["client-key-data"] = base64(&form.plane.serving.key_pem()).into();
        }),
        ("a key pasted as its path", Refusal("client key"), |form| {
            certificate(form, Profile::Leaf);
            form.user()["client-key"] = form.user()["client-key-data"].take();
        }),
        ("a key that is not base64", Refusal("client key"), |form| {
            certificate(form, Profile::Leaf);
            form.user()["client-key-data"] = form.plane.serving.key_pem().into();
        }),
    ]);
}

#[test]
fn impersonation() {
    both_agree_on(&[
        ("by flags", As("jo 7 system:masters team"), |form| {
            form.flags = "--as jo --as-uid 7 --as-group system:masters --as-group team".into();
        }),
        ("of a name that is not ASCII", As("józef system:masters"), |form| {
            form.flags = "--as józef --as-group system:masters".into()
        }),
        ("in the file", As("jo system:masters"), |form| {
            (form.user()["as"], form.user()["as-groups"]) = ("jo".into(), json!(["system:masters"]));
        }),
        ("of someone without rights", Refusal("User \"jo\""), |form| form.flags = "--as jo".into()),
        ("of a group alone", Refusal("pass --as"), |form| form.flags = "--as-group team".into()),
    ]);
}

#[test]
fn flags_on_both_sides_of_the_subcommand_add_up() {
    let cluster = Cluster::with(&["a"], &[]);
    let before = cluster.node_listers().len();
    cluster
        .shell()
        .kubectl("nrt-gc --as x --as-group system:masters -o json list-orphans --as jo --as-group team")
        .exits(0)
        .json();
    eventually("the request is logged", || cluster.node_listers()[before..] == ["jo system:masters team"]);
}

/// The flag is newer than the tests' kubectl, so there is none to compare with.
#[test]
fn extra_attributes_are_impersonated() {
    let cluster = Cluster::with(&["a"], &[]);
    let proxy = Proxy::start(&cluster);
    let extras =
        "--as-user-extra example.com/scope=a=b --as-user-extra example.com/scope=c --as-user-extra é=Zoë --as-uid ü";
    proxy.shell.run(&format!("list-orphans --as me --as-group system:masters {extras}")).exits(0);
    for seen in proxy.seen() {
        assert_eq!(Vec::from_iter(seen.headers.get_all("impersonate-extra-example.com%2fscope")), ["a=b", "c"]);
        assert_eq!(seen.headers["impersonate-extra-%c3%a9"].as_bytes(), "Zoë".as_bytes());
        assert_eq!(seen.headers["impersonate-uid"].as_bytes(), "ü".as_bytes());
    }
    proxy.shell.run(&format!("list-orphans {extras}")).exits(1).says("--as");
}
