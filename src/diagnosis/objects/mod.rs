//! What a diagnosis needs of each kind of object. Whole objects would take ten times the memory.

mod demand;
mod event;
mod marks;
mod metadata;
mod node;
mod placement;
mod pod;
mod provisioner;
mod resources;
mod storage;
mod workload;

pub use demand::Demand;
pub use event::Event;
pub use marks::{
    GIVEN_UP_WITH, GUARDS, MOVED_EARLIER_FROM, MOVED_FROM, Memo, NO_NAMESPACE, STAND_IN_DRIVER, Sequel,
    UNCONFIRMED_SINCE, UNFINISHED,
};
pub use metadata::{KindName, Metadata, Owner, Reference};
pub use node::{HOSTNAME, Identifier, LabelPool, Node, OUT_OF_SERVICE, WireNode};
pub use pod::{DeviceClaim, Pod};
pub use provisioner::{PROVISIONED_BY, Publisher, published_name};
pub use resources::Resources;
pub use storage::{Attachment, Capacity, Claim, Disk, SELECTED_NODE, VendorVolume, Volume};
pub use workload::Workload;
