//! Finds the end of each write in the bytes that a client writes, which is when it can no longer be called back.

use std::collections::HashMap;

use serde_json::Value;

const HTTP2_PREFACE: usize = 24;
const FRAME_HEAD: usize = 9;
const DATA_FRAME: u8 = 0;

pub struct WriteTap {
    is_http2: bool,
    to_skip: usize,
    unread: Vec<u8>,
    /// The body so far of each HTTP/2 stream.
    bodies: HashMap<[u8; 4], Vec<u8>>,
}

impl WriteTap {
    pub fn new(is_http2: bool) -> Self {
        WriteTap {
            is_http2,
            to_skip: if is_http2 { HTTP2_PREFACE } else { 0 },
            unread: Vec::new(),
            bodies: HashMap::new(),
        }
    }

    /// Returns each body that `bytes` completes.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Value> {
        let skipped = self.to_skip.min(bytes.len());
        self.to_skip -= skipped;
        self.unread.extend(&bytes[skipped..]);
        if !self.is_http2 {
            let body_starts = self.unread.windows(4).rposition(|end| end == b"\r\n\r\n").map_or(0, |place| place + 4);
            self.unread.drain(..body_starts);
            return Vec::from_iter(parsed(&self.unread).inspect(|_| self.unread.clear()));
        }
        let mut completed = Vec::new();
        while let Some(&[a, b, c, sort, _, stream @ ..]) = self.unread.first_chunk::<FRAME_HEAD>()
            && let end = FRAME_HEAD + u32::from_be_bytes([0, a, b, c]) as usize
            && end <= self.unread.len()
        {
            let payload = self.unread.drain(..end).skip(FRAME_HEAD);
            if sort == DATA_FRAME && payload.len() > 0 {
                let body = self.bodies.entry(stream).or_default();
                body.extend(payload);
                completed.extend(parsed(body));
            }
        }
        completed
    }
}

fn parsed(body: &[u8]) -> Option<Value> {
    serde_json::from_slice(body).ok()
}
