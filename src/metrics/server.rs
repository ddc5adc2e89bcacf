//! Serves `/healthz`, `/readyz` and `/metrics`, within bounds on size, time and number.

use std::{
    collections::VecDeque,
    convert::Infallible,
    future::ready,
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result};
use http::{HeaderValue, Method, Request, Response, StatusCode, header::CONTENT_TYPE};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use socket2::SockRef;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpSocket},
    time::{sleep, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use super::series::Metrics;

const LONGEST_REQUEST: usize = 16 * 1024;
const CONNECTION_LIFE: Duration = Duration::from_secs(5);
const MOST_CONNECTIONS: usize = 128;

/// Returns once the port is open.
pub async fn serve(address: SocketAddr, metrics: Arc<Metrics>) -> Result<()> {
    let listener = listen(address)
        .with_context(|| format!("cannot listen on {address}, so choose another --port or --address"))?;
    log::info!("Serving /healthz, /readyz and /metrics on {}", listener.local_addr()?);
    tokio::spawn(async move {
        let mut open: VecDeque<AbortOnDropHandle<()>> = VecDeque::new();
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // The process is most likely out of file descriptors.
                sleep(Duration::from_millis(100)).await;
                continue;
            };
            // The oldest connection makes room, so that idle clients cannot lock the kubelet's probes out.
            open.retain(|connection| !connection.is_finished());
            open.truncate(MOST_CONNECTIONS - 1);
            open.push_front(AbortOnDropHandle::new(tokio::spawn(converse(stream, metrics.clone()))));
        }
    });
    Ok(())
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    // `::` stands for every address, and a kernel without IPv6 has only those of IPv4.
    if address.ip() == Ipv6Addr::UNSPECIFIED && TcpSocket::new_v6().is_err() {
        return listen((Ipv4Addr::UNSPECIFIED, address.port()).into());
    }
    let socket = if address.is_ipv6() { TcpSocket::new_v6()? } else { TcpSocket::new_v4()? };
    // On Windows, and on Linux under `bindv6only`, `::` would otherwise leave IPv4 out.
    if address.is_ipv6() {
        SockRef::from(&socket).set_only_v6(false)?;
    }
    // This lets a restart take the port at once. On Windows it would let two programs share one.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(MOST_CONNECTIONS as u32)
}

async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin, metrics: Arc<Metrics>) {
    let service = service_fn(|request| ready(Ok::<_, Infallible>(respond(&request, &metrics))));
    let connection = http1::Builder::new()
        .keep_alive(false)
        .max_buf_size(LONGEST_REQUEST)
        .serve_connection(TokioIo::new(stream), service);
    // A client's failure is not ours to report.
    let _ = timeout(CONNECTION_LIFE, connection).await;
}

fn respond(request: &Request<Incoming>, metrics: &Metrics) -> Response<String> {
    let (status, body) = match request.uri().path() {
        _ if ![Method::GET, Method::HEAD].contains(request.method()) => {
            (StatusCode::METHOD_NOT_ALLOWED, "use GET\n".into())
        }
        "/healthz" if !metrics.is_alive() => (StatusCode::SERVICE_UNAVAILABLE, "the loop is stuck\n".into()),
        "/readyz" if !metrics.is_ready() => {
            (StatusCode::SERVICE_UNAVAILABLE, "not in sync with the API server, or unable to delete\n".into())
        }
        "/healthz" | "/readyz" => (StatusCode::OK, "ok\n".into()),
        "/metrics" => match metrics.encode() {
            Ok(text) => (StatusCode::OK, text),
            Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, format!("{error}\n")),
        },
        _ => (StatusCode::NOT_FOUND, "try /healthz, /readyz or /metrics\n".into()),
    };
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(prometheus::TEXT_FORMAT));
    response
}

#[cfg(test)]
mod tests {
    use tokio::{
        io::{AsyncReadExt, AsyncWriteExt, duplex},
        time::Instant,
    };

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_request_that_never_ends_is_cut_off() {
        let (mut client, server) = duplex(1024);
        let started = Instant::now();
        tokio::spawn(converse(server, Metrics::new().unwrap()));
        client.write_all(b"GET /healthz HTTP/1.1\r\n").await.unwrap();
        assert_eq!(client.read_to_end(&mut Vec::new()).await.unwrap(), 0);
        assert_eq!(started.elapsed(), CONNECTION_LIFE);
    }
}
