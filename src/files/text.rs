//! Reads a file as people save it: PowerShell writes UTF-16, and Notepad a byte order mark.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use parking_lot::Mutex;

pub fn read(path: impl AsRef<Path>) -> io::Result<String> {
    decode(&fs::read(path)?)
}

/// Reads a file of settings, which is wanted again for each context and each login. A pipe, such as the shell's
/// `<(...)`, would be empty the second time, so what it held is remembered.
pub fn read_settings(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    static PIPES: Mutex<BTreeMap<PathBuf, Vec<u8>>> = Mutex::new(BTreeMap::new());
    let path = path.as_ref();
    let mut pipes = PIPES.lock();
    if let Some(bytes) = pipes.get(path) {
        return Ok(bytes.clone());
    }
    let is_file = path.is_file();
    let bytes = fs::read(path)?;
    if !is_file {
        pipes.insert(path.into(), bytes.clone());
    }
    Ok(bytes)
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
