//! The context distance between whole shapes.
//!
//! Each of 64 points on an outline is described by where the rest of the outline lies as seen from
//! it. Two outlines are as far apart as the cheapest elastic pairing of their points. That is done
//! in two views: the outline as it is, and blurred, with its slits and most of its stretch taken
//! out.

mod contour_field;
mod cyclic_dtw;
mod descriptor;
mod distance;
mod rotation_bound;
mod sketch;
mod views;

pub use descriptor::Descriptor;
pub use distance::{Comparison, compare};
pub use sketch::Sketch;
