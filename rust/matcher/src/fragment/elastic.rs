//! How well a piece follows a host in one pose if it may bend, stretch and skip: the score that
//! finds a shape's kin.

use fearless_simd::{dispatch, f32x16, i32x16, prelude::*};
use num_complex::Complex32;
use shapekin_geometry::simd::vector_level;
use shapekin_geometry::{Polyline, Similarity32};
use std::array::from_fn;

/// Points on the piece. The host is sampled twice as densely.
const POINTS: usize = 64;
/// Host samples that each point of an open piece may meet. A ring, whose shared stretch may be
/// anywhere, meets them all.
const BAND: usize = 32;
const MAX_HOST_SAMPLES: usize = 1024;

/// The weights of squared differences in position (in radii of the piece), tangent, bend and
/// roughness. Roughness is what tells the leaves of two species apart; more of it trusts noise.
const WEIGHTS: [f32; 4] = [0.025, 0.1, 0.15, 0.12];
/// Samples each side over which the tangent, the bend and the roughness are taken.
const REACHES: [usize; 3] = [2, 3, 5];
/// Samples each side that a point's features need.
const MARGIN: usize = 8;
const FEATURES: usize = 6;

/// A point's reward falls from 1 to 0 with the logarithm of its cost, between these.
const COSTS: (f32, f32) = (0.001, 0.15);
/// The reward lost when the host advances by one sample more or less than usual, by two, and by
/// any number. Lower lets any outline stretch into any other.
const STRETCH_COSTS: [f32; 3] = [0.06, 0.18, 1.1];

/// At each sample, weighted so that squared differences add up to a cost: the position, the unit
/// tangent, the bend and the roughness.
pub struct ElasticFeatures([Vec<f32>; FEATURES]);

impl ElasticFeatures {
    /// `count` samples of a curve that are `step` shares apart, seen through `map`.
    #[inline(always)]
    fn sample(curve: &Polyline, map: &Similarity32, first: f32, step: f32, count: usize) -> Self {
        let [position, tangent, bend, roughness] = WEIGHTS.map(f32::sqrt);
        let share = |i: usize| first + step * (i as f32 - MARGIN as f32);
        let padded = count + 2 * MARGIN;
        let (mut xs, mut ys) = (vec![0.0; padded], vec![0.0; padded]);
        for (i, (x, y)) in xs.iter_mut().zip(&mut ys).enumerate() {
            Complex32 { re: *x, im: *y } = map.apply(curve.even.at(share(i)));
        }

        let (mut us, mut vs, mut wiggles) =
            (vec![0.0; padded], vec![0.0; padded], vec![0.0; padded]);
        let (reach, inner) = (REACHES[0], padded - 2 * REACHES[0]);
        let ([x0, x1, x2, x3, x4], [y0, y1, y2, y3, y4]) =
            (shifted(&xs, inner), shifted(&ys, inner));
        let written = us[reach..]
            .iter_mut()
            .zip(&mut vs[reach..])
            .zip(&mut wiggles[reach..]);
        for (i, ((u, v), wiggle)) in (0..inner).zip(written) {
            let heading = Complex32::new(x4[i] - x0[i], y4[i] - y0[i]);
            Complex32 { re: *u, im: *v } = heading * (heading.norm_sqr() + 1e-12).sqrt().recip();
            let kink =
                Complex32::new(x3[i] + x1[i] - 2.0 * x2[i], y3[i] + y1[i] - 2.0 * y2[i]).norm_sqr();
            *wiggle = (kink
                / (Complex32::new(x3[i] - x1[i], y3[i] - y1[i]).norm_sqr() + kink + 1e-12))
                .sqrt();
        }

        let mut features: [Vec<f32>; FEATURES] = from_fn(|_| vec![0.0; count]);
        for (feature, (values, weight)) in features.iter_mut().zip([
            (&xs, position),
            (&ys, position),
            (&us, tangent),
            (&vs, tangent),
        ]) {
            feature
                .iter_mut()
                .zip(&values[MARGIN..])
                .for_each(|(slot, value)| *slot = value * weight);
        }
        let (behind, ahead) = (MARGIN - REACHES[1], MARGIN + REACHES[1]);
        let ends = us[behind..]
            .iter()
            .zip(&vs[behind..])
            .zip(us[ahead..].iter().zip(&vs[ahead..]));
        for (slot, ((u0, v0), (u1, v1))) in features[4].iter_mut().zip(ends) {
            *slot = (u0 * v1 - v0 * u1) * bend;
        }
        for offset in MARGIN - REACHES[2]..=MARGIN + REACHES[2] {
            features[5]
                .iter_mut()
                .zip(&wiggles[offset..])
                .for_each(|(sum, wiggle)| *sum += wiggle);
        }
        for sum in &mut features[5] {
            *sum = (*sum / (2 * REACHES[2] + 1) as f32).sqrt() * roughness;
        }
        for (i, x) in features[0]
            .iter_mut()
            .enumerate()
            .filter(|_| !curve.is_closed())
        {
            if !(-0.01..=1.01).contains(&share(i + MARGIN)) {
                *x = 1e3; // past the end, where nothing can match
            }
        }
        Self(features)
    }

    pub fn of_piece(piece: &Polyline) -> Self {
        let shrink = Similarity32 {
            factor: piece.radius.recip().into(),
            offset: Complex32::ZERO,
        };
        let step = 0.5 / POINTS as f32;
        Self::sample(piece, &shrink, step, step, 2 * POINTS)
    }
}

/// The values from each of the first five on, so that a loop over neighbours becomes vector code.
#[inline(always)]
fn shifted(values: &[f32], count: usize) -> [&[f32]; 2 * REACHES[0] + 1] {
    [
        &values[..count],
        &values[1..][..count],
        &values[2..][..count],
        &values[3..][..count],
        &values[4..][..count],
    ]
}

/// From 0 for a perfect fit to 1 for none. `map` lays the piece on the host, and takes the first
/// share of `anchor` to the second.
pub fn misfit(
    piece: &Polyline,
    features: &ElasticFeatures,
    host: &Polyline,
    map: &Similarity32,
    anchor: (f32, f32),
) -> f32 {
    dispatch!(vector_level(), simd => {
        let back = map.inverse();
        let view = Similarity32 { factor: back.factor / piece.radius, offset: back.offset / piece.radius };
        let pace = piece.length() * map.scale() / host.length();
        if piece.is_closed() {
            let count = ((2.0 * POINTS as f32 / pace) as usize).clamp(BAND, MAX_HOST_SAMPLES).next_multiple_of(16);
            best_path(simd, features, &ElasticFeatures::sample(host, &view, 0.0, 1.0 / count as f32, count), count, 0)
        } else {
            let step = pace * 0.5 / POINTS as f32;
            let first = anchor.1 - pace * anchor.0 + step * (1.0 - (BAND / 2) as f32);
            best_path(simd, features, &ElasticFeatures::sample(host, &view, first, step, 2 * POINTS + BAND), BAND, 2)
        }
    })
}

/// Dynamic programming with free ends. Each point meets `width` samples, which begin `drift` later
/// than those of the point before; with no drift they go around a ring.
#[inline(always)]
fn best_path<S: Simd>(
    simd: S,
    piece: &ElasticFeatures,
    host: &ElasticFeatures,
    width: usize,
    drift: usize,
) -> f32 {
    let ((floor, cap), [near, far, jump]) = (COSTS, STRETCH_COSTS);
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
