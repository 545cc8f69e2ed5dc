//! The cheapest path through a band of columns around a guide, with gaps.

use super::costs::{DEAREST, PassWeights};
use super::features::{BEND, COUNT, HEADING, LANES, POSITION, WarpFeatures};
use fearless_simd::{Simd, i16x16, prelude::*};

const VECTORS: usize = 3;
/// Columns in the band, which is centred on the guide. Fewer cannot mend a poor coarse match.
pub const BAND: usize = VECTORS * LANES;

/// How much of a stretch it is to advance by 0, 1, 2 ... columns from one row to the next.
const STRETCHES: [i16; 6] = [3, 1, 0, 1, 2, 4];
const ADVANCES: usize = STRETCHES.len();
/// Above any total, and low enough to add to.
const BARRED: i16 = 16_000;
/// Room on either side of a row of totals, for the band to move by.
const MARGIN: usize = BAND + ADVANCES;
/// The most that positions count as differing by, so that weighting cannot overflow.
const WIDEST: i16 = 512;

/// One row of the search.
#[derive(Clone, Copy)]
pub struct Guide {
    pub row: u32,
    /// The band's first column, in the features.
    pub first: u32,
    /// How far the band has moved since the row before.
    pub shift: i32,
}

/// Where a row ended up.
#[derive(Clone, Copy)]
pub struct Step {
    /// From the band's first column.
    pub offset: u8,
    pub cost: i16,
    /// It follows from the row before, with no gap or jump.
    pub joined: bool,
}

/// For each guide, its place on the cheapest path, or None in a gap.
#[inline(always)]
pub fn cheapest_path<S: Simd>(
    simd: S,
    rows: &WarpFeatures,
    columns: &WarpFeatures,
    guides: &[Guide],
    costs: &PassWeights,
) -> Vec<Option<Step>> {
    const STRIDE: usize = BAND + MARGIN;
    // Each row's totals are relative to the least of the row before, which keeps them in 16 bits.
    let mut totals = vec![BARRED; (guides.len() + 1) * STRIDE + MARGIN];
    let mut ends = Vec::with_capacity(guides.len() + 1);
    let advancing = STRETCHES.map(|steps| steps * costs.stretch);
    let rows: [&[i16]; COUNT] = rows.arrays();
    let columns: [&[i16]; COUNT] = columns.arrays();
    let mut end = End {
        matched: 0,
        in_gap: -costs.edge,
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
        ends.push(end);
        let mut cost = [i16x16::splat(simd, 0); VECTORS];
        let (row, first) = (guide.row as usize, guide.first as usize);
        let position: [_; VECTORS] =
            differences(simd, &rows[POSITION], &columns[POSITION], row, first);
        let heading: [_; VECTORS] =
            differences(simd, &rows[HEADING], &columns[HEADING], row, first);
        for v in 0..VECTORS {
            cost[v] = position[v].min(WIDEST) * costs.position + heading[v] * costs.heading;
        }
        if costs.bend > 0 {
            let bend: [_; VECTORS] = differences(simd, &rows[BEND], &columns[BEND], row, first);
            for v in 0..VECTORS {
                cost[v] += bend[v] * costs.bend;
            }
        }
        let (done, rest) = totals.split_at_mut((i + 1) * STRIDE + MARGIN);
        let before = &done[window(i)..][..BAND + ADVANCES - 1];
        let outside = end.outside(costs);
        let mut least = i16x16::splat(simd, BARRED);
        for (v, slots) in rest[..BAND].chunks_exact_mut(LANES).enumerate() {
            let mut best = i16x16::splat(simd, BARRED);
            for (advance, &penalty) in advancing.iter().enumerate() {
                let from = &before[v * LANES + ADVANCES - 1 - advance..][..LANES];
                best = best.min(i16x16::from_slice(simd, from) + penalty);
            }
            let total = best.min(outside + costs.edge) + (cost[v].min(DEAREST) - end.matched);
            total.store_slice(slots);
            least = least.min(total);
        }
        end = End {
            matched: least.reduce_min(),
            in_gap: outside + costs.gap - end.matched,
        };
    }
    ends.push(end);

    let totals_of = |i: usize| &totals[(i + 1) * STRIDE + MARGIN..][..BAND];
    let cheapest = |i: usize| {
        totals_of(i)
            .iter()
            .position(|&total| total == ends[i + 1].matched)
    };
    let mut path = vec![None; guides.len()];
    let mut place = cheapest(guides.len() - 1).filter(|_| end.matched <= end.in_gap);
    for i in (0..guides.len()).rev() {
        let end = ends[i];
        let mut joined = None;
        if let Some(offset) = place {
            let before = &totals[window(i) + offset..][..ADVANCES];
            // The total and the advance in one number, so that finding the least needs no branch.
            let ranked = |advance: usize| {
                (i32::from(before[ADVANCES - 1 - advance] + advancing[advance]) << 3)
                    | advance as i32
            };
            let best = (0..ADVANCES).map(ranked).fold(i32::MAX, i32::min);
            let (total, advance) = ((best >> 3) as i16, best & 7);
            let entry = end.outside(costs) + costs.edge;
            joined = (total <= entry).then(|| (offset as i32 + guides[i].shift - advance) as usize);
            let cost = totals_of(i)[offset] + end.matched - total.min(entry);
            path[i] = Some(Step {
                offset: offset as u8,
                cost,
                joined: joined.is_some(),
            });
        }
        place = joined.or_else(|| {
            (i > 0 && end.matched + costs.edge < end.in_gap).then(|| cheapest(i - 1))?
        });
    }
    path
}

/// The least totals of a row.
#[derive(Clone, Copy)]
struct End {
    matched: i16,
    in_gap: i16,
}

impl End {
    /// The least total of being between runs after this row.
    #[inline(always)]
    fn outside(self, costs: &PassWeights) -> i16 {
        self.in_gap.min(self.matched + costs.edge)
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

/// Of the columns in `range`, which fills whole vectors, the one nearest in position and heading.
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
