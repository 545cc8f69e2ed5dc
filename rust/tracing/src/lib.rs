//! Tracing contours from pixels. The centre of the pixel in column x and row y is the point (x, y).
//!
//! 1. [`contrast()`] measures how far each pixel's colour is from the background's.
//! 2. [`choose_level`] picks the *level*: the threshold of contrast above which a pixel belongs to
//!    an object.
//! 3. [`trace`] encodes the pixels above the level as runs, links the ends of the runs into nested
//!    rings, places each ring to a fraction of a pixel, and smooths away the staircase.
//!
//! [`trace_labels`] does the last step for an image in which each object has its own integer label.

mod contrast;
mod level;
mod objects;
mod raster;
mod rings;
mod runs;
mod staircase;

pub use contrast::contrast;
pub use level::choose_level;
pub use objects::{MinimumAreas, Object, trace, trace_labels};
pub use raster::Raster;
