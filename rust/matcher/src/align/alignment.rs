//! The matcher's entry points, and its result in the caller's order and coordinates.

use super::candidate::{Lay, Pair};
use super::options::Options;
use super::outline::Outline;
use crate::warp::Matching;
use shapekin_geometry::{Bounds, Point, PoseLimits, Similarity};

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
    /// The cells filled to find the edit, and those that a plain search would fill.
    pub cells: (usize, usize),
}

pub fn align(a: &Outline, b: &Outline, limits: PoseLimits, options: &Options) -> Alignment {
    let (pair, swapped) = ordered(a, b, limits, options);
    finished(&pair, pair.lay(), swapped, limits)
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
    let lay = pair.lay_from(
        &pair
            .bounds
            .inner(&if swapped { pose.inverse() } else { *pose }),
    );
    finished(&pair, lay, swapped, limits)
}

/// The distance that `align` gives, and whether it mirrors, without the rest.
pub fn distance(a: &Outline, b: &Outline, limits: PoseLimits, options: &Options) -> (f64, bool) {
    let (pair, _) = ordered(a, b, limits, options);
    let lay = pair.lay();
    (
        bounded_distance(&pair, &lay),
        is_reflected(&pair, &lay) != limits.flipped,
    )
}

/// Working in an order of the outlines' own makes every result symmetric.
fn ordered<'a>(
    a: &'a Outline,
    b: &'a Outline,
    limits: PoseLimits,
    options: &'a Options,
) -> (Pair<'a>, bool) {
    let bounds = Bounds::new(a.restore, b.restore, limits);
    if a.precedes(b) {
        (
            Pair {
                a,
                b,
                options,
                bounds,
            },
            false,
        )
    } else {
        (
            Pair {
                a: b,
                b: a,
                options,
                bounds: bounds.inverse(),
            },
            true,
        )
    }
}

fn bounded_distance(pair: &Pair, lay: &Lay) -> f64 {
    // A search that has settled the mirroring has accepted the pair already.
    if pair.options.mirrored.is_some() || pair.bounds.allows_scale_within(lay.fit.scale, 1.0) {
        lay.distance
    } else {
        f64::INFINITY
    }
}

fn is_reflected(pair: &Pair, lay: &Lay) -> bool {
    lay.matching.reflected ^ pair.a.restore.reflected ^ pair.b.restore.reflected
}

fn finished(pair: &Pair, lay: Lay, swapped: bool, limits: PoseLimits) -> Alignment {
    let (distance, reflected) = (bounded_distance(pair, &lay), is_reflected(pair, &lay));
    let restore = |&(a, b): &(Point, Point)| {
        let (a, b) = (pair.a.restore.apply(a), pair.b.restore.apply(b));
        if swapped { (b, a) } else { (a, b) }
    };
    let pairs: Vec<_> = lay.pairs.iter().map(restore).collect();
    let inliers = pairs
        .iter()
        .zip(&lay.fit.inliers)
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
            .then(&lay.matching.reading().mirror())
            .then(&b.restore)
    });
    let matching = lay
        .warp
        .and_then(|warp| warp.finish())
        .unwrap_or(lay.matching);
    Alignment {
        transform: limits.clamp(&transform, centre),
        pairs,
        inliers: lay.fit.inliers,
        gain: lay.edit.gain.into(),
        distance,
        matching: if swapped {
            matching.inverse()
        } else {
            matching
        },
        cells: (lay.edit.cells, lay.all_cells),
    }
}
