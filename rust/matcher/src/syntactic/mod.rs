//! The syntactic curve matcher of Yoram Gdalyahu and Daphna Weinshall, "Flexible syntactic matching
//! of curves".
//!
//! Two polygons are read as strings of *segments*, and an *edit* turns one string into the other:
//!
//! - A *substitution* pairs a segment of each string, and earns their similarity in length and
//!   direction. Several consecutive segments may first be *merged* into their vector sum.
//! - A *gap* skips segments of one string. It earns a little for each, less a cost for the
//!   *interruption*.
//!
//! The sum of the earnings is the edit's *gain*. Similarity is measured relative to a *reference
//! pair*, one segment of each polygon, which fixes the rotation and the scale between them.
//!
//! `problem` defines the strings and their similarity, and `edit_table` finds the best edit for one
//! reference pair. `a_star` searches the reference pairs, either all of them or those that
//! `statistical_filter` leaves. `outlier_elimination` fits a similarity to the matched vertices.
//!
//! This module holds the paper's method alone; [`crate::align`] applies it to shapes.
//! docs/syntactic-matcher.md maps each of the paper's equations to its function, and lists where
//! the code departs from the paper.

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
pub(crate) use edit_table::{MAX_SEGMENTS, Substitution};
pub(crate) use outlier_elimination::{RobustFit, eliminate_outliers};
pub(crate) use problem::{EditProblem, SegmentString};
pub(crate) use statistical_filter::survivors;
