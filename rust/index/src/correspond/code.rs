//! A part as a point in part space, whatever its position, rotation and size.
//!
//! As in the paper, the part's ends go to (0, 0) and (1, 0) and it is sampled evenly. What is left
//! after the straight line between the ends is a sum of sine waves, and the first few are the code.

use num_complex::Complex32;
use std::array::from_fn;
use std::f64::consts::{PI, SQRT_2};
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
    let mut image = *code;
    image[WAVES..].iter_mut().for_each(|value| *value = -*value);
    image
}

/// The code nearest to the mean of at least one.
pub fn mean<'a>(codes: impl IntoIterator<Item = &'a Code>) -> Code {
    let (mut sum, mut count) = ([0.0; DIMENSIONS], 0.0);
    for code in codes {
        sum.iter_mut()
            .zip(code)
            .for_each(|(sum, value)| *sum += value);
        count += 1.0;
    }
    rounded(sum.map(|value| value / count))
}

/// The code of evenly spaced points.
pub fn encode(points: &[Complex32; SAMPLES]) -> Code {
    let chord = points[SAMPLES - 1] - points[0];
    let [odd, even] = waves(points, chord);
    let power: f32 = odd.iter().chain(&even).map(Complex32::norm_sqr).sum();
    // Dividing by the chord alone would blow up a part whose ends nearly meet.
    let size = ((chord.norm_sqr() + power) * chord.norm_sqr()).sqrt();
    let into_frame = chord.conj() * (RADIUS / size.max(1e-15));
    let mut code = [0.0; DIMENSIONS];
    for k in 0..WAVES / 2 {
        let (odd, even) = (odd[k] * into_frame, even[k] * into_frame);
        [code[2 * k], code[2 * k + 1]] = [odd.im, even.re];
        [code[WAVES + 2 * k], code[WAVES + 2 * k + 1]] = [odd.re, even.im];
    }
    rounded(code)
}

/// The amplitudes of the odd waves, which are alike from either end, and of the even ones.
fn waves(points: &[Complex32; SAMPLES], chord: Complex32) -> [[Complex32; WAVES / 2]; 2] {
    const STEPS: f32 = (SAMPLES - 1) as f32;
    // Each wave is weighted by its order, which compares slopes: a bent limb changes them little.
    static BASIS: LazyLock<[[[f32; WAVES / 2]; 2]; SAMPLES / 2]> = LazyLock::new(|| {
        let wave = |i: usize, order: usize| {
            let angle = PI * (order * i) as f64 / f64::from(STEPS);
            (order as f64 * SQRT_2 * angle.sin()) as f32 / STEPS
        };
        from_fn(|i| from_fn(|parity| from_fn(|k| wave(i, 2 * k + parity + 1))))
    });
    let mut sums = [[0.0; WAVES / 2]; 4];
    for (i, [odd, even]) in BASIS.iter().enumerate().skip(1) {
        let line = chord * (i as f32 / STEPS);
        let (early, late) = (
            points[i] - points[0] - line,
            points[SAMPLES - 1 - i] - points[SAMPLES - 1] + line,
        );
        let (sum, difference) = (early + late, early - late);
        for k in 0..WAVES / 2 {
            sums[0][k] += sum.re * odd[k];
            sums[1][k] += sum.im * odd[k];
            sums[2][k] += difference.re * even[k];
            sums[3][k] += difference.im * even[k];
        }
    }
    let mut waves = [[Complex32::ZERO; WAVES / 2]; 2];
    for k in 0..WAVES / 2 {
        waves[0][k] = Complex32::new(sums[0][k], sums[1][k]);
        waves[1][k] = Complex32::new(sums[2][k], sums[3][k]);
    }
    waves
}

/// By adding a number too large to keep a fraction: `f32::round` is a slow call on plain x86-64.
fn rounded(mut code: Code) -> Code {
    const WHOLE: f32 = 1.5 / f32::EPSILON;
    code.iter_mut()
        .for_each(|value| *value = (*value + WHOLE) - WHOLE);
    code
}
