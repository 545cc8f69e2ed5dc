//! How many shapes relate to one another. A *node* is a shape's number in a graph.

mod affinity;
mod average_linkage;
mod copies;
mod diffusion;
mod potts;
mod sparse;
mod union_find;

pub use affinity::Affinities;
pub use average_linkage::{Merge, average_linkage};
pub use copies::{SIGNATURE_LENGTH, Signature, buckets, signature};
pub use diffusion::Graph;
pub use potts::Magnet;
pub use sparse::{Entry, Node, Rows};
pub use union_find::{components, linkage_matrix};
