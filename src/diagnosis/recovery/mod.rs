//! Plans what `recover` may do. Each rule that holds something back is a function that returns a [`Hold`].
//!
//! A plan depends on the snapshot alone, so a run that was cut off is finished by planning again.
//!
//! Start with [`planner`]. It has [`verdict`] judge each node, and then [`fence`], [`give_up`] and [`moving`] plan the
//! [`jobs`] for each fact. [`twins`] and [`guards`] keep other claims from a dead machine's disks. [`renewals`] makes
//! sure that no claim is left waiting, with the free volumes that [`vacancies`] finds.
//!
//! | Term | Meaning |
//! | --- | --- |
//! | Astray | A volume with data, whose disk may still be in a dead node's machine |
//! | Twin | An unclaimed volume on another Node that may stand for such a disk |
//! | Suspect | A twin, or an unclaimed volume that could be such a disk at another path |
//! | Guard | A twin that a move makes, reserved, before the provisioner can publish it |
//! | Rival | Another dead node's volume that is astray at the same path |
//! | Lead | A sign that a dead node's machine has become a certain Node. One that no rival shares is a *witness*. |
//! | Reserved | Under `Retain`, with a `claimRef` that no claim can match |
//! | Promised | With a `claimRef` that only the next claim of one name can match |
//! | Written off | Left on its dead node and marked so, where nothing can erase it or give it to a claim |
//! | Memo | A note of what is to follow a delete. Its *bearer* is the old volume, or an empty *stand-in*. |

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
