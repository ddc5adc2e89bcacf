//! Prints this crate's log records on stderr. Those of libraries, which may hold credentials, are dropped.

use std::{
    io::{self, Write},
    sync::mpsc::{Sender, channel},
    thread::{self, ThreadId},
};

use jiff::Timestamp;
use log::{Level, LevelFilter, Log, Metadata, Record};

use super::{progress, text::escape};

tokio::task_local! {
    /// The kubeconfig context that the current task logs about, if there are several.
    pub static CONTEXT: Option<String>;
}

/// A thread of its own does the writing, and only the command's thread waits for that.
/// So a full pipe cannot stop a task between its check of a Node and its DELETE.
struct Logger {
    timestamps: bool,
    command_thread: ThreadId,
    /// Each line comes with a sender, which is dropped once the line is written.
    lines: Sender<(String, Sender<()>)>,
}

/// Verbosity follows kubectl, where 6 shows each request.
pub fn install(verbosity: u32, timestamps: bool) {
    log::set_max_level(match verbosity {
        0 => LevelFilter::Info,
        1..6 => LevelFilter::Debug,
        6.. => LevelFilter::Trace,
    });
    let (lines, queued) = channel::<(String, Sender<()>)>();
    thread::spawn(move || {
        for (line, _written) in queued {
            // With stderr gone there is nowhere left to complain.
            let _ = progress::suspend(|| io::stderr().write_all(line.as_bytes()));
        }
    });
    // Setting the logger only fails when a logger is there already.
    let _ = log::set_logger(Box::leak(Box::new(Logger { timestamps, command_thread: thread::current().id(), lines })));
}

impl Logger {
    fn write(&self, line: String) {
        let (written, wait) = channel();
        if self.lines.send((line, written)).is_ok() && thread::current().id() == self.command_thread {
            let _ = wait.recv();
        }
    }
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
        let context = CONTEXT.try_get().ok().flatten().map(|name| format!("[{name}] ")).unwrap_or_default();
        self.write(format!("{time}{label}{}\n", escape(&format!("{context}{}", record.args()))));
    }

    fn flush(&self) {
        self.write(String::new());
    }
}
