//! Gdalyahu and Weinshall's syntactic curve matcher ("Flexible syntactic matching of curves").
//!
//! An [`Outline`] is a contour with its polygon. [`align`] decides how two of them lie on each
//! other (`choice`), searches the reference pairs (`filter`, `search`) for the edit with the greatest
//! gain (`table`), and fits a similarity to the matched vertices (`outliers`).
//! docs/syntactic-matcher.md leads from each of the paper's equations to its function.

mod alignment;
mod choice;
mod filter;
mod lay;
mod outliers;
mod outline;
mod overlaps;
mod problem;
mod search;
mod table;
#[cfg(test)]
mod tests;

pub use alignment::{Alignment, Options, align, align_from, distance};
pub use outline::Outline;
pub use problem::Weights;
pub use search::Search;
