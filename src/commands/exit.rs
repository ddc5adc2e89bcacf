//! The exit codes.

use std::process::ExitCode;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    Found = 3,
    Interrupted = 130,
}

impl Exit {
    /// The code of a command that only reads. An incomplete read outranks a finding, since it may hide anything.
    pub fn after_listing(is_complete: bool, fails_on_what_it_found: bool) -> Self {
        match (is_complete, fails_on_what_it_found) {
            (false, _) => Exit::Failed,
            (true, true) => Exit::Found,
            (true, false) => Exit::Done,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        ExitCode::from(exit as u8)
    }
}
