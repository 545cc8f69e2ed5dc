//! Plane geometry that every other crate builds on.
//!
//! These terms are used throughout:
//!
//! - A *point* is a complex number x + iy, so multiplying by a complex number turns and scales it.
//! - A *contour* is a path of straight edges. A closed contour is a *ring*, and the other kind is
//!   an *open curve*.
//! - A *shape* is one or more contours. The largest is its *main contour*, and the others are holes
//!   or separate pieces.
//! - A *share* is a position on a contour: the arc length from its start over its whole length.
//!   More generally, the word means a fraction from 0 to 1.
//! - The *radius* of a contour is its RMS distance from its centre. Tolerances are given in radii,
//!   so that they do not depend on a shape's size.
//! - A *pose* is the mirroring, rotation and scale that take one shape onto another.

mod blur;
mod chords;
mod contour;
mod convex_hull;
mod even_points;
mod frame;
mod holes;
mod linear_solver;
mod local_limits;
mod measurements;
mod nearest;
mod orientation;
mod point;
mod polyline;
mod pose;
mod pose_fit;
mod shape;
mod similarity;
mod split_points;
mod standard;

pub mod interrupt;
pub mod key_points;
pub mod polygon;
pub mod simd;

pub use blur::blurred;
pub use chords::{chord_directions, direction, edge_lengths};
pub use contour::{Contour, map_to_points};
pub use convex_hull::{Rectangle, convex_hull, least_rectangle};
pub use even_points::{EVEN_STEPS, EvenPoints};
pub use frame::{Frame, FramedShape};
pub use holes::holes;
pub use linear_solver::solve_positive_definite;
pub use local_limits::LocalLimits;
pub use measurements::Measurements;
pub use nearest::{
    EdgeWalker, Farthest, FarthestSearch, Nearest, NearestPointTree, SeedGrid, WalkSeeds, project,
};
pub use orientation::Orientation;
pub use point::{Point, cross, dot, fast_angle, magnitude, narrow, widen};
pub use polyline::{Polyline, interpolate};
pub use pose::{Pose, PoseLimits};
pub use pose_fit::{ClearanceFit, PoseFit, RigidFit, SimilarityFit};
pub use shape::{PackedLayout, Shape, ShapeError};
pub use similarity::{Similarity, Similarity32};
pub use split_points::SplitPoints;
pub use standard::StandardContour;
