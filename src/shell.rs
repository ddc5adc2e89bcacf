//! Writes the words of a command that a user is to paste.

use std::borrow::Cow;

/// Quotes `word` for a POSIX shell. Neither an argument nor a Kubernetes name can hold a NUL, so one is let through.
pub fn quoted(word: &str) -> Cow<'_, str> {
    shlex::Quoter::new().allow_nul(true).quote(word).unwrap_or_default()
}
