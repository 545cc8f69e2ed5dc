//! Cyclic dynamic time warping: the cheapest elastic pairing of two views, with one vector lane for
//! each shift.
//!
//! From one point to the next, the shift may stay the same or *slip* by one. A pairing of two rings
//! must end at the shift where it began, and trying each starting shift in turn would take 64
//! passes. Instead, one *free pass* that may begin at any shift finds the best shift to end at, and
//! a second, *pinned pass* must both begin and end there.

use super::descriptor::{CHANNELS, View};
use super::views::SAMPLES;
use fearless_simd::{prelude::*, u8x16, u8x64, u16x16, u16x32};
use std::array::from_fn;

/// The cost of a slip. Lower lets unlike shapes stretch into each other; higher forbids a bent
/// limb.
pub const SLIP_COST: u16 = 48;

/// How far the pinned pass may stray from its shift, either way. It is the most that fits in
/// sixteen lanes.
pub const BAND: usize = 7;

/// For each point of the first view, its cost at each shift. The first sixteen shifts are repeated
/// at the end of a row, so that any band can be read with one load.
#[repr(align(64))]
pub struct CostTable([[u8; SAMPLES + 16]; SAMPLES]);

/// A view's channels twice over, so that every cyclic shift is one load.
#[repr(align(64))]
pub struct UnrolledView([[[u8; SAMPLES]; 2]; CHANNELS]);

impl UnrolledView {
    #[inline(always)]
    pub fn new(view: &View) -> Self {
        Self(from_fn(|channel| [view.channels[channel]; 2]))
    }
}

/// The order in which the points are visited. It ends on point 0, which is the farthest from the
/// centre and so the surest landmark.
#[inline(always)]
fn rows() -> impl Iterator<Item = usize> {
    (1..SAMPLES + 1).map(|row| row % SAMPLES)
}

impl CostTable {
    pub const EMPTY: Self = Self([[0; SAMPLES + 16]; SAMPLES]);

    /// Fills the table with the L1 distances between points, plus `rotation_cost` for each shift.
    /// The costs saturate at 255, so that no single point decides. Returns, for each shift, the
    /// cost of the cheapest pairing that ends there.
    #[inline(always)]
    pub fn free_pass<S: Simd>(
        &mut self,
        simd: S,
        a: &View,
        b: &UnrolledView,
        rotation_cost: &[u8; SAMPLES],
    ) -> [u16; SAMPLES] {
        // Even and odd shifts are kept apart, which is how pairs of bytes widen most cheaply.
        let (mut even, mut odd) = (u16x32::splat(simd, 0), u16x32::splat(simd, 0));
        for row in rows() {
            let mut cost = u8x64::from_slice(simd, rotation_cost);
            for (ours, theirs) in a.channels.iter().zip(&b.0) {
                let ours = u8x64::splat(simd, ours[row]);
                let theirs = u8x64::from_slice(simd, &theirs.as_flattened()[row..row + SAMPLES]);
                cost = cost.saturating_add(ours.max(theirs) - ours.min(theirs));
            }
            cost.store_slice(&mut self.0[row][..SAMPLES]);
            cost.split()
                .0
                .split()
                .0
                .store_slice(&mut self.0[row][SAMPLES..]);

            let pairs: u16x32<S> = cost.bitcast();
            let into_even = odd.min(odd.slide::<31>(odd)) + SLIP_COST;
            let into_odd = even.min(even.slide::<1>(even)) + SLIP_COST;
            even = even.min(into_even) + (pairs & 0xff);
            odd = odd.min(into_odd) + (pairs >> 8);
        }
        let mut totals = [0; SAMPLES];
        let (low, high) = even.interleave(odd);
        low.store_slice(&mut totals[..32]);
        high.store_slice(&mut totals[32..]);
        totals
    }
}

/// For each view, the cost of the cheapest pairing that begins and ends at that view's entry of
/// `shifts`.
#[inline(always)]
pub fn pinned_pass<S: Simd>(simd: S, costs: &[CostTable; 2], shifts: [usize; 2]) -> [u16; 2] {
    // The last lane is a wall, so that the two edges of the band do not meet when lanes rotate.
    const FAR: u16 = 1 << 15;
    let wall = u16x16::from_fn(simd, |lane| if lane > 2 * BAND { FAR } else { 0 });
    let mut totals = [u16x16::from_fn(simd, |lane| if lane == BAND { 0 } else { FAR }); 2];
    for row in rows() {
        // Each row must wait for the row before, so the two views are interleaved to keep the
        // processor busy.
        for view in 0..2 {
            let first = (shifts[view] + SAMPLES - BAND) % SAMPLES;
            let (low, high) =
                u8x16::from_slice(simd, &costs[view].0[row][first..first + 16]).widen();
            let total = totals[view];
            let slipped = total.slide::<1>(total).min(total.slide::<15>(total)) + SLIP_COST;
            totals[view] = (total.min(slipped) + low.combine(high)).max(wall);
        }
    }
    [totals[0][BAND], totals[1][BAND]]
}

#[cfg(test)]
mod tests {
    use super::*;
    use bytemuck::Zeroable;
    use fearless_simd::dispatch;
    use shapekin_geometry::simd::supported_levels;

    /// The recurrence as written, over unbounded integers.
    fn plain_pass(a: &View, b: &View, pin: Option<usize>) -> [u32; SAMPLES] {
        let far = 1_000_000;
        let in_band = |shift: usize| {
            pin.is_none_or(|pin| (shift + SAMPLES + BAND - pin) % SAMPLES <= 2 * BAND)
        };
        let mut totals = from_fn(|shift| {
            if pin.is_none_or(|pin| pin == shift) {
                0
            } else {
                far
            }
        });
        for i in (1..SAMPLES).chain([0]) {
            totals = from_fn(|shift| {
                let difference =
                    |c: usize| a.channels[c][i].abs_diff(b.channels[c][(i + shift) % SAMPLES]);
                let cost = (0..CHANNELS)
                    .map(|c| u32::from(difference(c)))
                    .sum::<u32>()
                    .min(255);
                let slipped: u32 = totals[(shift + 1) % SAMPLES];
                let slipped =
                    slipped.min(totals[(shift + SAMPLES - 1) % SAMPLES]) + u32::from(SLIP_COST);
                if in_band(shift) {
                    cost + slipped.min(totals[shift])
                } else {
                    far
                }
            });
        }
        totals
    }

    #[test]
    fn every_vector_level_agrees_with_the_plain_recurrence() {
        let mut random = fastrand::Rng::with_seed(1);
        for trial in 0..40 {
            let [a, b] = from_fn(|_| View {
                channels: from_fn(|_| from_fn(|_| random.u8(..=6 * trial + 20))),
                ..View::zeroed()
            });
            let shifts = [random.usize(..SAMPLES), random.usize(..SAMPLES)];
            for (name, level) in supported_levels() {
                let mut costs = [CostTable::EMPTY, CostTable::EMPTY];
                for table in &mut costs {
                    let free = dispatch!(level, simd => {
                        table.free_pass(simd, &a, &UnrolledView::new(&b), &[0; SAMPLES])
                    });
                    assert_eq!(free.map(u32::from), plain_pass(&a, &b, None), "{name}");
                }
                let pinned = dispatch!(level, simd => pinned_pass(simd, &costs, shifts));
                let expected = shifts.map(|shift| plain_pass(&a, &b, Some(shift))[shift]);
                assert_eq!(pinned.map(u32::from), expected, "{name}");
            }
        }
    }
}
