//! Contours, resampling and similarity fits. Points are complex numbers, x + iy.

mod contour;
mod even_points;
mod frame;
mod holes;
mod linear_solver;
mod local_limits;
mod nearest;
mod orientation;
mod point;
mod polyline;
mod pose;
mod shape;
mod similarity;
mod split_points;
mod standard;

pub mod key_points;
pub mod polygon;
pub mod simd;

pub use contour::Contour;
pub use even_points::{EVEN_STEPS, EvenPoints};
pub use frame::{Frame, Framed};
pub use holes::holes;
pub use linear_solver::solve_positive_definite;
pub use local_limits::Bounds;
pub use nearest::{EdgeWalker, Nearest};
pub use orientation::Reading;
pub use point::{Point, cross, dot, magnitude, narrow, widen};
pub use polyline::Curve;
pub use pose::{Pose, PoseLimits};
pub use shape::{Layout, Shape, ShapeError};
pub use similarity::{Map, Similarity};
pub use split_points::Samples;
pub use standard::Standard;
