mod box_tree;

pub use box_tree::Nearest;
