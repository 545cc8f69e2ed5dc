//! What the warp compares at each point: where it is, which way it heads, and how the curve bends.

use fearless_simd::{Simd, f32x8, i16x16, i32x8, prelude::*};
use shapekin_geometry::SplitPoints;
use shapekin_geometry::simd::load;

/// Columns ahead and behind to which the bend is measured, from the tip of a finger to a limb.
const OFFSETS: [usize; 3] = [4, 8, 20];
/// Columns of context that a point needs on either side.
pub const CONTEXT: usize = OFFSETS[2];

pub const POSITION: std::ops::Range<usize> = 0..2;
pub const HEADING: std::ops::Range<usize> = 2..4;
pub const BEND: std::ops::Range<usize> = 4..10;
pub const COUNT: usize = BEND.end;
pub const LANES: usize = 16;

/// The integer for a sine of 1, and for half a radius. The weights of a pass are relative to it.
const ONE: f32 = 64.0;
/// Farther than any match, and near enough for differences to fit in 16 bits.
const FAR: f32 = 8000.0;

/// One array for each feature, over a number of points that fills whole vectors.
pub struct WarpFeatures {
    values: Vec<i16>,
    count: usize,
}

impl WarpFeatures {
    /// The bends of `count` points that are `stride` columns apart, after their context.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, points: &SplitPoints, count: usize, stride: usize) -> Self {
        let mut features = Self {
            values: vec![0; COUNT * count],
            count,
        };
        let (context, span) = (CONTEXT / stride, 2 / stride);
        let tangents = points.directions(2 * span);
        for (k, offset) in OFFSETS
            .map(|offset| offset / stride)
            .into_iter()
            .enumerate()
        {
            let chords = points.directions(offset);
            for (side, first) in [context, context - offset].into_iter().enumerate() {
                features.fill(
                    simd,
                    BEND.start + 2 * k + side,
                    #[inline(always)]
                    |i| {
                        let at = i + context - span;
                        (load(simd, &tangents.x, at) * load(simd, &chords.y, i + first)
                            - load(simd, &tangents.y, at) * load(simd, &chords.x, i + first))
                            * ONE
                    },
                );
            }
        }
        features
    }

    /// Sets the positions, in units of `radius`, and the headings.
    #[inline(always)]
    pub fn place<S: Simd>(&mut self, simd: S, points: &SplitPoints, stride: usize, radius: f32) {
        let (context, span) = (CONTEXT / stride, 2 / stride);
        let tangents = points.directions(2 * span);
        let zoom = 2.0 * ONE / radius;
        for (k, (positions, headings)) in [(&points.x, &tangents.x), (&points.y, &tangents.y)]
            .into_iter()
            .enumerate()
        {
            self.fill(
                simd,
                POSITION.start + k,
                #[inline(always)]
                |i| {
                    (load(simd, positions, i + context) * zoom)
                        .min(FAR)
                        .max(-FAR)
                },
            );
            self.fill(
                simd,
                HEADING.start + k,
                #[inline(always)]
                |i| load(simd, headings, i + context - span) * ONE,
            );
        }
    }

    /// Makes these points unlike any other.
    pub fn exclude(&mut self, points: std::ops::Range<usize>) {
        for feature in [HEADING.start, BEND.start] {
            self.values[feature * self.count..][points.clone()].fill(8 * ONE as i16);
        }
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, feature: usize, value: impl Fn(usize) -> f32x8<S>) {
        let values = &mut self.values[feature * self.count..][..self.count];
        for (i, slots) in values.chunks_exact_mut(LANES).enumerate() {
            let low: i32x8<S> = value(i * LANES).round_ties_even().to_int();
            let high: i32x8<S> = value(i * LANES + 8).round_ties_even().to_int();
            let both: i16x16<S> = simd.saturating_narrow_i32x8(low, high);
            both.store_slice(slots);
        }
    }

    #[inline(always)]
    pub fn arrays<const N: usize>(&self) -> [&[i16]; N] {
        let mut arrays = [&self.values[..0]; N];
        for (feature, array) in arrays.iter_mut().enumerate() {
            *array = &self.values[feature * self.count..][..self.count];
        }
        arrays
    }
}
