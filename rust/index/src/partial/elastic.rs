//! How well a piece follows a host in one pose if it may bend, stretch and skip: the score that
//! finds a shape's kin.

use super::curve::{Curve, Map};
use crate::tune;
use fearless_simd::dispatch;
use num_complex::Complex32;
use shapekin_geometry::vector_level;

/// Points on the piece. The host is sampled twice as densely.
const POINTS: usize = 64;
/// Host samples that each point of an open piece may meet. A ring, whose shared stretch may be
/// anywhere, meets them all.
const BAND: usize = 32;
/// Samples each side that a point's features need.
const MARGIN: usize = 8;
const MAX_HOST_SAMPLES: usize = 1024;
const FEATURES: usize = 6;

/// At each sample, weighted so that squared differences add up to a cost: the position, the unit
/// tangent, the bend and the roughness.
#[derive(Default)]
pub struct Features([Vec<f32>; FEATURES]);

impl Features {
    /// `count` samples of a curve that are `step` shares apart, seen through `map`.
    #[inline(always)]
    fn sample(curve: &Curve, map: &Map, first: f32, step: f32, count: usize) -> Self {
        let share = |i: usize| first + step * (i as f32 - MARGIN as f32);
        let padded = count + 2 * MARGIN;
        let (mut xs, mut ys) = (vec![0.0; padded], vec![0.0; padded]);
        for i in 0..padded {
            let z = map.apply(curve.at(share(i)));
            (xs[i], ys[i]) = (z.re, z.im);
        }
        let reach = tune!("TREACH", 2) as usize;
        let (mut us, mut vs) = (vec![0.0; padded], vec![0.0; padded]);
        for i in reach..padded - reach {
            let (u, v) = (xs[i + reach] - xs[i - reach], ys[i + reach] - ys[i - reach]);
            let scale = 1.0 / (u * u + v * v + 1e-12).sqrt();
            (us[i], vs[i]) = (u * scale, v * scale);
        }
        let (position, tangent, bend) = (
            tune!("WP", 0.025).sqrt(),
            tune!("WT", 0.05).sqrt(),
            tune!("WK", 0.15).sqrt(),
        );
        let span = tune!("KREACH", 4) as usize;
        let wr = tune!("WR", 0.0).sqrt();
        let mut wiggle = vec![0.0; padded];
        for i in 3..padded - 3 {
            let (u, v) = (
                xs[i + 1] + xs[i - 1] - 2.0 * xs[i],
                ys[i + 1] + ys[i - 1] - 2.0 * ys[i],
            );
            let (a, b) = (xs[i + 1] - xs[i - 1], ys[i + 1] - ys[i - 1]);
            wiggle[i] = ((u * u + v * v) / (a * a + b * b + 1e-12)).sqrt().min(1.0);
        }
        let mut features: [Vec<f32>; FEATURES] = std::array::from_fn(|_| vec![0.0; count]);
        for j in 0..count {
            let i = j + MARGIN;
            let off_the_end = !curve.closed && !(-0.01..=1.01).contains(&share(i));
            features[0][j] = if off_the_end { 1e3 } else { xs[i] * position };
            features[1][j] = ys[i] * position;
            features[2][j] = us[i] * tangent;
            features[3][j] = vs[i] * tangent;
            features[4][j] = (us[i - span] * vs[i + span] - vs[i - span] * us[i + span]) * bend;
            if wr > 0.0 {
                features[5][j] = (wiggle[i - 5..=i + 5].iter().sum::<f32>() / 11.0).sqrt() * wr;
            }
        }
        Self(features)
    }

    pub fn of_piece(piece: &Curve) -> Self {
        let shrink = Map {
            factor: piece.radius.recip().into(),
            offset: Complex32::ZERO,
        };
        let step = 0.5 / POINTS as f32;
        Self::sample(piece, &shrink, step, step, 2 * POINTS)
    }
}

/// From 0 for a perfect fit to 1 for none. `map` lays the piece on the host, and takes the first
/// share of `anchor` to the second.
pub fn misfit(
    piece: &Curve,
    features: &Features,
    host: &Curve,
    map: &Map,
    anchor: (f32, f32),
) -> f32 {
    dispatch!(vector_level(), _ => {
        let back = map.inverse();
        let view = Map { factor: back.factor / piece.radius, offset: back.offset / piece.radius };
        let pace = piece.length * map.scale() / host.length;
        if piece.closed {
            let count = ((2.0 * POINTS as f32 / pace) as usize).clamp(BAND, MAX_HOST_SAMPLES).next_multiple_of(8);
            best_path(features, &Features::sample(host, &view, 0.0, 1.0 / count as f32, count), count, 0)
        } else {
            let step = pace * 0.5 / POINTS as f32;
            let first = anchor.1 - pace * anchor.0 + step * (1.0 - (BAND / 2) as f32);
            best_path(features, &Features::sample(host, &view, first, step, 2 * POINTS + BAND), BAND, 2)
        }
    })
}

/// Dynamic programming with free ends. Each point meets `width` samples, which begin `drift` later
/// than those of the point before; with no drift they go around a ring.
#[inline(always)]
fn best_path(piece: &Features, host: &Features, width: usize, drift: usize) -> f32 {
    let (cap, floor) = (tune!("CAP", 0.09), tune!("FLOOR", 0.0004));
    let (near, far, jump) = (
        tune!("NEAR", 0.044),
        tune!("FARP", 0.133),
        tune!("JUMP", 1.1),
    );
    let (worst, scale) = (
        rough_log(cap + floor),
        1.0 / (rough_log(cap + floor) - rough_log(floor)),
    );
    // Four lanes of padding each side, for the steps that reach past the ends.
    let (mut before, mut after) = (vec![0.0f32; width + 8], vec![0.0f32; width + 8]);
    let mut best = 0.0f32;
    for point in 0..POINTS {
        let ours: [f32; FEATURES] = std::array::from_fn(|f| piece.0[f][2 * point]);
        let theirs: [&[f32]; FEATURES] =
            std::array::from_fn(|f| &host.0[f][drift * point..][..width]);
        let from: [&[f32]; 5] =
            std::array::from_fn(|advance| &before[4 + drift - advance..][..width]);
        let (totals, after_jump) = (&mut after[4..4 + width], best - jump);
        let mut greatest = 0;
        for lane in 0..width {
            let mut cost = 0.0;
            for f in 0..FEATURES {
                cost += (ours[f] - theirs[f][lane]) * (ours[f] - theirs[f][lane]);
            }
            let reward = (worst - rough_log(if cost < cap { cost } else { cap } + floor)) * scale;
            let stretched = larger(
                larger(from[1][lane], from[3][lane]) - near,
                larger(from[0][lane], from[4][lane]) - far,
            );
            totals[lane] = reward + larger(larger(from[2][lane], after_jump), stretched);
            greatest = greatest.max(totals[lane].to_bits() as i32);
        }
        best = f32::from_bits(greatest as u32);
        if drift == 0 {
            after.copy_within(width..width + 4, 0);
        }
        std::mem::swap(&mut before, &mut after);
    }
    (1.0 - best / POINTS as f32).max(0.0)
}

/// Without `f32::max`'s care for NaN, this is one instruction.
#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The bits of a float are a straight-line version of its logarithm, up to scale and offset.
#[inline(always)]
fn rough_log(value: f32) -> f32 {
    (value.to_bits() as i32 - 1.0f32.to_bits() as i32) as f32
}
