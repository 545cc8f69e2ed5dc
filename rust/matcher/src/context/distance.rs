//! From the pairings of both views, in each allowed mirror and direction, to one distance.

use super::cyclic_dtw::{CostTable, UnrolledView, pinned_pass};
use super::descriptor::Descriptor;
use super::views::SAMPLES;
use super::{contour_field, rotation_bound};
use fearless_simd::{dispatch, prelude::*};
use shapekin_geometry::PoseLimits;
use shapekin_geometry::simd::vector_level;

/// Added to each spread. Lower makes noise on a circle look large; higher favours plain shapes.
const SPREAD_FLOOR: f32 = 45.0;
/// The second view's weight in the soft minimum. Higher confuses shapes that differ by a stretch.
const PLAIN_VIEW_WEIGHT: f32 = 0.25;
/// Keeps a square from a long rectangle, which the second view cannot tell apart.
const ELONGATION_WEIGHT: f32 = 0.1;
/// Tells a shape with a spike or a handle from one without. Higher splits classes with bent limbs.
const REACH_WEIGHT: f32 = 0.1;
/// Higher splits classes whose pictures have stray holes; lower confuses a washer with a disc.
const CONTOUR_FIELD_WEIGHT: f32 = 0.15;
/// The distance added for each radian past a bound on rotation.
const EXCESS_WEIGHT: f32 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    pub distance: f32,
    pub mirrored: bool,
}

/// The context distance of two shapes, both closed or both open. It is symmetric to the last bit.
/// The bound on scale is not applied here.
pub fn compare(a: &Descriptor, b: &Descriptor, limits: &PoseLimits) -> Comparison {
    // The pairing treats its two sides differently, so their content decides which is which.
    // Between copies, their poses decide.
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
    let mut costs = [CostTable::EMPTY, CostTable::EMPTY];
    let mut best = Comparison {
        distance: f32::INFINITY,
        mirrored: false,
    };
    for reflected in limits.reflections() {
        let reflect = reflected ^ (a.reflected != b.reflected);
        // A ring keeps its winding, so it runs backwards exactly when it is reflected.
        for reverse in [reflect, !reflect]
            .into_iter()
            .take(if a.is_closed() { 1 } else { 2 })
        {
            let neutral = limits.neutral_factor(reflected).re.signum() as f32;
            let bound = limits
                .bounds_rotation()
                .then_some((neutral, limits.max_rotation as f32));
            let a = if reflect || reverse {
                &a.rearranged(reflect, reverse)
            } else {
                a
            };
            let distance = pair.distance(simd, a, bound, &mut costs, best.distance);
            if distance < best.distance {
                best = Comparison {
                    distance,
                    mirrored: reflected != limits.flipped,
                };
            }
        }
    }
    best
}

/// What stays the same while the first shape is mirrored and reversed.
struct PreparedPair<'a> {
    b: &'a Descriptor,
    unrolled: [UnrolledView; 2],
    /// For each view, the distance that one unit of cost stands for.
    scales: [f32; 2],
    proportions: f32,
    roughness_factor: f32,
    has_other_contours: bool,
}

impl<'a> PreparedPair<'a> {
    #[inline(always)]
    fn new(a: &Descriptor, b: &'a Descriptor) -> Self {
        let scale = |view: usize| {
            let spreads =
                (a.views[view].spread + SPREAD_FLOOR) * (b.views[view].spread + SPREAD_FLOOR);
            1.0 / (SAMPLES as f32 * spreads.sqrt())
        };
        Self {
            b,
            unrolled: [
                UnrolledView::new(&b.views[0]),
                UnrolledView::new(&b.views[1]),
            ],
            scales: [scale(0), scale(1)],
            proportions: ELONGATION_WEIGHT * (a.elongation - b.elongation).abs()
                + REACH_WEIGHT * (a.reach - b.reach).abs(),
            roughness_factor: a.roughness_factor * b.roughness_factor,
            has_other_contours: a.contour_field != [0; SAMPLES] || b.contour_field != [0; SAMPLES],
        }
    }

    /// The distance from `a` as it is arranged, or some value of at least `to_beat`.
    #[inline(always)]
    fn distance<S: Simd>(
        &self,
        simd: S,
        a: &Descriptor,
        rotation_bound: Option<(f32, f32)>,
        costs: &mut [CostTable; 2],
        to_beat: f32,
    ) -> f32 {
        let mut contour_field = [0.0; SAMPLES];
        if self.has_other_contours {
            contour_field = contour_field::differences(&a.contour_field, &self.b.contour_field)
                .map(|mean| CONTOUR_FIELD_WEIGHT * mean);
        }
        let (mut shifts, mut free, mut rotation_penalty) = ([0; 2], [0; 2], [0.0; 2]);
        for view in 0..2 {
            let (mut excess, mut toll) = ([0.0; SAMPLES], [0; SAMPLES]);
            if let Some((neutral, bound)) = rotation_bound {
                excess =
                    rotation_bound::excess(&a.views[view], &self.b.views[view], neutral, bound);
                toll = rotation_bound::toll(&excess);
            }
            let totals = costs[view].free_pass(simd, &a.views[view], &self.unrolled[view], &toll);
            if a.is_closed() {
                // The field of holes is sampled on the first view alone.
                let field_weight = if view == 0 { 1.0 } else { 0.0 };
                shifts[view] = cheapest(|shift| {
                    f32::from(totals[shift]) * self.scales[view]
                        + EXCESS_WEIGHT * excess[shift]
                        + field_weight * contour_field[shift]
                });
            }
            free[view] = totals[shifts[view]];
            rotation_penalty[view] = EXCESS_WEIGHT * excess[shifts[view]];
        }
        let combine = |totals: [u16; 2]| {
            let view =
                |view: usize| f32::from(totals[view]) * self.scales[view] + rotation_penalty[view];
            (soft_minimum(view(0), view(1)) + self.proportions + contour_field[shifts[0]])
                * self.roughness_factor
        };
        // Pinning can only add to the cost.
        let at_least = combine(free);
        if at_least >= to_beat {
            at_least
        } else {
            combine(pinned_pass(simd, costs, shifts))
        }
    }
}

/// The first shift of least cost. Costs are not negative, so their bits sort as they do.
#[inline(always)]
fn cheapest(cost: impl Fn(usize) -> f32) -> usize {
    let mut least = u32::MAX;
    for shift in 0..SAMPLES {
        least = least.min(cost(shift).to_bits() & !(SAMPLES as u32 - 1) | shift as u32);
    }
    least as usize % SAMPLES
}

/// (first⁻⁴ + weight × second⁻⁴)^(−1/4): a good fit in either view is enough.
#[inline(always)]
fn soft_minimum(first: f32, second: f32) -> f32 {
    let fourth = |x: f32| (x * x) * (x * x);
    let weighted = fourth(second) + PLAIN_VIEW_WEIGHT * fourth(first);
    first * second / weighted.sqrt().sqrt().max(f32::MIN_POSITIVE)
}
