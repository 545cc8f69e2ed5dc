//! Combining the pairings of both views, in each allowed orientation, into the pairing distance.

use super::cyclic_dtw::{CostTable, UnrolledView, free_pass, pinned_pass};
use super::descriptor::{Descriptor, View};
use super::rotation_bound::{RotationBound, cost_per_point};
use super::views::SAMPLES;
use fearless_simd::{dispatch, prelude::*};
use shapekin_geometry::PoseLimits;
use shapekin_geometry::simd::vector_level;

/// This is added to each view's spread before costs are divided by it. Lower makes noise on a
/// circle look large; higher favours plain shapes.
const SPREAD_FLOOR: f32 = 45.0;
/// The second view's weight in the soft minimum. Higher confuses shapes that differ by a stretch.
const PLAIN_VIEW_WEIGHT: f32 = 0.25;
/// The weight of a difference in elongation. Lower confuses a square with a long rectangle, which
/// look alike in the second view; higher undoes that view's tolerance of a stretch.
const ELONGATION_WEIGHT: f32 = 0.1;
/// The weight of a difference in how far the farthest point sticks out. Lower overlooks a spike or
/// a handle; higher splits classes with bent limbs.
const REACH_WEIGHT: f32 = 0.1;
/// The distance added for each radian past a bound on rotation.
const EXCESS_WEIGHT: f32 = 1.0;

/// The distance between two shapes, and whether they are nearest as mirror images.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    pub distance: f32,
    pub mirrored: bool,
}

/// The pairing distance of two shapes that are both closed or both open. It does not use their
/// vectors, and is symmetric to the last bit.
pub fn pairing_distance(a: &Descriptor, b: &Descriptor, limits: &PoseLimits) -> Comparison {
    // The pairing treats its two sides differently, so the descriptors' content decides which shape
    // takes which side. Between copies, their poses decide.
    let pose = |shape: &Descriptor| (shape.views[0].outline, shape.reflected);
    let order = a
        .content()
        .cmp(&b.content())
        .then_with(|| pose(a).cmp(&pose(b)));
    let (a, b) = if order.is_le() { (a, b) } else { (b, a) };
    dispatch!(vector_level(), simd => compare_in_order(simd, a, b, limits))
}

#[inline(always)]
fn compare_in_order<S: Simd>(
    simd: S,
    a: &Descriptor,
    b: &Descriptor,
    limits: &PoseLimits,
) -> Comparison {
    let pair = PreparedPair::new(a, b);
    let mut best = Comparison {
        distance: f32::INFINITY,
        mirrored: false,
    };
    // A ring keeps its winding, so it runs backwards exactly when it is reflected. An open curve
    // may also run against that rule.
    for against in [false, true]
        .into_iter()
        .take(if a.is_closed() { 1 } else { 2 })
    {
        let plain = Attempt::new(simd, a, b, limits, false, against);
        if limits.mirror {
            let mirrored = Attempt::new(simd, a, b, limits, true, against);
            pair.improve(simd, [&plain, &mirrored], &mut best);
        } else {
            pair.improve(simd, [&plain], &mut best);
        }
    }
    best
}

/// The first shape in one orientation.
struct Attempt {
    views: [View; 2],
    mirrored: bool,
    /// For each view and shift, the radians by which the rotation exceeds its limit.
    excess: [[f32; SAMPLES]; 2],
}

impl Attempt {
    #[inline(always)]
    fn new<S: Simd>(
        simd: S,
        a: &Descriptor,
        b: &Descriptor,
        limits: &PoseLimits,
        mirrored: bool,
        against: bool,
    ) -> Self {
        let reflected = mirrored != limits.flipped;
        let reflect = reflected ^ (a.reflected != b.reflected);
        let views = a.oriented_views(simd, reflect, reflect != against);
        let mut excess = [[0.0; SAMPLES]; 2];
        if limits.bounds_rotation() {
            let bound = RotationBound {
                neutral: limits.neutral_factor(reflected).re.signum() as f32,
                max_rotation: limits.max_rotation as f32,
            };
            for view in 0..2 {
                excess[view] = bound.excess(&views[view], &b.views[view]);
            }
        }
        Self {
            views,
            mirrored,
            excess,
        }
    }
}

/// The terms of a comparison that stay the same while the first shape is mirrored and reversed.
struct PreparedPair {
    is_closed: bool,
    unrolled: [UnrolledView; 2],
    /// For each view, the distance that one unit of cost stands for.
    scales: [f32; 2],
    /// The distance due to the differences in elongation and in reach.
    proportions: f32,
}

