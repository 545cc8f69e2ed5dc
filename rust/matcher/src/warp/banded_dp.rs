//! Banded dynamic time warping with affine gap costs.
//!
//! Each row may be matched to any column in a *band* around its *guide*, or be left in a gap. A
//! path pays for the difference in features at each matched row, for advancing by other than two
//! columns a row, for each row in a gap, and for each end of a gap. Totals are 16-bit integers, so
//! a band fills three vectors.

use super::costs::{MAX_ROW_COST, PassWeights};
use super::features::{BEND, FEATURE_COUNT, HEADING, LANES, POSITION, WarpFeatures};
use fearless_simd::{Simd, i16x16, prelude::*};

const VECTORS: usize = 3;
/// The number of columns in the band. With fewer, a poor coarse match cannot be mended; more cost
/// time.
pub const BAND: usize = VECTORS * LANES;

/// The steps of stretch that are charged for advancing by 0, 1, 2 ... columns from one row to the
/// next. Columns are twice as dense as rows, so an advance of 2 is free.
const STRETCHES: [i16; 6] = [3, 1, 0, 1, 2, 4];
const ADVANCES: usize = STRETCHES.len();
/// A total above any real one, yet low enough that adding a cost to it cannot overflow.
const UNREACHABLE: i16 = 16_000;
/// Room on either side of a row of totals, for the band to move by.
const MARGIN: usize = BAND + ADVANCES;
/// The most that positions count as differing by, so that weighting cannot overflow.
const MAX_POSITION_DIFFERENCE: i16 = 512;

/// Where to search for one row.
#[derive(Clone, Copy)]
pub struct Guide {
    pub row: u32,
    /// The band's first column, as an index into the columns' features.
    pub first: u32,
    /// How far the band has moved since the row before.
    pub shift: i32,
}

/// The column at which the cheapest path matches a row.
#[derive(Clone, Copy)]
pub struct Step {
    /// The column, counted from the first of the band.
    pub offset: u8,
    pub cost: i16,
    /// Whether the step follows from the row before, with no gap or jump.
    pub joined: bool,
}

/// For each guide, its step on the cheapest path, or None if its row is in a gap.
#[inline(always)]
pub fn cheapest_path<S: Simd>(
    simd: S,
    rows: &WarpFeatures,
    columns: &WarpFeatures,
    guides: &[Guide],
    weights: &PassWeights,
) -> Vec<Option<Step>> {
    const STRIDE: usize = BAND + MARGIN;
    // Each row's totals are relative to the least of the row before, which keeps them in 16 bits.
    let mut totals = vec![UNREACHABLE; (guides.len() + 1) * STRIDE + MARGIN];
    let mut minima = Vec::with_capacity(guides.len() + 1);
    let advance_costs = STRETCHES.map(|steps| steps * weights.stretch);
    let rows: [&[i16]; FEATURE_COUNT] = rows.arrays();
    let columns: [&[i16]; FEATURE_COUNT] = columns.arrays();
    let mut least_of_row = RowMinima {
        matched: 0,
        in_gap: -weights.gap_end,
    };
    let window = |i: usize| {
        i * STRIDE
            + MARGIN.wrapping_add_signed(
                guides[i]
                    .shift
                    .clamp(-(BAND as i32), (BAND + ADVANCES) as i32) as isize,
            )
            + 1
            - ADVANCES
    };

    for (i, guide) in guides.iter().enumerate() {
        minima.push(least_of_row);
        let mut cost = [i16x16::splat(simd, 0); VECTORS];
        let (row, first) = (guide.row as usize, guide.first as usize);
        let position: [_; VECTORS] =
            differences(simd, &rows[POSITION], &columns[POSITION], row, first);
        let heading: [_; VECTORS] =
            differences(simd, &rows[HEADING], &columns[HEADING], row, first);
        for v in 0..VECTORS {
            cost[v] = position[v].min(MAX_POSITION_DIFFERENCE) * weights.position
                + heading[v] * weights.heading;
        }
        if weights.bend > 0 {
            let bend: [_; VECTORS] = differences(simd, &rows[BEND], &columns[BEND], row, first);
            for v in 0..VECTORS {
                cost[v] += bend[v] * weights.bend;
            }
        }
        let (done, rest) = totals.split_at_mut((i + 1) * STRIDE + MARGIN);
        let before = &done[window(i)..][..BAND + ADVANCES - 1];
        let outside = least_of_row.outside(weights);
        let mut least = i16x16::splat(simd, UNREACHABLE);
        for (v, slots) in rest[..BAND].chunks_exact_mut(LANES).enumerate() {
            let mut best = i16x16::splat(simd, UNREACHABLE);
            for (advance, &penalty) in advance_costs.iter().enumerate() {
                let from = &before[v * LANES + ADVANCES - 1 - advance..][..LANES];
                best = best.min(i16x16::from_slice(simd, from) + penalty);
            }
            let total = best.min(outside + weights.gap_end)
                + (cost[v].min(MAX_ROW_COST) - least_of_row.matched);
            total.store_slice(slots);
            least = least.min(total);
        }
        least_of_row = RowMinima {
            matched: least.reduce_min(),
            in_gap: outside + weights.gap - least_of_row.matched,
        };
    }
    minima.push(least_of_row);

    // Trace the path back from the last row.
    let totals_of = |i: usize| &totals[(i + 1) * STRIDE + MARGIN..][..BAND];
    let cheapest = |i: usize| {
        totals_of(i)
            .iter()
            .position(|&total| total == minima[i + 1].matched)
    };
    let mut path = vec![None; guides.len()];
    let mut place =
        cheapest(guides.len() - 1).filter(|_| least_of_row.matched <= least_of_row.in_gap);
    for i in (0..guides.len()).rev() {
        let least_of_row = minima[i];
        let mut joined = None;
        if let Some(offset) = place {
            let before = &totals[window(i) + offset..][..ADVANCES];
            // The total and the advance are packed into one number, so that finding the least needs
            // no branch.
            let ranked = |advance: usize| {
                (i32::from(before[ADVANCES - 1 - advance] + advance_costs[advance]) << 3)
                    | advance as i32
            };
            let best = (0..ADVANCES).map(ranked).fold(i32::MAX, i32::min);
            let (total, advance) = ((best >> 3) as i16, best & 7);
            let entry = least_of_row.outside(weights) + weights.gap_end;
            joined = (total <= entry).then(|| (offset as i32 + guides[i].shift - advance) as usize);
            let cost = totals_of(i)[offset] + least_of_row.matched - total.min(entry);
            path[i] = Some(Step {
                offset: offset as u8,
                cost,
                joined: joined.is_some(),
            });
        }
        place = joined.or_else(|| {
            (i > 0 && least_of_row.matched + weights.gap_end < least_of_row.in_gap)
                .then(|| cheapest(i - 1))?
        });
    }
    path
}

