//! How many shapes relate to one another. A *node* is a shape's number in a graph.

mod affinity;
mod average_linkage;
mod copies;
mod diffusion;
mod forest;
mod magnet;
mod rows;

pub use affinity::Affinities;
pub use average_linkage::{Merge, average_linkage};
pub use copies::{SIGNATURE_LENGTH, Signature, buckets, signature};
pub use diffusion::Graph;
pub use forest::{components, linkage_matrix};
pub use magnet::Magnet;
pub use rows::{Entry, Node, Rows};
