//! Speaks to the API server: its index of kinds, paged lists, single objects, and the watch of Nodes.

mod cluster;
mod collection;
mod discovery;
mod get;
mod index;
mod list;
mod node_lookup;
mod node_storage;
mod node_stream;
mod node_watch;
mod nodes;
mod page;
mod page_size;
mod rights;
mod shapes;

pub use cluster::{AT_ONCE, Access, Cluster};
pub use collection::{CLAIMS, Collection, Exactly, FIELD_MANAGER, NODE_LEASES, NODES, PODS, VOLUMES, field_is};
pub use discovery::{Discovery, discover, listed};
pub use get::{get, get_surely, list_cached};
pub use index::{Group, Index, Resource, every_resource, require_ready, resources_of};
pub use list::Listing;
pub use node_lookup::{NodeLookup, is_withheld, look_up_node, withheld_among};
pub use node_stream::LONGEST_SILENCE;
pub use node_watch::{NodeEvent, NodeWatch};
pub use nodes::{list_nodes, node_ages, nodes_in_doubt};
pub use page::PageOf;
pub use page_size::USUAL_PAGE;
pub use rights::AccessReview;
pub use shapes::Shape;
