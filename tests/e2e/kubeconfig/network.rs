use std::{
    io::{self, BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    thread,
};

use super::{Expect::*, *};
use crate::support::{
    control_plane::free_ports,
    pki::{Identity, Profile, SERVER_NAME},
};

/// Puts a front with the certificate `serving` before the server, and trusts only `trusted`.
fn front(form: &mut Form<'_>, serving: &Identity, trusted: &Identity) {
    let port = form.front.insert(Proxy::serving(form.plane, serving)).port;
    *form.cluster() = json!({ "server": format!("https://127.0.0.1:{port}"), "certificate-authority-data": base64(&trusted.cert_pem()) });
}

fn no_authority(form: &mut Form<'_>) {
    form.cluster()["certificate-authority-data"] = Value::Null;
}

#[test]
fn trust() {
    both_agree_on(&[
        ("an unknown authority", Refusal("certificate verify failed"), |form| {
            form.cluster()["certificate-authority-data"] =
                base64(&Identity::new("x", Profile::Authority, None).cert_pem()).into();
        }),
        ("a bundle with a malformed certificate", As("admin"), |form| {
            let bundle = format!(
                "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n{}",
                form.plane.authority.cert_pem()
            );
            form.cluster()["certificate-authority-data"] = base64(&bundle).into();
        }),
        ("an IPv6 address", As("admin"), |form| {
            form.cluster()["server"] = format!("https://[::ffff:127.0.0.1]:{}", form.plane.port).into()
        }),
        ("the system's roots", As("admin"), |form| {
            no_authority(form);
            form.shell.set("SSL_CERT_FILE", form.shell.write("roots.pem", form.plane.authority.cert_pem()));
        }),
        ("a self-signed authority as the server's certificate", As("admin"), |form| {
            let authority = Identity::new("front", Profile::Authority, None);
            front(form, &authority, &authority);
        }),
        ("an intermediate as the authority", As("admin"), |form| {
            let intermediate = Identity::new("intermediate", Profile::Authority, Some(&form.plane.authority));
            front(form, &Identity::new("front", Profile::Leaf, Some(&intermediate)), &intermediate);
        }),
        ("a sibling of the trusted intermediate", Refusal("certificate verify failed"), |form| {
            let intermediate = Identity::new("intermediate", Profile::Authority, Some(&form.plane.authority));
            front(form, &form.plane.serving, &intermediate);
        }),
        ("insecure with an authority", Refusal("insecure-skip-tls-verify"), |form| {
            form.cluster()["insecure-skip-tls-verify"] = true.into()
        }),
        ("insecure with no system roots", As("admin"), |form| {
            no_authority(form);
            form.cluster()["insecure-skip-tls-verify"] = true.into();
            form.shell.set("SSL_CERT_FILE", "missing");
            form.shell.set("SSL_CERT_DIR", "missing");
        }),
        ("the insecure flag replaces the authority", As("admin"), |form| {
            form.flags = "--insecure-skip-tls-verify=true".into()
        }),
        ("a matching --tls-server-name", As("admin"), |form| form.flags = format!("--tls-server-name {SERVER_NAME}")),
        ("another tls-server-name", Refusal("hostname mismatch"), |form| {
            form.cluster()["tls-server-name"] = "other.test".into()
        }),
        ("--server drops tls-server-name", As("admin"), |form| {
            form.cluster()["tls-server-name"] = "other.test".into();
            form.flags = format!("--server https://127.0.0.1:{}/", form.plane.port);
        }),
        ("a server without a scheme", Refusal("not a valid URL"), |form| {
            form.cluster()["server"] = format!("127.0.0.1:{}", form.plane.port).into()
        }),
        ("a password in the server's URL beats the token", Refusal("system:anonymous"), |form| {
            form.cluster()["server"] = format!("https://me:secret@127.0.0.1:{}", form.plane.port).into();
        }),
    ]);
}

fn serving(form: &mut Form<'_>, profile: Profile) {
    let authority = &form.plane.authority;
    front(form, &Identity::new(SERVER_NAME, profile, Some(authority)), authority);
}

fn issued_by(form: &mut Form<'_>, profile: Profile) {
    let authority = Identity::new("authority", profile, None);
    front(form, &Identity::new("front", Profile::Leaf, Some(&authority)), &authority);
}

#[test]
fn purposes() {
    let refusal = || Refusal("certificate verify failed");
    both_agree_on(&[
        ("for servers", As("admin"), |form| serving(form, Profile::For("serverAuth"))),
        ("for any purpose", As("admin"), |form| serving(form, Profile::For("anyExtendedKeyUsage"))),
        ("with an odd key usage", As("admin"), |form| serving(form, Profile::OddKeyUsage)),
        ("from an authority for any purpose", As("admin"), |form| {
            issued_by(form, Profile::AuthorityFor("anyExtendedKeyUsage"))
        }),
        ("for clients", refusal(), |form| serving(form, Profile::For("clientAuth"))),
        ("for Netscape's step-up, which OpenSSL takes for servers", refusal(), |form| {
            serving(form, Profile::For("nsSGC"))
        }),
        ("from an authority for clients", refusal(), |form| issued_by(form, Profile::AuthorityFor("clientAuth"))),
        ("from one that is no authority", refusal(), |form| issued_by(form, Profile::Leaf)),
        ("expired", Refusal("expired"), |form| serving(form, Profile::Expired)),
        ("named only in its subject", Refusal("hostname mismatch"), |form| {
            serving(form, Profile::CommonNameOnly);
            form.cluster()["tls-server-name"] = SERVER_NAME.into();
        }),
        ("for another address", Refusal("address mismatch"), |form| {
            form.cluster()["tls-server-name"] = "127.0.0.2".into()
        }),
    ]);
}

fn read_head(stream: &TcpStream) -> Vec<String> {
    BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect()
}

/// Makes the server reachable only through an HTTP proxy, whose address is returned.
fn behind_proxy(form: &mut Form<'_>, host: &str) -> String {
    let ([closed], real) = (free_ports(), form.plane.port);
    form.cluster()["server"] = format!("https://{host}:{closed}").into();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for mut client in listener.incoming().map_while(Result::ok) {
            let head = read_head(&client);
            let login = head.iter().find(|line| line.to_lowercase().starts_with("proxy-authorization"));
            assert!(
                head[0].starts_with("CONNECT ") && login.is_none_or(|line| line.ends_with(&base64("me:top@secret")))
            );
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            let server = TcpStream::connect(("127.0.0.1", real)).unwrap();
            for (from, to) in [(&client, &server), (&server, &client)] {
                let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                thread::spawn(move || io::copy(&mut from, &mut to));
            }
        }
    });
    address
}

