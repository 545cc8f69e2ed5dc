//! Keeping a pairing within a bound on rotation.
//!
//! The bound acts on the shifts before the best is chosen. Checking the winner afterwards would
//! lose a symmetric shape, whose best shift is one of several that are equally good.

use super::descriptor::View;
use super::views::SAMPLES;
use num_complex::Complex32;
use std::array::from_fn;

/// Radians by which the rounded outlines may misjudge a rotation.
const ROUNDING: f32 = 0.005;

/// A pairing may stray this far past the bound on its way, in radians, as a bent limb makes it.
const LEEWAY: f32 = 0.3;

/// The cost at each point for each radian beyond the leeway. Lower lets a pairing begin within the
/// bound and slip over to a forbidden pose.
const TOLL: f32 = 400.0;

/// For each shift, the radians by which its rotation passes `bound`. The rotation is measured from
/// `neutral`, which is 1 or −1.
#[inline(always)]
pub fn excess(a: &View, b: &View, neutral: f32, bound: f32) -> [f32; SAMPLES] {
    let [xs, ys] = b.outline.map(|axis| [axis.map(f32::from); 2]);
    let (mut along, mut across) = ([0.0; SAMPLES], [0.0; SAMPLES]);
    for i in 0..SAMPLES {
        let (x, y) = (f32::from(a.outline[0][i]), f32::from(a.outline[1][i]));
        let (xs, ys) = (
            &xs.as_flattened()[i..][..SAMPLES],
            &ys.as_flattened()[i..][..SAMPLES],
        );
        for shift in 0..SAMPLES {
            along[shift] += x * xs[shift] + y * ys[shift];
            across[shift] += x * ys[shift] - y * xs[shift];
        }
    }
    from_fn(|shift| {
        let rotation = (Complex32::new(along[shift], across[shift]) * neutral).arg();
        (rotation.abs() - bound - ROUNDING).max(0.0)
    })
}

#[inline(always)]
pub fn toll(excess: &[f32; SAMPLES]) -> [u8; SAMPLES] {
    excess.map(|radians| (TOLL * (radians - LEEWAY)) as u8)
}