/// The least total of the paths that match a row, and of those that leave it in a gap.
#[derive(Clone, Copy)]
struct RowMinima {
    matched: i16,
    in_gap: i16,
}

impl RowMinima {
    /// The least total of being between runs after this row.
    #[inline(always)]
    fn outside(self, weights: &PassWeights) -> i16 {
        self.in_gap.min(self.matched + weights.gap_end)
    }
}

/// The L1 distances from a row to consecutive columns.
#[inline(always)]
fn differences<S: Simd, const N: usize>(
    simd: S,
    rows: &[&[i16]],
    columns: &[&[i16]],
    row: usize,
    first: usize,
) -> [i16x16<S>; N] {
    let mut sums = [i16x16::splat(simd, 0); N];
    for (own, others) in rows.iter().zip(columns) {
        let (own, others) = (
            i16x16::splat(simd, own[row]),
            &others[first..first + N * LANES],
        );
        for (v, sum) in sums.iter_mut().enumerate() {
            *sum += (i16x16::from_slice(simd, &others[v * LANES..][..LANES]) - own).abs();
        }
    }
    sums
}

/// The column in `range` that is nearest to a row in position and heading. The search rounds the
/// range up to whole vectors.
#[inline(always)]
pub fn nearest_column<S: Simd>(
    simd: S,
    rows: &WarpFeatures,
    columns: &WarpFeatures,
    row: usize,
    range: std::ops::Range<usize>,
) -> usize {
    let rows: [&[i16]; HEADING.end] = rows.arrays();
    let columns: [&[i16]; HEADING.end] = columns.arrays();
    let (mut least, mut firsts) = (i16x16::splat(simd, i16::MAX), i16x16::splat(simd, 0));
    for first in range.step_by(LANES) {
        let [position] = differences(simd, &rows[POSITION], &columns[POSITION], row, first);
        let [heading] = differences(simd, &rows[HEADING], &columns[HEADING], row, first);
        let cost = position.saturating_add(heading >> 2);
        firsts = cost
            .simd_lt(least)
            .select(i16x16::splat(simd, first as i16), firsts);
        least = least.min(cost);
    }
    let lane = least
        .simd_eq(least.reduce_min())
        .to_bitmask()
        .trailing_zeros() as usize;
    firsts[lane] as usize + lane
}
