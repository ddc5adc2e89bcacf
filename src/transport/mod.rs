//! Sends requests with a deadline, retries and paces them, and decodes the replies. It knows nothing of orphans.

mod call;
mod decode;
mod error;
mod link;
mod pacer;
mod retry;

pub use call::{Call, Verb};
pub use decode::{OVER_LIMIT, not_json};
pub use error::{ApiError, Cause};
pub use link::Attempt;
pub use retry::{Patience, Transport};
