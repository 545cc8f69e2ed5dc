//! The search for whole shapes.
//!
//! A *vector* is a short vector whose L1 distance ranks shapes roughly as the context distance
//! does. The shapes with the nearest vectors form a *shortlist*, and only they are compared with
//! the query by the context distance.

mod search;
mod shortlist;

pub use search::WholeQuery;
