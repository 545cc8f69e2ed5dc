mod box_tree;
mod edge_walk;

pub use box_tree::Nearest;
pub use edge_walk::EdgeWalker;