#[test]
fn proxies() {
    both_agree_on(&[
        ("HTTPS_PROXY and a loopback server", As("admin"), |form| {
            form.shell.set("HTTPS_PROXY", format!("http://127.0.0.1:{}", free_ports::<1>()[0]));
        }),
        ("proxy-url and a matching NO_PROXY", As("admin"), |form| {
            form.cluster()["proxy-url"] = format!("http://me:top@secret@{}", behind_proxy(form, "127.0.0.1")).into();
            form.shell.set("NO_PROXY", "127.0.0.1,*");
        }),
        ("HTTPS_PROXY with no scheme, and an untidy NO_PROXY", As("admin"), |form| {
            let proxy = behind_proxy(form, SERVER_NAME);
            form.shell.set("https_proxy", proxy);
            form.shell.set("NO_PROXY", "<local>, other.test ,");
        }),
        ("a proxy that is down", Refusal("through the proxy http://127.0.0.1:"), |form| {
            form.cluster()["proxy-url"] = format!("http://me:secret@127.0.0.1:{}", free_ports::<1>()[0]).into();
        }),
        ("a proxy-url of another kind", Refusal("proxy-url is not a valid URL"), |form| {
            form.cluster()["proxy-url"] = "ftp://me:secret@127.0.0.1".into();
        }),
    ]);
}

#[test]
fn neither_sends_credentials_over_plain_http() {
    let cluster = Cluster::empty();
    for command in ["get --raw /apis", "nrt-gc list-orphans"] {
        let (shell, listener) = (cluster.shell(), TcpListener::bind("127.0.0.1:0").unwrap());
        let server = format!("--server=http://{}", listener.local_addr().unwrap());
        let _client = Process::spawn(shell.command("kubectl").args(command.split(' ')).arg(server));
        let head = read_head(&listener.accept().unwrap().0).join("\n").to_lowercase();
        assert!(head.starts_with("get /apis") && !head.contains("authorization"), "{head}");
    }
}

#[test]
fn disable_http2_is_obeyed() {
    let cluster = Cluster::with(&["a"], &[]);
    for (value, version) in [("", http::Version::HTTP_2), ("false", http::Version::HTTP_11)] {
        let mut proxy = Proxy::start(&cluster);
        proxy.shell.set("DISABLE_HTTP2", value);
        proxy.shell.kubectl("get nodes").exits(0);
        proxy.shell.run("list-orphans").exits(0);
        assert!(proxy.seen().iter().all(|seen| seen.version == version), "{value:?}");
    }
}
