//! Environment variables, as Go reads them.

/// Reads a variable, and takes an empty one for unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
