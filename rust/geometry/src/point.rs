//! Points as complex numbers, and the vector products that complex numbers lack.

use num_complex::Complex32;

/// The point (x, y), as x + iy.
pub type Point = num_complex::Complex64;

/// The cross product. It is positive when `b` points to the left of `a`, with y up.
#[inline]
pub fn cross(a: Point, b: Point) -> f64 {
    a.re * b.im - a.im * b.re
}

/// The dot product.
#[inline]
pub fn dot(a: Point, b: Point) -> f64 {
    a.re * b.re + a.im * b.im
}

/// The length of a vector. This is several times faster than `Point::norm`, whose guard against
/// overflow is needless because a checked shape's coordinates are bounded.
#[inline]
pub fn magnitude(z: Point) -> f64 {
    z.norm_sqr().sqrt()
}

/// Rounds a point to single precision, in which the vector kernels work.
#[inline]
pub fn narrow(z: Point) -> Complex32 {
    Complex32::new(z.re as f32, z.im as f32)
}

/// Converts a single-precision point back to a [`Point`].
#[inline]
pub fn widen(z: Complex32) -> Point {
    Point::new(z.re.into(), z.im.into())
}
