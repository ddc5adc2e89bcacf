//! A request to stop, from SIGINT or SIGTERM or from within.

use std::{io, time::Duration};

use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

/// Once a stop is requested, nothing new is started. Once it is overdue, what is in flight is given up on too.
#[derive(Clone, Default)]
pub struct Stop {
    requested: CancellationToken,
    overdue: CancellationToken,
}

impl Stop {
    /// A signal requests the stop, and a second one or the end of `drain` makes it overdue. A process that is still
    /// there `linger` later, perhaps blocked on a full pipe, exits with `code`.
    pub fn on_signal(drain: Duration, linger: Duration, code: u8) -> io::Result<Self> {
        let stop = Stop::default();
        let mut signals = Signals::new()?;
        let Stop { requested, overdue } = stop.clone();
        tokio::spawn(async move {
            signals.next().await;
            requested.cancel();
            let _ = timeout(drain, signals.next()).await;
            overdue.cancel();
            let _ = timeout(linger, signals.next()).await;
            std::process::exit(code.into());
        });
        Ok(stop)
    }

    pub fn request(&self) {
        self.requested.cancel();
    }

    pub fn is_requested(&self) -> bool {
        self.requested.is_cancelled()
    }

    /// Waits for `work`, unless the stop becomes overdue first.
    pub async fn until_overdue<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        self.overdue.run_until_cancelled(work).await
    }

    /// Waits for `work`, unless a stop is requested first.
    pub async fn cancels<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        self.requested.run_until_cancelled(work).await
    }
}

#[cfg(unix)]
struct Signals(tokio::signal::unix::Signal, tokio::signal::unix::Signal);

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC, tokio::signal::windows::CtrlBreak);

impl Signals {
    #[cfg(unix)]
    fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Signals(signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?))
    }

    #[cfg(windows)]
    fn new() -> io::Result<Self> {
        Ok(Signals(tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_break()?))
    }

    async fn next(&mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
        }
    }
}
