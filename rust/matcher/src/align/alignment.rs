//! The matcher's entry points, and its result in the caller's order and coordinates.

use super::candidate::{Candidate, OutlinePair};
use super::options::Options;
use super::outline::Outline;
use crate::warp::Matching;
use shapekin_geometry::{LocalLimits, Point, PoseLimits, Similarity};

#[derive(Clone, Debug)]
pub struct Alignment {
    /// Matched feature points, of the first shape and of the second.
    pub pairs: Vec<(Point, Point)>,
    pub inliers: Vec<bool>,
    pub gain: f64,
    /// Infinite if the scale is out of bounds.
    pub distance: f64,
    /// The least-squares fit of the inliers, brought within the bounds.
    pub transform: Similarity,
    /// In shares of the two outlines' contours.
    pub matching: Matching,
    /// The entries of edit tables that were filled to find the edit.
    pub cells_filled: usize,
    /// The entries that filling every reference pair's table would take.
    pub cells_unpruned: usize,
}

pub fn align(a: &Outline, b: &Outline, limits: PoseLimits, options: &Options) -> Alignment {
    let (pair, swapped) = ordered(a, b, limits, options);
    finished(&pair, pair.best_candidate(), swapped, limits)
}

/// As `align`, from a known `pose` of the first shape on the second in the caller's coordinates.
pub fn align_from(
    a: &Outline,
    b: &Outline,
    limits: PoseLimits,
    options: &Options,
    pose: &Similarity,
) -> Alignment {
    let (pair, swapped) = ordered(a, b, limits, options);
    let candidate = pair.candidate_from_pose(&pair.local_limits.to_local(&if swapped {
        pose.inverse()
    } else {
        *pose
    }));
    finished(&pair, candidate, swapped, limits)
}

/// The distance that `align` gives, and whether it mirrors, without the rest.
pub fn distance(a: &Outline, b: &Outline, limits: PoseLimits, options: &Options) -> (f64, bool) {
    let (pair, _) = ordered(a, b, limits, options);
    let candidate = pair.best_candidate();
    (
        bounded_distance(&pair, &candidate),
        is_reflected(&pair, &candidate) != limits.flipped,
    )
}

/// Working in an order of the outlines' own makes every result symmetric.
fn ordered<'a>(
    a: &'a Outline,
    b: &'a Outline,
    limits: PoseLimits,
    options: &'a Options,
) -> (OutlinePair<'a>, bool) {
    let local_limits = LocalLimits::new(a.restore, b.restore, limits);
    if a.precedes(b) {
        (
            OutlinePair {
                a,
                b,
                options,
                local_limits,
            },
            false,
        )
    } else {
        (
            OutlinePair {
                a: b,
                b: a,
                options,
                local_limits: local_limits.inverse(),
            },
            true,
        )
    }
}

fn bounded_distance(pair: &OutlinePair, candidate: &Candidate) -> f64 {
    // A search that has settled the mirroring has accepted the pair already.
    if pair.options.mirrored.is_some()
        || pair
            .local_limits
            .allows_scale_within(candidate.fit.scale, 1.0)
    {
        candidate.distance
    } else {
        f64::INFINITY
    }
}

fn is_reflected(pair: &OutlinePair, candidate: &Candidate) -> bool {
    candidate.matching.reflected ^ pair.a.restore.reflected ^ pair.b.restore.reflected
}

fn finished(
    pair: &OutlinePair,
    candidate: Candidate,
    swapped: bool,
    limits: PoseLimits,
) -> Alignment {
    let (distance, reflected) = (
        bounded_distance(pair, &candidate),
        is_reflected(pair, &candidate),
    );
    let restore = |&(a, b): &(Point, Point)| {
        let (a, b) = (pair.a.restore.apply(a), pair.b.restore.apply(b));
        if swapped { (b, a) } else { (a, b) }
    };
    let pairs: Vec<_> = candidate.pairs.iter().map(restore).collect();
    let inliers = pairs
        .iter()
        .zip(&candidate.fit.inliers)
        .filter(|pair| *pair.1)
        .map(|pair| *pair.0);
    let centre = inliers.clone().map(|pair| pair.0).sum::<Point>() / inliers.clone().count() as f64;
    let transform = Similarity::fit(inliers, reflected).unwrap_or_else(|| {
        let (a, b) = if swapped {
            (pair.b, pair.a)
        } else {
            (pair.a, pair.b)
        };
        a.restore
            .inverse()
            .then(&candidate.matching.orientation().mirror())
            .then(&b.restore)
    });
    let matching = candidate
        .warp
        .and_then(|warp| warp.finish())
        .unwrap_or(candidate.matching);
    Alignment {
        transform: limits.clamp(&transform, centre),
        pairs,
        inliers: candidate.fit.inliers,
        gain: candidate.edit.gain.into(),
        distance,
        matching: if swapped {
            matching.inverse()
        } else {
            matching
        },
        cells_filled: candidate.edit.cells,
        cells_unpruned: candidate.all_cells,
    }
}
