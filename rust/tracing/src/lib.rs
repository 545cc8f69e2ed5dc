//! From pixels to contours. The centre of the pixel in column x and row y is the point (x, y).
//!
//! A picture becomes its `contrast` with the ground, `choose_level` finds where the objects begin,
//! the pixels above that level become runs, and the runs are linked into rings and smoothed.

mod contrast;
mod level;
mod objects;
mod raster;
mod rings;
mod runs;
mod staircase;

pub use contrast::contrast;
pub use level::choose_level;
pub use objects::{Dust, Object, trace, trace_labels};
pub use raster::Raster;
