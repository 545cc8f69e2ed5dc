//! Points.

use num_complex::Complex32;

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

#[inline]
pub fn narrow(z: Point) -> Complex32 {
    Complex32::new(z.re as f32, z.im as f32)
}

#[inline]
pub fn widen(z: Complex32) -> Point {
    Point::new(z.re.into(), z.im.into())
}
