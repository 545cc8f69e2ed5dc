//! Searching many shapes.

pub mod correspond;
