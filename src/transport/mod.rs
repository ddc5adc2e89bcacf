//! Sends requests with a deadline, retries and paces them, and decodes the replies. It knows nothing of orphans.

mod attempt;
mod call;
mod decode;
mod error;
mod lane;
mod pacer;
mod retry;
mod server_state;
mod throttle;

pub use attempt::Attempt;
pub use call::{Call, Verb};
pub use decode::{OVER_LIMIT, not_json};
pub use error::{ApiError, Cause};
pub use retry::{Patience, Transport};
