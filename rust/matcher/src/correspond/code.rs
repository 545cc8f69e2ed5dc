//! A part as a point in part space, whatever its position, rotation and size.
//!
//! As in the paper, the part's ends go to (0, 0) and (1, 0) and it is sampled evenly. What is left
//! after the straight line between the ends is a sum of sine waves, and the first few are the code.

use fearless_simd::{Simd, dispatch, f32x8, f64x4, prelude::*};
use num_complex::Complex32;
use shapekin_geometry::simd::vector_level;
use std::array::from_fn;
use std::f64::consts::{PI, SQRT_2};
use std::sync::LazyLock;

/// Points taken from each part (the paper's α).
pub const SAMPLES: usize = 32;
const STEP: f32 = 1.0 / (SAMPLES - 1) as f32;
pub const DIMENSIONS: usize = 16;
pub const WAVES: usize = DIMENSIONS / 2;

/// Whole numbers, in a vector no longer than `RADIUS`. A mirror image has the same first half, and
/// the second half negated.
pub type PartCode = [f32; DIMENSIONS];

/// Every sum in a squared distance stays under 2²⁴, so f32 holds it exactly on any processor.
pub const RADIUS: f32 = 2040.0;

pub fn mirrored(code: &PartCode) -> PartCode {
    let mut image = *code;
    image[WAVES..].iter_mut().for_each(|value| *value = -*value);
    image
}

/// The code nearest to the mean of at least one.
pub fn mean<'a>(codes: impl IntoIterator<Item = &'a PartCode>) -> PartCode {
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
pub fn encode(points: &[Complex32; SAMPLES]) -> PartCode {
    let chord = points[SAMPLES - 1] - points[0];
    let [odd, even] = waves(points);
    let power: f32 = odd
        .iter()
        .zip(&even)
        .map(|(odd, even)| odd.norm_sqr() + even.norm_sqr())
        .sum();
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
fn waves(points: &[Complex32; SAMPLES]) -> [[Complex32; WAVES / 2]; 2] {
    let basis = &*BASIS;
    dispatch!(vector_level(), simd => {
        let mut sums = [f32x8::splat(simd, 0.0); 2];
        let (first, last) = (repeated(simd, points[0]), repeated(simd, points[SAMPLES - 1]));
        for (i, [odd, even]) in basis.iter().enumerate().skip(1) {
            let line = (last - first) * (i as f32 * STEP);
            let early = repeated(simd, points[i]) - first - line;
            let late = repeated(simd, points[SAMPLES - 1 - i]) - last + line;
            sums[0] += (early + late) * f32x8::load_array_ref(simd, odd);
            sums[1] += (early - late) * f32x8::load_array_ref(simd, even);
        }
        bytemuck::cast([sums[0].to_array(), sums[1].to_array()])
    })
}

#[inline(always)]
fn repeated<S: Simd>(simd: S, point: Complex32) -> f32x8<S> {
    f64x4::splat(simd, bytemuck::cast(point)).bitcast()
}

/// For the first half of the samples, the odd and the even waves, each once for x and once for y.
/// A wave is weighted by its order, so that codes compare slopes, which a bent limb changes little.
static BASIS: LazyLock<[[[f32; WAVES]; 2]; SAMPLES / 2]> = LazyLock::new(|| {
    let wave = |i: usize, order: usize| {
        let angle = PI * (order * i) as f64 / (SAMPLES - 1) as f64;
        (order as f64 * SQRT_2 * angle.sin()) as f32 * STEP
    };
    from_fn(|i| from_fn(|parity| from_fn(|lane| wave(i, lane / 2 * 2 + parity + 1))))
});

/// By adding a number too large to keep a fraction: `f32::round` is a slow call on plain x86-64.
fn rounded(mut code: PartCode) -> PartCode {
    const WHOLE: f32 = 1.5 / f32::EPSILON;
    code.iter_mut()
        .for_each(|value| *value = (*value + WHOLE) - WHOLE);
    code
}
