//! The features that tell teeth, corners and noise apart: local means of how an outline turns.

use super::signal::{Ring, Signal, each};
use crate::context::views::SAMPLES;

/// This keeps a turn continuous where an outline doubles back, as an open curve does at its ends:
/// a turn of half a circle has no side, and counts as 0. Higher shrinks sharp corners too.
const REVERSAL_SOFTENING: f32 = 0.01;
/// Means well below this count in proportion, and larger ones by their square root. Lower
/// magnifies the rounding on a straight side; higher hides faint teeth.
const FAINT_TURNING: f32 = 1e-3;

/// Local means of turning at one scale.
pub struct Texture {
    /// Turning outwards, turning inwards, and its second and third differences. Mirroring leaves
    /// these as they are.
    pub even: [[f32; SAMPLES]; 4],
    /// Which way the teeth lean, which changes sign in a mirror.
    pub odd: [f32; SAMPLES],
}

impl Texture {
    /// Measures the turning between chords of `step` points. It is averaged over fewer than `reach`
    /// points each side of the `places`, which are shares of the ring.
    #[inline(always)]
    pub fn new<const N: usize>(
        ring: &Ring<N>,
        step: usize,
        reach: usize,
        places: &[f32; SAMPLES],
    ) -> Self {
        let turns = turns(ring, step);
        let turn = turns.here();
        let (next, last) = (turns.ahead(step), turns.behind(step));
        let (far_next, far_last) = (turns.ahead(2 * step), turns.behind(2 * step));
        let near: [f32; N] = each(|i| (next[i] + last[i]) / 2.0);
        let signals = [
            Signal::<N>::new(|i| turn[i].max(0.0)),
            Signal::new(|i| (-turn[i]).max(0.0)),
            Signal::new(|i| (turn[i] - near[i]).abs()),
            Signal::new(|i| (turn[i] + near[i] - (far_next[i] + far_last[i])).abs()),
        ];
        let lean = Signal::<N>::new(|i| (next[i] - last[i]) * (next[i] - last[i]).abs());
        let mut even = [[0.0; SAMPLES]; 4];
        for (means, signal) in even.iter_mut().zip(&signals) {
            *means = local_means(signal, reach, places);
        }
        Self {
            even,
            odd: local_means(&lean, reach, places),
        }
    }
}

/// At each point, twice the sine of half the angle between the chords before and after it.
#[inline(always)]
fn turns<const N: usize>(ring: &Ring<N>, step: usize) -> Signal<N> {
    let dx: [f32; N] = each(|i| ring.x.ahead(step)[i] - ring.x.here()[i]);
    let dy: [f32; N] = each(|i| ring.y.ahead(step)[i] - ring.y.here()[i]);
    let shrink: [f32; N] = each(|i| (dx[i] * dx[i] + dy[i] * dy[i] + 1e-10).sqrt().recip());
    let cosines = Signal::<N>::new(|i| dx[i] * shrink[i]);
    let sines = Signal::<N>::new(|i| dy[i] * shrink[i]);
    let (x, y) = (cosines.here(), sines.here());
    let (last_x, last_y) = (cosines.behind(step), sines.behind(step));
    Signal::new(|i| {
        let cross = last_x[i] * y[i] - last_y[i] * x[i];
        let dot = last_x[i] * x[i] + last_y[i] * y[i];
        cross * (2.0 / (1.0 + REVERSAL_SOFTENING + dot)).sqrt()
    })
}

/// The signed square roots of a signal's triangular means.
#[inline(always)]
fn local_means<const N: usize>(
    signal: &Signal<N>,
    reach: usize,
    places: &[f32; SAMPLES],
) -> [f32; SAMPLES] {
    let mut sums: [f32; N] = each(|i| reach as f32 * signal.here()[i]);
    for offset in 1..reach {
        let (ahead, behind) = (signal.ahead(offset), signal.behind(offset));
        for i in 0..N {
            sums[i] += (reach - offset) as f32 * (ahead[i] + behind[i]);
        }
    }
    let totals: [f32; SAMPLES] = each(|i| {
        let place = places[i] * N as f32;
        let point = place as u32;
        let (before, after) = (sums[point as usize % N], sums[(point as usize + 1) % N]);
        before + (after - before) * (place - point as f32)
    });
    each(|i| {
        let mean = totals[i] / (reach * reach) as f32;
        mean / (mean.abs() + FAINT_TURNING).sqrt()
    })
}
