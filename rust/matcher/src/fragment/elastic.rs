//! The elastic misfit: how well a piece follows a host in one pose, if it may bend, stretch and
//! skip.
//!
//! Both curves are sampled evenly, and each point of the piece earns a reward for being like the
//! host's sample that it is paired with. `reward_table` finds the pairing with the greatest
//! total. This misfit is what ranks the shapes that are similar to a piece's source.

use super::curve::Curve;
use super::overlaps::Overlap;
use super::reward_table::{Band, FEATURES, LANES, POINTS, RewardTable};
use fearless_simd::dispatch;
use num_complex::Complex32;
use shapekin_geometry::simd::vector_level;
use shapekin_geometry::{Similarity, narrow, widen};
use std::array::from_fn;

/// The share of the piece between two samples.
const STEP: f32 = 0.5 / POINTS as f32;
/// The number of the host's samples that each point of an open piece may be paired with. A closed
/// piece may share any stretch with the host, so its points may be paired with all of them.
const BAND: usize = 32;

/// The weight of a squared difference in position, in radii of the piece.
const POSITION_WEIGHT: f32 = 0.025;
/// The weight of a squared difference in the unit tangent.
const TANGENT_WEIGHT: f32 = 0.1;
/// The weight of a squared difference in the bend, which is the sine of the turn between two
/// tangents.
const BEND_WEIGHT: f32 = 0.15;
/// The weight of a squared difference in roughness. Less confuses the leaves of two species; more
/// trusts noise.
const ROUGHNESS_WEIGHT: f32 = 0.12;

/// The tangent is the chord between the samples this far ahead and behind. `shifted` relies on its
/// value.
const TANGENT_REACH: usize = 2;
/// The bend compares the tangents this many samples ahead and behind.
const BEND_REACH: usize = 3;
/// Roughness is averaged over this many samples on each side.
const ROUGHNESS_REACH: usize = 5;
/// Samples each side that a point's features need.
const MARGIN: usize = 8;

/// A pose is fitted again only to this many pairs or more. Fewer say less than the window did.
const MIN_REFITTED_POINTS: usize = POINTS / 4;

/// One array for each feature: the two coordinates of the position, those of the unit tangent, the
/// bend and the roughness. They are weighted so that their squared differences add up to a cost.
pub struct ElasticFeatures([Vec<f32>; FEATURES]);

