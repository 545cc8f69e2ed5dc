//! The context distance between whole shapes.
//!
//! It joins three measures that make different mistakes: the Euclidean distance between the shapes'
//! learned [`Vector`]s, the [`region`](crate::region) distance, and the *pairing distance*.
//!
//! Each of 64 points on an outline is described by its *context*: the directions in which points
//! farther along the outline lie, and how rough the outline is nearby. Each of these numbers is one
//! *channel*. The pairing distance is the cost of the cheapest elastic pairing of two outlines'
//! points, found by cyclic dynamic time warping.
//!
//! The pairing is found in two *views*. The first is the outline as it is. The second is blurred,
//! and has its slits filled and most of its elongation removed. A good fit in either view is
//! enough.
//!
//! A *shift* is the offset between paired points: at shift s, point i of one outline is paired with
//! point i + s of the other.
//!
//! ```
//! use shapekin_geometry::{Contour, Point, PoseLimits, Shape};
//! use shapekin_matcher::context::{Descriptor, compare};
//!
//! let describe = |corners: &[Point]| {
//!     Descriptor::of(&Shape::from(Contour::new(corners.to_vec(), true)))
//! };
//! let corners = [Point::ZERO, Point::new(4.0, 0.0), Point::new(0.0, 3.0)];
//! let triangle = describe(&corners);
//! let turned = describe(&corners.map(|z| z * Point::I));
//! let square = describe(&[Point::ZERO, Point::ONE, Point::new(1.0, 1.0), Point::I]);
//! let distance = |other| compare(&triangle, other, &PoseLimits::FREE).distance;
//! assert!(distance(&turned) < 0.01 && distance(&square) > 0.1);
//! ```

mod blend;
mod cyclic_dtw;
mod descriptor;
mod distance;
mod main_contour;
mod rotation_bound;
mod slits;
mod vector;
mod views;

pub use blend::{compare, is_near_by_region, region_distance};
pub use descriptor::Descriptor;
pub use distance::{Comparison, pairing_distance};
pub use vector::{DIMENSIONS, FEATURES, Features, Vector};
pub use views::SAMPLES;
