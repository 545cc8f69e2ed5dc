//! Cyclic dynamic time warping: the cheapest elastic pairing of two views, with one vector lane for
//! each shift.
//!
//! From one point to the next, the shift may stay the same or *slip* by one. A pairing of two rings
//! must end at the shift where it began, and trying each starting shift in turn would take 64
//! passes. Instead, one *free pass* that may begin at any shift finds the best shift to end at, and
//! a second, *pinned pass* must both begin and end there.

use super::descriptor::{CHANNELS, SINES, View};
use super::views::SAMPLES;
use fearless_simd::{i8x64, prelude::*, u8x16, u8x64, u16x16, u16x32};

/// The cost of a slip. Lower lets unlike shapes stretch into each other; higher forbids a bent
/// limb.
pub const SLIP_COST: u16 = 48;

/// How far the pinned pass may stray from its shift, either way. It is the most that fits in
/// sixteen lanes.
pub const BAND: usize = 7;

/// For each point of the first view, a row of its costs at each shift. A spare row comes first and
/// last, so that a band can be loaded past either end of any row.
#[repr(align(64))]
pub struct CostTable([[u8; SAMPLES]; SAMPLES + 2]);

impl CostTable {
    pub const EMPTY: Self = Self([[0; SAMPLES]; SAMPLES + 2]);
}

/// A view's channels twice over, so that every cyclic shift is one load.
#[repr(align(64))]
pub struct UnrolledView([[[u8; SAMPLES]; 2]; CHANNELS]);

impl UnrolledView {
    #[inline(always)]
    pub fn new(view: &View) -> Self {
        let mut unrolled = [[[0; SAMPLES]; 2]; CHANNELS];
        for (twice, channel) in unrolled.iter_mut().zip(&view.channels) {
            *twice = [*channel; 2];
        }
        Self(unrolled)
    }
}

/// The order in which the points are visited. It ends on point 0, which is the farthest from the
/// centre and so the surest landmark.
#[inline(always)]
fn rows() -> impl Iterator<Item = usize> {
    (1..SAMPLES + 1).map(|row| row % SAMPLES)
}

/// Fills a table for each of `N` views with the L1 distances from its points to those of `b`, plus
/// its `rotation_costs` for each shift. The costs saturate at 255, so that no single point decides.
/// Returns, for each view and shift, the cost of the cheapest pairing that ends there.
///
/// The views are taken together so that they share the loads of `b`, and because each row must wait
/// for the row before.
#[inline(always)]
pub fn free_pass<S: Simd, const N: usize>(
    simd: S,
    views: [&View; N],
    b: &UnrolledView,
    rotation_costs: &[[u8; SAMPLES]; N],
    tables: &mut [CostTable; N],
) -> [[u16; SAMPLES]; N] {
    // Even and odd shifts are kept apart, which is how pairs of bytes widen most cheaply.
    let mut even_and_odd = [[u16x32::splat(simd, 0); 2]; N];
    for row in rows() {
        let mut costs = [u8x64::splat(simd, 0); N];
        for i in 0..N {
            costs[i] = u8x64::from_slice(simd, &rotation_costs[i]);
        }
        for (channel, theirs) in b.0.iter().enumerate() {
            let theirs = u8x64::from_slice(simd, &theirs.as_flattened()[row..row + SAMPLES]);
            for (cost, view) in costs.iter_mut().zip(views) {
                let ours = u8x64::splat(simd, view.channels[channel][row]);
                *cost = cost.saturating_add(if channel < SINES {
                    // Two sines differ by less than 128, which saves an instruction.
                    (ours - theirs).bitcast::<i8x64<S>>().unsigned_abs()
                } else {
                    ours.max(theirs) - ours.min(theirs)
                });
            }
        }
        for i in 0..N {
            costs[i].store_slice(&mut tables[i].0[1 + row]);
            let (pairs, [even, odd]): (u16x32<S>, _) = (costs[i].bitcast(), even_and_odd[i]);
            let into_even = odd.min(odd.slide::<31>(odd)) + SLIP_COST;
            let into_odd = even.min(even.slide::<1>(even)) + SLIP_COST;
            even_and_odd[i] = [
                even.min(into_even) + (pairs & 0xff),
                odd.min(into_odd) + (pairs >> 8),
            ];
        }
    }
    let mut totals = [[0; SAMPLES]; N];
    for (totals, [even, odd]) in totals.iter_mut().zip(even_and_odd) {
        let (low, high) = even.interleave(odd);
        low.store_slice(&mut totals[..32]);
        high.store_slice(&mut totals[32..]);
    }
    totals
}

/// For each view, the cost of the cheapest pairing that begins and ends at that view's entry of
/// `shifts`.
#[inline(always)]
pub fn pinned_pass<S: Simd>(simd: S, tables: [&CostTable; 2], shifts: [usize; 2]) -> [u16; 2] {
    // The last lane is a wall, so that the two edges of the band do not meet when lanes rotate.
    const FAR: u16 = 1 << 15;
    let wall = u16x16::from_fn(simd, |lane| if lane > 2 * BAND { FAR } else { 0 });
    let lanes = u8x16::from_fn(simd, |lane| lane as u8);
    let mut totals = [u16x16::from_fn(simd, |lane| if lane == BAND { 0 } else { FAR }); 2];
    for row in rows() {
        // Each row must wait for the row before, so the two views are interleaved to keep the
        // processor busy.
        for view in 0..2 {
            let first = (shifts[view] + SAMPLES - BAND) % SAMPLES;
            let costs = &tables[view].0.as_flattened()[row * SAMPLES + first..][..SAMPLES + 16];
            // The lanes that run past the row's end take their costs from its start.
            let (low, high) = (lanes.simd_lt((SAMPLES - first) as u8))
                .select(
                    u8x16::from_slice(simd, &costs[SAMPLES..]),
                    u8x16::from_slice(simd, &costs[..16]),
                )
                .widen();
            let (total, cost) = (totals[view], low.combine(high) | wall);
            let beside = total.slide::<1>(total).min(total.slide::<15>(total));
            totals[view] =
                (total.saturating_add(cost)).min(beside.saturating_add(cost + SLIP_COST));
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
    use std::array::from_fn;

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
            let most =
                |channel: usize| (6 * trial + 20).min(if channel < SINES { 127 } else { 255 });
            let [first, second, b] = from_fn(|_| View {
                channels: from_fn(|channel| from_fn(|_| random.u8(..=most(channel)))),
                ..View::zeroed()
            });
            let (views, unrolled) = ([&first, &second], UnrolledView::new(&b));
            let shifts = [random.usize(..SAMPLES), random.usize(..SAMPLES)];
            for (name, level) in supported_levels() {
                let mut tables = [CostTable::EMPTY; 2];
                let free = dispatch!(level, simd => {
                    free_pass(simd, views, &unrolled, &[[0; SAMPLES]; 2], &mut tables)
                });
                let expected = views.map(|a| plain_pass(a, &b, None));
                assert_eq!(free.map(|totals| totals.map(u32::from)), expected, "{name}");
                let pinned = dispatch!(level, simd => pinned_pass(simd, tables.each_ref(), shifts));
                let expected = from_fn(|i| plain_pass(views[i], &b, Some(shifts[i]))[shifts[i]]);
                assert_eq!(pinned.map(u32::from), expected, "{name}");
            }
        }
    }
}