impl PreparedPair {
    #[inline(always)]
    fn new(a: &Descriptor, b: &Descriptor) -> Self {
        let scale = |view: usize| {
            let spreads =
                (a.views[view].spread + SPREAD_FLOOR) * (b.views[view].spread + SPREAD_FLOOR);
            1.0 / (SAMPLES as f32 * spreads.sqrt())
        };
        Self {
            is_closed: a.is_closed(),
            unrolled: [
                UnrolledView::new(&b.views[0]),
                UnrolledView::new(&b.views[1]),
            ],
            scales: [scale(0), scale(1)],
            proportions: ELONGATION_WEIGHT * (a.elongation - b.elongation).abs()
                + REACH_WEIGHT * (a.reach - b.reach).abs(),
        }
    }

    /// Replaces `best` with the nearest of these attempts, if that is nearer. Between equals, the
    /// one that is not mirrored wins.
    #[inline(always)]
    fn improve<S: Simd, const N: usize>(
        &self,
        simd: S,
        attempts: [&Attempt; N],
        best: &mut Comparison,
    ) {
        let mut tables = [const { [CostTable::EMPTY; N] }; 2];
        let (mut shifts, mut free_totals) = ([[0; 2]; N], [[0; 2]; N]);
        for (view, tables) in tables.iter_mut().enumerate() {
            let (mut views, mut rotation_costs) =
                ([&attempts[0].views[view]; N], [[0; SAMPLES]; N]);
            for (i, attempt) in attempts.iter().enumerate() {
                views[i] = &attempt.views[view];
                rotation_costs[i] = cost_per_point(&attempt.excess[view]);
            }
            let totals = free_pass(simd, views, &self.unrolled[view], &rotation_costs, tables);
            for (i, (totals, attempt)) in totals.iter().zip(attempts).enumerate() {
                if self.is_closed {
                    shifts[i][view] =
                        cheapest(|shift| self.in_view(attempt, view, shift, totals[shift]));
                }
                free_totals[i][view] = totals[shifts[i][view]];
            }
        }
        let combine = |i: usize, totals: [u16; 2]| {
            let in_view =
                |view: usize| self.in_view(attempts[i], view, shifts[i][view], totals[view]);
            soft_minimum(in_view(0), in_view(1)) + self.proportions
        };
        // The pinned pass never costs less than the free pass. So the more promising attempt goes
        // first, and the other has often lost already.
        let lower_bound = |i: usize| combine(i, free_totals[i]);
        let first = usize::from(lower_bound(N - 1) < lower_bound(0));
        for i in (0..N).map(|i| (first + i) % N) {
            let mirrored = attempts[i].mirrored;
            let beats_best = |distance: f32| (distance, mirrored) < (best.distance, best.mirrored);
            if beats_best(lower_bound(i)) {
                let distance = combine(
                    i,
                    pinned_pass(simd, [&tables[0][i], &tables[1][i]], shifts[i]),
                );
                if beats_best(distance) {
                    *best = Comparison { distance, mirrored };
                }
            }
        }
    }

    /// The distance that a pairing's `total` stands for in one view, at this shift.
    #[inline(always)]
    fn in_view(&self, attempt: &Attempt, view: usize, shift: usize, total: u16) -> f32 {
        f32::from(total) * self.scales[view] + EXCESS_WEIGHT * attempt.excess[view][shift]
    }
}

/// The first shift of least cost. Costs are not negative, so their bits sort as they do, and the
/// shift can ride in the low bits of one integer minimum.
#[inline(always)]
fn cheapest(cost: impl Fn(usize) -> f32) -> usize {
    let mut least = u32::MAX;
    for shift in 0..SAMPLES {
        least = least.min(cost(shift).to_bits() & !(SAMPLES as u32 - 1) | shift as u32);
    }
    least as usize % SAMPLES
}

/// Computes (first⁻⁴ + weight × second⁻⁴)^(−1/4), which is small if either view fits well.
#[inline(always)]
fn soft_minimum(first: f32, second: f32) -> f32 {
    let fourth = |x: f32| (x * x) * (x * x);
    let weighted = fourth(second) + PLAIN_VIEW_WEIGHT * fourth(first);
    first * second / weighted.sqrt().sqrt().max(f32::MIN_POSITIVE)
}
