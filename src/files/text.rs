//! Reads a file as people save it: PowerShell writes UTF-16, and Notepad a byte order mark.

use std::{fs, io, path::Path};

pub fn read(path: impl AsRef<Path>) -> io::Result<String> {
    decode(&fs::read(path)?)
}

pub fn decode(bytes: &[u8]) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(io::Error::other("it is cut short, or is neither UTF-8 nor UTF-16; save it again as UTF-8")),
    }
}

/// Decodes PEM, whose comments may be in any encoding.
pub fn decode_lossy(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}
