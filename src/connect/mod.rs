//! Turns a kubeconfig and flags into a `kube` client that goes where kubectl would, as the same user.
//!
//! The crate's own loader is not used, because it reads many valid kubeconfigs otherwise than kubectl does, and knows
//! neither kubectl's flags nor the kuberc. A command that deletes must not reach another cluster than kubectl would.

mod client;
mod environment;
mod exec;
mod flags;
mod gate;
mod kubeconfig;
mod kubectl;
mod kuberc;
mod login;
mod oidc;
mod pool;
mod proxy;
mod session;
mod target;
mod tls;
mod url;

pub use flags::Flags;
pub use gate::Gate;
pub use kubeconfig::{Kubeconfig, Section};
pub use kubectl::Kubectl;
pub use session::{Login, Session};
