//! Gdalyahu and Weinshall's syntactic curve matcher ("Flexible syntactic matching of curves").
//!
//! An [`Outline`] is a contour with its polygon. [`align`] decides how two of them lie on each
//! other (`choice`), searches the reference pairs (`filter`, `search`) for the edit with the
//! greatest gain (`table`), and fits a similarity to the matched vertices (`outliers`).
//! docs/syntactic-matcher.md leads from each of the paper's equations to its function.

mod a_star;
mod edit_table;
mod outlier_elimination;
mod problem;
mod statistical_filter;
#[cfg(test)]
mod tests;

pub use a_star::Search;
pub use problem::Weights;

pub(crate) use a_star::Edit;
pub(crate) use edit_table::{MOST_SEGMENTS, Substitution};
pub(crate) use outlier_elimination::{RobustFit, eliminate_outliers};
pub(crate) use problem::{EditProblem, SegmentString};
pub(crate) use statistical_filter::survivors;
