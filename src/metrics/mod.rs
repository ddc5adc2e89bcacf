//! What `watch --port` serves.

mod series;
mod server;

pub use series::{Census, Metrics};
pub use server::serve;
