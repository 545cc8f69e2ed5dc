//! Comparing two shapes.

pub mod align;
pub mod context;
pub mod correspond;
pub mod fragment;
pub mod syntactic;
pub mod warp;
