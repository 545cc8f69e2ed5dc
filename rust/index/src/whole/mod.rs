//! The search for whole shapes.
//!
//! A *sketch* is a short vector whose L1 distance ranks shapes roughly as the context distance
//! does. The shapes with the nearest sketches form a *shortlist*, and only they are compared with
//! the query by the context distance.

mod search;
mod shortlist;

pub use search::WholeQuery;
