//! Assembles a `kube` client from that crate's layers, over connections of our own.
//!
//! The crate's whole client hides its connections. A [`Gate`](super::Gate) must judge a write as a connection takes it,
//! and a hundred deletes at once need HTTP/2, with pings that find a dead connection.

use anyhow::{Context, Result};
use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderValue, Uri};
use hyper_util::client::legacy::connect::{
    HttpConnector,
    proxy::{SocksV5, Tunnel},
};
use kube::{Client, Config, client::ConfigExt};
use percent_encoding::percent_decode_str;
use tower::{BoxError, Service, ServiceBuilder};
use tower_http::decompression::DecompressionLayer;

use super::{
    environment::variable,
    pool::{self, Stream},
    tls,
};

pub fn assemble(config: &Config) -> Result<Client> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let protocols = if variable("DISABLE_HTTP2").is_some() { tls::HTTP_1 } else { tls::HTTP_2_OR_1 };
    match &config.proxy_url {
        None => over(tls::over(tcp, config, protocols)?, config),
        Some(proxy) if proxy.scheme_str().is_some_and(|scheme| scheme.starts_with("socks")) => {
            over(tls::over(SocksV5::new(proxy.clone(), tcp), config, protocols)?, config)
        }
        Some(proxy) => {
            let to_proxy = tls::over(tcp, config, tls::HTTP_1)?;
            let tunnel = login_of(proxy)?.into_iter().fold(Tunnel::new(proxy.clone(), to_proxy), Tunnel::with_auth);
            over(tls::over(tunnel, config, protocols)?, config)
        }
    }
}

pub fn over<Dialer>(dialer: Dialer, config: &Config) -> Result<Client>
where
    Dialer: Service<Uri, Response: Stream, Future: Send, Error = BoxError> + Clone + Send + Sync + 'static,
{
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .layer(DecompressionLayer::new().gzip(!config.disable_compression))
        .option_layer(config.auth_layer().context("cannot use the kubeconfig's user")?)
        .layer(config.extra_headers_layer().context("cannot use what is to be impersonated")?)
        .service(pool::over(dialer));
    Ok(Client::new(service, "default"))
}

fn login_of(proxy: &Uri) -> Result<Option<HeaderValue>> {
    let Some((login, _)) = proxy.authority().and_then(|authority| authority.as_str().rsplit_once('@')) else {
        return Ok(None);
    };
    let mut header =
        HeaderValue::try_from(format!("Basic {}", BASE64_STANDARD.encode(Vec::from_iter(percent_decode_str(login)))))?;
    header.set_sensitive(true);
    Ok(Some(header))
}
