//! How well a piece follows a host in one pose if it may bend, stretch and skip: the score that
//! finds a shape's kin.

use super::curve::{Curve, Map};
use crate::tune;
use fearless_simd::{dispatch, f32x16, i32x16, prelude::*};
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
    dispatch!(vector_level(), simd => {
        let back = map.inverse();
        let view = Map { factor: back.factor / piece.radius, offset: back.offset / piece.radius };
        let pace = piece.length * map.scale() / host.length;
        if piece.closed {
            let count = ((2.0 * POINTS as f32 / pace) as usize).clamp(BAND, MAX_HOST_SAMPLES).next_multiple_of(16);
            best_path(simd, features, &Features::sample(host, &view, 0.0, 1.0 / count as f32, count), count, 0)
        } else {
            let step = pace * 0.5 / POINTS as f32;
            let first = anchor.1 - pace * anchor.0 + step * (1.0 - (BAND / 2) as f32);
            best_path(simd, features, &Features::sample(host, &view, first, step, 2 * POINTS + BAND), BAND, 2)
        }
    })
}

/// Dynamic programming with free ends. Each point meets `width` samples, which begin `drift` later
/// than those of the point before; with no drift they go around a ring.
#[inline(always)]
fn best_path<S: Simd>(
    simd: S,
    piece: &Features,
    host: &Features,
    width: usize,
    drift: usize,
) -> f32 {
    let (cap, floor) = (tune!("CAP", 0.09), tune!("FLOOR", 0.0004));
    let (near, far, jump) = (
        tune!("NEAR", 0.044),
        tune!("FARP", 0.133),
        tune!("JUMP", 1.1),
    );
    // The bits of a float are a straight-line version of its logarithm, up to scale and offset.
    let worst = (cap + floor).to_bits() as i32;
    let scale = 1.0 / (worst - floor.to_bits() as i32) as f32;
    // Four lanes of padding each side, for the steps that reach past the ends.
    let (mut before, mut after) = (vec![0.0f32; width + 8], vec![0.0f32; width + 8]);
    let mut best = 0.0f32;
    for point in 0..POINTS {
        let mut greatest = f32x16::splat(simd, 0.0);
        for lane in (0..width).step_by(16) {
            let mut cost = f32x16::splat(simd, floor);
            for (ours, theirs) in piece.0.iter().zip(&host.0) {
                let gap = f32x16::from_slice(simd, &theirs[drift * point + lane..][..16])
                    - ours[2 * point];
                cost += gap * gap;
            }
            let closeness = (i32x16::splat(simd, worst) - cost.bitcast::<i32x16<S>>()).max(0);
            let reward = closeness.to_float::<f32x16<S>>() * scale;

            // The totals from which the host advances by 4, 3, 2, 1 and 0 samples.
            let mut from = [greatest; 5];
            for (i, total) in from.iter_mut().enumerate() {
                *total = f32x16::from_slice(simd, &before[drift + lane + i..][..16]);
            }
            let stretched = (from[1].max(from[3]) - near).max(from[0].max(from[4]) - far);
            let total = reward + from[2].max(best - jump).max(stretched);
            total.store_slice(&mut after[4 + lane..][..16]);
            greatest = greatest.max(total);
        }
        best = greatest.reduce_max();
        if drift == 0 {
            after.copy_within(width..width + 4, 0);
        }
        std::mem::swap(&mut before, &mut after);
    }
    (1.0 - best / POINTS as f32).max(0.0)
}
