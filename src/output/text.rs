//! Keeps text from the cluster from acting on a terminal, and writes without panicking.

use std::{
    borrow::Cow,
    io::{self, Write},
    ops::ControlFlow,
};

use anyhow::{Context, Result};
use serde::Serialize;

/// Whether `c` is a control character, or breaks or reorders a line.
fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn escape(text: &str) -> Cow<'_, str> {
    replace_active(text, is_active, |c| c.escape_default().to_string())
}

/// Escapes the active characters that serde_json leaves, which are all but the ASCII controls.
pub fn escape_json(json: &str) -> Cow<'_, str> {
    replace_active(json, |c| c != '\n' && is_active(c), |c| format!("\\u{:04x}", u32::from(c)))
}

fn replace_active(text: &str, active: fn(char) -> bool, escaped: fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(active) {
        return text.into();
    }
    text.chars().map(|c| if active(c) { escaped(c) } else { c.into() }).collect::<String>().into()
}

pub fn json(value: &impl Serialize) -> Result<String> {
    Ok(format!("{}\n", escape_json(&serde_json::to_string_pretty(value)?)))
}

/// The writer leaves the characters that reorder a line as they are, so those are spelt out.
pub fn yaml(value: &impl Serialize) -> Result<String> {
    Ok(escape_json(&serde_saphyr::to_string(value)?).into_owned())
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Returns `Break` if the reader has gone, as `head` does. That is no error.
pub fn write_stdout(text: &str) -> Result<ControlFlow<()>> {
    write_out(&mut io::stdout().lock(), text)
}

pub(super) fn write_out(stdout: &mut impl Write, text: &str) -> Result<ControlFlow<()>> {
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(ControlFlow::Break(())),
        result => result.map(ControlFlow::Continue).context("cannot write to stdout"),
    }
}
