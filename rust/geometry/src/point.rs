//! Points as complex numbers, and the vector products that complex numbers lack.

use num_complex::Complex32;
use std::f32::consts::{FRAC_PI_2, PI};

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

/// The angle of a vector, to within 0.00002 radians. Unlike `arg`, it vectorises, and gives the
/// same bits on every machine. The polynomial is Abramowitz and Stegun's formula 4.4.47.
///
/// ```
/// for angle in (-31..=31).map(|tenths| tenths as f32 / 10.0) {
///     let z = num_complex::Complex32::from_polar(7.0, angle);
///     assert!((shapekin_geometry::fast_angle(z) - angle).abs() < 2e-5);
/// }
/// ```
#[inline(always)]
pub fn fast_angle(z: Complex32) -> f32 {
    let (x, y) = (z.re.abs(), z.im.abs());
    let slope = x.min(y) / x.max(y).max(f32::MIN_POSITIVE);
    let square = slope * slope;
    let higher = 0.180_141 + square * (-0.085_133 + square * 0.020_835_1);
    let in_octant = slope * (0.999_866 + square * (-0.330_299_5 + square * higher));
    let in_quadrant = if y > x {
        FRAC_PI_2 - in_octant
    } else {
        in_octant
    };
    if z.re < 0.0 {
        PI - in_quadrant
    } else {
        in_quadrant
    }
    .copysign(z.im)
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