impl ElasticFeatures {
    /// The features of `count` samples of a curve after `map`, starting at the share `first` and
    /// `step` shares apart. A negative step runs backwards.
    #[inline(always)]
    fn sample(curve: &Curve, map: &Similarity, first: f32, step: f32, count: usize) -> Self {
        let [position, tangent, bend, roughness] = [
            POSITION_WEIGHT,
            TANGENT_WEIGHT,
            BEND_WEIGHT,
            ROUGHNESS_WEIGHT,
        ]
        .map(f32::sqrt);
        let share = |i: usize| first + step * (i as f32 - MARGIN as f32);
        let padded = count + 2 * MARGIN;
        let (mut xs, mut ys) = (vec![0.0; padded], vec![0.0; padded]);
        let (factor, offset) = (narrow(map.factor), narrow(map.offset));
        let flip = if map.reflected { -1.0 } else { 1.0 };
        for (i, (x, y)) in xs.iter_mut().zip(&mut ys).enumerate() {
            let z = curve.line.point(curve.place(share(i)));
            Complex32 { re: *x, im: *y } = factor * Complex32::new(z.re, z.im * flip) + offset;
        }

        let (mut us, mut vs, mut kinks) = (vec![0.0; padded], vec![0.0; padded], vec![0.0; padded]);
        let (reach, inner) = (TANGENT_REACH, padded - 2 * TANGENT_REACH);
        let ([x0, x1, x2, x3, x4], [y0, y1, y2, y3, y4]) =
            (shifted(&xs, inner), shifted(&ys, inner));
        let written = us[reach..]
            .iter_mut()
            .zip(&mut vs[reach..])
            .zip(&mut kinks[reach..]);
        for (i, ((u, v), local_roughness)) in (0..inner).zip(written) {
            let heading = Complex32::new(x4[i] - x0[i], y4[i] - y0[i]);
            Complex32 { re: *u, im: *v } = heading * (heading.norm_sqr() + 1e-12).sqrt().recip();
            let kink =
                Complex32::new(x3[i] + x1[i] - 2.0 * x2[i], y3[i] + y1[i] - 2.0 * y2[i]).norm_sqr();
            *local_roughness = (kink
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
        let (behind, ahead) = (MARGIN - BEND_REACH, MARGIN + BEND_REACH);
        let ends = us[behind..]
            .iter()
            .zip(&vs[behind..])
            .zip(us[ahead..].iter().zip(&vs[ahead..]));
        for (slot, ((u0, v0), (u1, v1))) in features[4].iter_mut().zip(ends) {
            *slot = (u0 * v1 - v0 * u1) * bend;
        }
        for offset in MARGIN - ROUGHNESS_REACH..=MARGIN + ROUGHNESS_REACH {
            features[5]
                .iter_mut()
                .zip(&kinks[offset..])
                .for_each(|(sum, local_roughness)| *sum += local_roughness);
        }
        for sum in &mut features[5] {
            *sum = (*sum / (2 * ROUGHNESS_REACH + 1) as f32).sqrt() * roughness;
        }
        for (i, x) in features[0]
            .iter_mut()
            .enumerate()
            .filter(|_| !curve.line.closed)
        {
            if !(-0.01..=1.01).contains(&share(i + MARGIN)) {
                *x = 1e3; // past the end, where nothing can match
            }
        }
        Self(features)
    }

    /// The features of a whole piece, in units of its radius.
    pub fn of_piece(piece: &Curve, radius: f32) -> Self {
        dispatch!(vector_level(), _ => Self::sample(piece, &in_radii(radius), STEP, STEP, 2 * POINTS))
    }
}

fn in_radii(radius: f32) -> Similarity {
    Similarity {
        factor: f64::from(radius).recip().into(),
        ..Similarity::IDENTITY
    }
}

/// Five views of `values`, each starting one entry later, so that a loop over neighbouring samples
/// vectorises.
#[inline(always)]
fn shifted(values: &[f32], count: usize) -> [&[f32]; 2 * TANGENT_REACH + 1] {
    [
        &values[..count],
        &values[1..][..count],
        &values[2..][..count],
        &values[3..][..count],
        &values[4..][..count],
    ]
}

/// How a piece follows a host in one pose.
pub struct ElasticFit {
    /// From 0 for a perfect fit to 1 for none.
    pub misfit: f32,
    /// The map from the host to the piece's coordinates in radii, and the host's samples there.
    onto_piece: Similarity,
    host: ElasticFeatures,
    table: RewardTable,
}

impl ElasticFit {
    /// The map from the piece to the host that best fits the points that were paired well. It rests
    /// on all that the two share, while the pose of an overlap rests on one window.
    pub fn refitted(&self, piece: &Curve) -> Option<Similarity> {
        let position = |features: &ElasticFeatures, i: usize| {
            widen(Complex32::new(features.0[0][i], features.0[1][i]) / POSITION_WEIGHT.sqrt())
        };
        let (piece, good) = (piece.piece(), self.table.good_pairs());
        let pairs = good.iter().map(|&(point, sample)| {
            (
                position(&piece.features, 2 * point),
                position(&self.host, sample),
            )
        });
        let correction =
            Similarity::fit(pairs, false).filter(|_| good.len() >= MIN_REFITTED_POINTS)?;
        Some(
            in_radii(piece.radius)
                .then(&correction)
                .then(&self.onto_piece.inverse()),
        )
    }
}

/// Pairs the points of a piece with the host, in the pose of an overlap.
pub fn fit(piece: &Curve, host: &Curve, overlap: &Overlap) -> ElasticFit {
    let onto_piece = overlap.map.inverse().then(&in_radii(piece.piece().radius));
    let step = STEP * overlap.length_ratio();
    let (first, step, count, band) = if piece.line.closed {
        let (start, length) = overlap.neighbourhood(true, host.line.closed);
        let count = ((length / step.abs() / LANES as f32).round() as usize * LANES).max(BAND);
        let band = Band {
            width: count,
            drift: 0,
        };
        if host.line.closed && length == 1.0 {
            (
                overlap.host_share(STEP),
                (count as f32).recip().copysign(step),
                count,
                band,
            )
        } else {
            (
                start + length / 2.0 - step * (count / 2) as f32,
                step,
                count,
                band,
            )
        }
    } else {
        let first = overlap.host_share(STEP) - step * (BAND / 2) as f32;
        (
            first,
            step,
            2 * POINTS + BAND,
            Band {
                width: BAND,
                drift: 2,
            },
        )
    };
    let ours = &piece.piece().features;
    let (theirs, table) = dispatch!(vector_level(), simd => {
        let theirs = ElasticFeatures::sample(host, &onto_piece, first, step, count);
        let table = RewardTable::new(simd, &ours.0, &theirs.0, band);
        (theirs, table)
    });
    ElasticFit {
        misfit: (1.0 - table.total() / POINTS as f32).max(0.0),
        onto_piece,
        host: theirs,
        table,
    }
}
