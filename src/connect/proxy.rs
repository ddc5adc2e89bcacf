//! Chooses a proxy by Go's rules.

use std::net::IpAddr;

use anyhow::Result;
use http::Uri;
use ipnet::IpNet;

use super::url::parse_url;

const SCHEMES: [&str; 4] = ["http", "https", "socks5", "socks5h"];

/// A kubeconfig's `proxy-url` always applies. A proxy from the environment skips loopback and `NO_PROXY`.
pub fn choose(server: &Uri, proxy_url: Option<&str>, env: impl Fn(&str) -> Option<String>) -> Result<Option<Uri>> {
    if let Some(url) = proxy_url {
        return parse_url(url, "the kubeconfig's proxy-url", &SCHEMES).map(Some);
    }
    let either_case = |name: &str| env(name).or_else(|| env(&name.to_ascii_lowercase()));
    let (variable, default_port) =
        if server.scheme_str() == Some("https") { ("HTTPS_PROXY", 443) } else { ("HTTP_PROXY", 80) };
    let Some(proxy) = either_case(variable) else { return Ok(None) };

    let host = server.host().unwrap_or_default().trim_matches(['[', ']']).to_ascii_lowercase();
    let port = server.port_u16().unwrap_or(default_port);
    let loopback = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.to_canonical().is_loopback());
    let exceptions = either_case("NO_PROXY").unwrap_or_default().to_ascii_lowercase();
    if loopback || exceptions.split(',').any(|entry| excepts(entry.trim(), &host, port)) {
        return Ok(None);
    }
    let url = if proxy.contains("://") { proxy } else { format!("http://{proxy}") };
    parse_url(&url, variable, &SCHEMES).map(Some)
}

/// Whether one entry of `NO_PROXY` covers the server. An entry that makes no sense covers nothing.
fn excepts(entry: &str, host: &str, port: u16) -> bool {
    let ip = host.parse::<IpAddr>().ok();
    if let Ok(network) = entry.parse::<IpNet>().or_else(|_| entry.parse::<IpAddr>().map(IpNet::from)) {
        return ip.is_some_and(|ip| network.contains(&ip));
    }
    let name = match entry.rsplit_once(':') {
        Some((name, only)) if only.parse() == Ok(port) => name.trim_matches(['[', ']']),
        Some(_) => return false,
        None => entry,
    };
    if entry == "*" || name == host {
        return true;
    }
    let domain = name.strip_prefix("*.").or(name.strip_prefix('.')).unwrap_or(name);
    ip.is_none() && !domain.is_empty() && host.ends_with(&format!(".{domain}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_follows_go() {
        for (server, no_proxy, proxied) in [
            ("https://api.corp.test", "", true),
            ("https://api.corp.test", "corp.test", false),
            ("https://api.corp.test", " x , .CORP.test ,", false),
            ("https://api.corp.test", "*.corp.test", false),
            ("https://corp.test", ".corp.test", true),
            ("https://notcorp.test", "corp.test", true),
            ("https://api.corp.test", "x,*", false),
            ("https://api.corp.test", "<local>,", true),
            ("https://api.corp.test:6443", "api.corp.test:6443", false),
            ("https://api.corp.test", "api.corp.test:6443", true),
            ("https://192.0.2.7", "192.0.2.0/24", false),
            ("https://192.0.2.7", "2.7", true),
            ("https://[2001:db8::1]", "2001:db8::1", false),
            ("https://[2001:db8::1]", "[2001:db8::1]:443", false),
            ("https://127.0.0.1:6443", "", false),
            ("https://[::1]:6443", "", false),
            ("https://localhost", "", false),
            ("http://api.corp.test", "", false),
        ] {
            let env = |name: &str| match name {
                "https_proxy" => Some("proxy.test:3128".into()),
                "NO_PROXY" => Some(no_proxy.into()),
                _ => None,
            };
            let chosen = choose(&server.parse().unwrap(), None, env).unwrap();
            assert_eq!(chosen, proxied.then(|| Uri::from_static("http://proxy.test:3128")), "{server} {no_proxy}");
        }
    }
}
