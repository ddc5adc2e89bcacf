//! Plans what `recover` may do. Each rule that holds something back is a function that returns a [`Hold`].
//!
//! A plan depends on the snapshot alone, so a run that was cut off is finished by planning again.

mod approval;
mod fence;
mod give_up;
mod guards;
mod hold;
mod jobs;
mod moving;
mod needs;
mod next_claims;
mod planner;
mod renewals;
mod steps;
mod substitutes;
mod twins;
mod upcoming;
mod vacancies;
mod verdict;

pub use approval::Approval;
pub use hold::{Held, Hold, Twin};
pub use jobs::{Fence, GiveUp, Guard, Job, Maker, Move, Plan, Promise, Reservation, Resume};
pub use planner::plan;
pub use steps::{Action, Detail, Step};
pub use verdict::{Fact, Request, Standing, Verdict};
