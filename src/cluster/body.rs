//! Reads a JSON reply in bounded memory.

use std::io::{BufReader, Cursor, Read};

use bytes::Bytes;
use futures::{Stream, TryStreamExt};
use http_body_util::BodyExt;
use kube::client::Body;
use serde::de::DeserializeOwned;
use tokio::io::AsyncWriteExt;
use tokio_util::io::SyncIoBridge;

use super::error::Cause;

const MIB: usize = 1 << 20;
/// Parsing from memory is fastest. A longer reply is parsed as it arrives, so that
/// large managedFields and annotations are skipped and never held.
const HELD_AT_MOST: usize = MIB;
const LONGEST_REPLY: usize = 256 * MIB;

pub async fn read_json<T: DeserializeOwned + Send + 'static>(body: Body) -> Result<T, Cause> {
    let mut chunks = body.into_data_stream().map_err(|error| Cause::disconnected(&error));
    let mut head = Vec::new();
    while let Some(chunk) = chunks.try_next().await? {
        head.extend_from_slice(&chunk);
        if head.len() > HELD_AT_MOST {
            return read_streaming(head, chunks).await;
        }
    }
    serde_json::from_slice(&head).map_err(not_json)
}

async fn read_streaming<T: DeserializeOwned + Send + 'static>(
    head: Vec<u8>,
    mut rest: impl Stream<Item = Result<Bytes, Cause>> + Unpin,
) -> Result<T, Cause> {
    let mut length = head.len();
    // Dropping this future closes the pipe, which ends the parser's thread.
    let (mut pipe, tail) = tokio::io::duplex(MIB / 8);
    let reader = BufReader::new(Read::chain(Cursor::new(head), SyncIoBridge::new(tail)));
    let parser = tokio::task::spawn_blocking(move || serde_json::from_reader(reader));

    while let Some(chunk) = rest.try_next().await? {
        length += chunk.len();
        if length > LONGEST_REPLY {
            let limit = LONGEST_REPLY / MIB;
            return Err(Cause::BadReply(format!("it exceeds the limit of {limit} MiB; try a smaller --chunk-size")));
        }
        if pipe.write_all(&chunk).await.is_err() {
            break; // The parser has given up, and says why below.
        }
    }
    drop(pipe);
    parser.await.map_err(|error| Cause::BadReply(error.to_string()))?.map_err(not_json)
}

/// serde's own message would quote the reply.
pub fn not_json(error: serde_json::Error) -> Cause {
    let (line, column) = (error.line(), error.column());
    Cause::BadReply(format!(
        "it is not the Kubernetes JSON asked for (line {line}, column {column}); check the server's URL and any proxy"
    ))
}
