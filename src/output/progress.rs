//! Progress on stderr. indicatif draws nothing unless that is a terminal.

use std::{pin::pin, sync::LazyLock, time::Duration};

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use tokio::time::timeout;

const QUIET_FOR: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

static SCREEN: LazyLock<MultiProgress> = LazyLock::new(|| {
    MultiProgress::with_draw_target(if cfg!(test) {
        ProgressDrawTarget::hidden()
    } else {
        ProgressDrawTarget::stderr()
    })
});

pub(super) fn suspend<T>(print: impl FnOnce() -> T) -> T {
    SCREEN.suspend(print)
}

/// Returns a progress bar, which clears itself when it is dropped.
pub fn bar(verb: &'static str, length: usize) -> ProgressBar {
    show(ProgressBar::new(length as u64).with_message(verb), "{msg} [{bar:30}] {pos}/{len}")
}

pub fn set(bar: &ProgressBar, done: usize, of: usize) {
    bar.set_length(of as u64);
    bar.set_position(done as u64);
}

/// Shows a count once `scan` has taken a second.
pub async fn scanning<T>(scan: impl Future<Output = T>, read: impl Fn() -> usize) -> T {
    let mut scan = pin!(scan);
    let mut wait = QUIET_FOR;
    let mut spinner = None;
    loop {
        if let Ok(result) = timeout(wait, &mut scan).await {
            return result;
        }
        let spinner = spinner.get_or_insert_with(|| show(ProgressBar::no_length(), "{spinner} Scanning: {pos} read"));
        spinner.set_position(read() as u64);
        spinner.tick();
        wait = TICK;
    }
}

fn show(bar: ProgressBar, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = SCREEN.add(bar.with_style(style.progress_chars("=> ")).with_finish(ProgressFinish::AndClear));
    bar.tick();
    bar
}
