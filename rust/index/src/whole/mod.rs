mod search;
mod shortlist;

pub use search::WholeQuery;
