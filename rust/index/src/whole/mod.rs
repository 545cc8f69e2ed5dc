//! The search for whole shapes.
//!
//! Each shape's learned vector ranks shapes almost as the context distance does. The shapes with
//! the nearest vectors form a *shortlist*, and only they are compared with the query in full.

mod search;
mod shortlist;

pub use search::WholeQuery;
