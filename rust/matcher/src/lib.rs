//! Comparing two shapes.

pub mod context;
pub mod syntactic;
pub mod transfer;
