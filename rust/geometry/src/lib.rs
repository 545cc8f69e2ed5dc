//! Contours, resampling and similarity fits. Points are complex numbers, x + iy.

pub mod key_points;
pub mod polygon;

mod contour;
mod pose;
mod shape;
mod similarity;
mod standard;
mod vector;

pub use contour::Contour;
pub use pose::{Pose, PoseLimits};
pub use shape::{Layout, Shape, ShapeError};
pub use similarity::Similarity;
pub use standard::Standard;
pub use vector::{supported_levels, vector_level};

pub type Point = num_complex::Complex64;

/// Positive when `b` points to the left of `a`, with y up.
#[inline]
pub fn cross(a: Point, b: Point) -> f64 {
    a.re * b.im - a.im * b.re
}

#[inline]
pub fn dot(a: Point, b: Point) -> f64 {
    a.re * b.re + a.im * b.im
}

/// Several times faster than `Point::norm`, whose guard against overflow a checked shape never needs.
#[inline]
pub fn magnitude(z: Point) -> f64 {
    z.norm_sqr().sqrt()
}
