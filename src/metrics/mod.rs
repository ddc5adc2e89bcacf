//! What `watch --port` serves.

mod series;
mod server;

pub use series::Metrics;
pub use server::serve;
