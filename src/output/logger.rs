//! Prints this crate's log records on stderr. Those of libraries, which may hold credentials, are dropped.

use std::io::{self, Write};

use jiff::Timestamp;
use log::{Level, LevelFilter, Log, Metadata, Record};

use super::{progress, text::escape};

struct Logger {
    timestamps: bool,
}

/// Verbosity follows kubectl, where 6 shows each request.
pub fn install(verbosity: u32, timestamps: bool) {
    log::set_max_level(match verbosity {
        0 => LevelFilter::Info,
        1..6 => LevelFilter::Debug,
        6.. => LevelFilter::Trace,
    });
    // It only fails when a logger is there already.
    let _ = log::set_logger(Box::leak(Box::new(Logger { timestamps })));
}

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &Record<'_>) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let time = if self.timestamps { format!("{:.0} ", Timestamp::now()) } else { String::new() };
        let label = match record.level() {
            Level::Error => "error: ",
            Level::Warn => "Warning: ",
            _ => "",
        };
        let line = format!("{time}{label}{}\n", escape(&record.args().to_string()));
        // With stderr gone there is nowhere left to complain.
        let _ = progress::suspend(|| io::stderr().write_all(line.as_bytes()));
    }

    fn flush(&self) {}
}
