//! Reads a JSON reply in bounded memory.

use std::io::{BufReader, Cursor, Read};

use bytes::Bytes;
use futures::{Stream, TryStreamExt};
use http_body_util::BodyExt;
use kube::client::Body;
use serde::de::DeserializeSeed;
use tokio::io::AsyncWriteExt;
use tokio_util::io::SyncIoBridge;

use super::{call::Verb, error::Cause};

const MIB: usize = 1 << 20;
/// Parsing from memory is fastest. A longer reply is parsed as it arrives, so that
/// large managedFields and annotations are skipped and never held.
const HELD_AT_MOST: usize = 384 << 10;

/// A decoder that gives up on purpose starts its message with this. No other decoder's message is shown.
pub const OVER_LIMIT: &str = "it exceeds the limit of";

/// Says how to decode a reply. `PhantomData<T>` does for a plain `T`.
pub trait Decoder<T>: for<'de> DeserializeSeed<'de, Value = T> + Send + 'static {}

impl<T, D: for<'de> DeserializeSeed<'de, Value = T> + Send + 'static> Decoder<T> for D {}

/// Returns the decoded body, and how many bytes it had.
pub async fn read_json<T: Send + 'static>(
    body: Body,
    verb: Verb,
    decoder: impl Decoder<T>,
) -> Result<(T, usize), Cause> {
    let mut chunks = body.into_data_stream().map_err(|error| Cause::disconnected(&error));
    let mut head = Vec::new();
    while let Some(chunk) = chunks.try_next().await? {
        head.extend_from_slice(&chunk);
        if head.len() > HELD_AT_MOST {
            return read_streaming(head, chunks, verb, decoder).await;
        }
    }
    Ok((parse(serde_json::Deserializer::from_slice(&head), decoder)?, head.len()))
}

async fn read_streaming<T: Send + 'static>(
    head: Vec<u8>,
    mut rest: impl Stream<Item = Result<Bytes, Cause>> + Unpin,
    verb: Verb,
    decoder: impl Decoder<T>,
) -> Result<(T, usize), Cause> {
    let (most_mib, remedy) = if verb == Verb::List { (256, "; try a smaller --chunk-size") } else { (16, "") };
    let mut length = head.len();
    // Dropping this future closes the pipe, which ends the parser's thread.
    let (mut pipe, tail) = tokio::io::duplex(MIB / 8);
    let reader = BufReader::new(Read::chain(Cursor::new(head), SyncIoBridge::new(tail)));
    let parser = tokio::task::spawn_blocking(move || parse(serde_json::Deserializer::from_reader(reader), decoder));

    while let Some(chunk) = rest.try_next().await? {
        length += chunk.len();
        if length > most_mib * MIB {
            return Err(Cause::BadReply(format!("{OVER_LIMIT} {most_mib} MiB{remedy}")));
        }
        if pipe.write_all(&chunk).await.is_err() {
            break; // The parser has given up, and says why below.
        }
    }
    drop(pipe);
    Ok((parser.await.map_err(|error| Cause::BadReply(error.to_string()))??, length))
}

fn parse<'de, T>(
    mut json: serde_json::Deserializer<impl serde_json::de::Read<'de>>,
    decoder: impl Decoder<T>,
) -> Result<T, Cause> {
    decoder.deserialize(&mut json).and_then(|value| json.end().map(|()| value)).map_err(not_json)
}

/// Describes a reply that cannot be decoded. serde's own message would quote the reply.
pub fn not_json(error: serde_json::Error) -> Cause {
    if let Some((why, _)) = error.to_string().rsplit_once(" at line").filter(|(why, _)| why.starts_with(OVER_LIMIT)) {
        return Cause::BadReply(why.into());
    }
    let line = error.line();
    let column = error.column();
    Cause::BadReply(format!(
        "it is not the Kubernetes JSON asked for (line {line}, column {column}); check the server's URL and any proxy"
    ))
}
