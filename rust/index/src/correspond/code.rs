//! A part as a point in part space, whatever its position, rotation and size.
//!
//! As in the paper, the part's ends go to (0, 0) and (1, 0) and it is sampled evenly. What is left
//! after the straight line between the ends is a sum of sine waves, and the first few are the code.

use num_complex::Complex32;
use shapekin_geometry::t;
use std::f32::consts::{PI, SQRT_2};
use std::sync::LazyLock;

/// Points taken from each part (the paper's α).
pub const SAMPLES: usize = 32;
pub const DIMENSIONS: usize = 16;
pub const WAVES: usize = DIMENSIONS / 2;

/// Whole numbers, in a vector no longer than `RADIUS`. A mirror image has the same first half, and
/// the second half negated.
pub type Code = [f32; DIMENSIONS];

/// Every sum in a squared distance stays under 2²⁴, so f32 holds it exactly on any processor.
pub const RADIUS: f32 = 2040.0;

pub fn mirrored(code: &Code) -> Code {
    std::array::from_fn(|i| if i < WAVES { code[i] } else { -code[i] })
}

/// The code of evenly spaced points.
pub fn encode(points: &[Complex32; SAMPLES]) -> Code {
    // Each wave is weighted by its order, which compares slopes: a bent limb changes them little.
    static BASIS: LazyLock<[[f32; WAVES]; SAMPLES]> = LazyLock::new(|| {
        let steps = (SAMPLES - 1) as f32;
        let wave = |i: usize, order: f32| {
            order.powf(t!("W", 1) as f32) * SQRT_2 / steps * (PI * order * i as f32 / steps).sin()
        };
        std::array::from_fn(|i| std::array::from_fn(|k| wave(i, (k + 1) as f32)))
    });
    let chord = points[SAMPLES - 1] - points[0];
    let step = chord / (SAMPLES - 1) as f32;
    let (mut x, mut y) = ([0.0; WAVES], [0.0; WAVES]);
    for (i, (point, waves)) in points.iter().zip(&*BASIS).enumerate() {
        let offset = point - points[0] - step * i as f32;
        for k in 0..WAVES {
            x[k] += offset.re * waves[k];
            y[k] += offset.im * waves[k];
        }
    }
    // Dividing by the chord alone would blow up a part whose ends nearly meet.
    let size = chord.norm_sqr() * t!("NORM", 1) as f32
        + x.iter().zip(y).map(|(x, y)| x * x + y * y).sum::<f32>();
    let scale = RADIUS / (size * chord.norm_sqr()).sqrt().max(f32::EPSILON.powi(4));
    let mut code = [0.0; DIMENSIONS];
    for k in 0..WAVES {
        let Complex32 {
            re: along,
            im: across,
        } = Complex32::new(x[k], y[k]) * (chord.conj() * scale);
        (code[k], code[WAVES + k]) = if k % 2 == 0 {
            (across, along)
        } else {
            (along, across)
        };
    }
    rounded(code)
}

/// By adding a number too large to keep a fraction, since `f32::round` is a slow call on plain x86-64.
pub fn rounded(code: Code) -> Code {
    const WHOLE: f32 = 1.5 / f32::EPSILON;
    code.map(|value| (value + WHOLE) - WHOLE)
}
