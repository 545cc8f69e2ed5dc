//! Tracing contours from pixels. The centre of the pixel in column x and row y is the point (x, y).
//!
//! 1. [`flat_contrast`] for a mask, or [`photo_contrast`] for a photo, measures how far each
//!    pixel's colour is from the background's.
//! 2. The caller picks the *level*: the contrast above which a pixel belongs to an object. For a
//!    photo it does so on a small copy, which [`shrink()`] makes.
//! 3. [`trace`] encodes the pixels above the level as runs, links the ends of the runs into nested
//!    rings, places each ring to a fraction of a pixel, and smooths away the staircase.
//!
//! [`trace_labels`] does the last step for an image in which each object has its own integer label.

mod flat;
mod objects;
mod photo;
mod raster;
mod rings;
mod runs;
mod shrink;
mod staircase;

pub use flat::flat_contrast;
pub use objects::{AreaLimit, DustLimits, Object, Trace, trace, trace_labels};
pub use photo::{Background, ContrastValue, photo_contrast};
pub use raster::Raster;
pub use shrink::shrink;
