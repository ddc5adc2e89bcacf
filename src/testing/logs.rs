//! Keeps what each test logs. A test's tasks all run on its own thread.

use std::cell::RefCell;

use log::{LevelFilter, Log, Metadata, Record};
use tokio::time::Instant;

thread_local! {
    static LINES: RefCell<Vec<(Instant, String)>> = RefCell::default();
}

struct Recorder;

impl Log for Recorder {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &Record<'_>) {
        LINES.with_borrow_mut(|lines| lines.push((Instant::now(), record.args().to_string())));
    }

    fn flush(&self) {}
}

pub fn record() {
    let _ = log::set_logger(&Recorder);
    log::set_max_level(LevelFilter::Info);
    LINES.take();
}

/// When `text` was logged, at the default verbosity.
pub fn said(text: &str) -> Vec<Instant> {
    LINES.with_borrow(|lines| lines.iter().filter(|(_, line)| line.contains(text)).map(|(time, _)| *time).collect())
}

pub fn lines() -> Vec<(Instant, String)> {
    LINES.with_borrow(Clone::clone)
}
