//! The context distance between whole shapes.
//!
//! Each of 64 points on an outline is described by where the rest of the outline lies as seen from
//! it. Two outlines are as far apart as the cheapest elastic pairing of their points. That is done
//! in two views: the outline as it is, and blurred, with its slits and most of its stretch taken out.

mod describe;
mod distance;
mod extras;
mod sketch;
mod turning;
mod views;
mod warp;

pub use describe::Descriptor;
pub use distance::{Comparison, compare};
pub use sketch::Sketch;

/// Points described on each view. They are also the lanes of the vector code.
const SAMPLES: usize = 64;
