//! Algorithms on the nearest-neighbour graph of a collection: diffusion, clustering, and finding
//! copies.
//!
//! A *node* is a shape's number in a graph. A node's *profile* says where a random walk from it
//! leads, and the *affinity* of two nodes is the cosine of their profiles. Average linkage clusters
//! by affinity. Superparamagnetic clustering ([`PottsModel`]) works on any weighted edges.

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
pub use potts::PottsModel;
pub use sparse::{Entry, Node, SparseRows};
pub use union_find::{components, linkage_matrix};
