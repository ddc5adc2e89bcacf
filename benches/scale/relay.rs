//! A TCP relay that delays and counts bytes, and leaves TLS alone.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpListener, TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    sync::mpsc,
    time::{Instant, sleep, sleep_until},
};

use crate::support::RUNTIME;

/// The round trip from a laptop.
pub const FAR: Duration = Duration::from_millis(50);

pub struct Relay {
    pub port: u16,
    bytes: Arc<AtomicUsize>,
}

impl Relay {
    pub fn start(upstream: u16, round_trip: Duration) -> Self {
        let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let relay = Relay { port: listener.local_addr().unwrap().port(), bytes: Arc::default() };
        let bytes = relay.bytes.clone();
        RUNTIME.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(connect(client, upstream, round_trip, bytes.clone()));
            }
        });
        relay
    }

    /// In both directions.
    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }
}

async fn connect(client: TcpStream, upstream: u16, round_trip: Duration, bytes: Arc<AtomicUsize>) -> io::Result<()> {
    sleep(round_trip).await; // TCP's handshake.
    let server = TcpStream::connect(("127.0.0.1", upstream)).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let ((from_client, to_client), (from_server, to_server)) = (client.into_split(), server.into_split());
    let up = forward(from_client, to_server, round_trip / 2, &bytes);
    tokio::try_join!(up, forward(from_server, to_client, round_trip / 2, &bytes)).map(drop)
}

async fn forward(
    mut from: OwnedReadHalf,
    mut to: OwnedWriteHalf,
    delay: Duration,
    bytes: &AtomicUsize,
) -> io::Result<()> {
    let (sender, mut in_flight) = mpsc::unbounded_channel();
    let receive = async move {
        let mut buffer = vec![0; 1 << 16];
        while let length @ 1.. = from.read(&mut buffer).await? {
            bytes.fetch_add(length, Relaxed);
            sender.send((Instant::now() + delay, buffer[..length].to_vec())).map_err(io::Error::other)?;
        }
        Ok(())
    };
    let deliver = async move {
        while let Some((arrival, chunk)) = in_flight.recv().await {
            sleep_until(arrival).await;
            to.write_all(&chunk).await?;
        }
        Ok(())
    };
    tokio::try_join!(receive, deliver).map(drop)
}
