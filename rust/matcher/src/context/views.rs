//! The two views of an outline that the context distance compares.
//!
//! The first view is the outline itself, sampled more densely where it turns. The second, *plain*
//! view is blurred, stretched towards roundness, and has its narrow slits bridged, so that it stays
//! much the same under a tilt or a crack.

use super::slits::fill_slits;
use shapekin_geometry::{
    Contour, Point, StandardContour, blurred, chord_directions, cross, dot, edge_lengths, magnitude,
};
use std::f64::consts::PI;

/// The number of points described on each view, which is also the number of shifts and of vector
/// lanes.
pub const SAMPLES: usize = 64;

/// A view has this many points from one described point to the next.
pub const STRIDE: usize = 4;

/// The second view removes this power of the outline's aspect ratio. Removing all of it turns a
/// narrow leaf into a broad one; removing less leaves more of a tilt.
const UNSTRETCH_POWER: f64 = 0.75;

/// The most elongation that is removed from a ring. Beyond it, stretching only magnifies noise.
const MAX_ELONGATION_CLOSED: f64 = 0.999;
/// The same limit for an open curve. With more, a nearly straight curve becomes nothing but noise.
const MAX_ELONGATION_OPEN: f64 = 0.6;

/// In the first view, points are spaced by length plus this weight of turning, so that tips and
/// teeth get more of them and meet their like in spite of a stretch. More starves long plain sides.
const TURNING_WEIGHT: f64 = 0.3;

/// Rounds of averaging that blur a contour by about a step of a view before turning is measured.
const BLUR_ROUNDS: usize = 6;

/// Both views of one outline.
pub struct Views {
    /// The points of each view. An open curve has a described point at each end.
    pub points: [Vec<Point>; 2],
    /// The outline's elongation before the second view removed it: 0 for a disc, and 1 for a line.
    pub elongation: f64,
    /// The outline at twice as many points as a view has, evenly spaced.
    pub fine: Vec<Point>,
    /// Where on the outline each point of the first view lies.
    pub shares: Vec<f64>,
    pub closed: bool,
}

impl Views {
    /// Makes both views of a standardised contour.
    pub fn new(contour: &Contour) -> Self {
        let closed = contour.is_closed();
        let fine = contour.resample(2 * steps(closed) + usize::from(!closed));
        let blurred = blurred(&fine, closed, BLUR_ROUNDS);
        let coarse: Vec<Point> = blurred.iter().step_by(2).copied().collect();
        let (plain, elongation) = plain_view(&coarse, closed);
        let (spaced, shares) = spaced_by_turning(&fine, &blurred, closed);
        Self {
            points: [spaced, plain],
            elongation,
            fine,
            shares,
            closed,
        }
    }
}

fn steps(closed: bool) -> usize {
    (SAMPLES - usize::from(!closed)) * STRIDE
}

fn even_points(contour: &Contour) -> Vec<Point> {
    contour.resample(steps(contour.is_closed()) + usize::from(!contour.is_closed()))
}

/// Points on `fine`, evenly spaced in the length and the turning of its `blurred` copy, and their
/// shares of `fine`.
fn spaced_by_turning(fine: &[Point], blurred: &[Point], closed: bool) -> (Vec<Point>, Vec<f64>) {
    let edges = 2 * steps(closed);
    let next = |i: usize| if i + 1 == fine.len() { 0 } else { i + 1 };
    let path = [blurred, &blurred[..usize::from(closed)]].concat();
    let (lengths, headings) = (edge_lengths(&path), chord_directions(&path, 1));
    let seam = if closed {
        magnitude(headings[0] - headings[edges - 1])
    } else {
        0.0
    };
    let turns = [&[seam], &edge_lengths(&headings)[..], &[seam]].concat();
    // A curve that hardly turns has no corners to favour, only noise.
    let per_turn = TURNING_WEIGHT / turns[1..].iter().sum::<f64>().max(PI) / 2.0;
    let per_length = lengths.iter().sum::<f64>().max(1e-9).recip();
    let weigh = |(length, turns): (&f64, &[f64])| {
        length * per_length + (turns[0] + turns[1]) * per_turn + 1e-12
    };
    let weights: Vec<f64> = lengths.iter().zip(turns.windows(2)).map(weigh).collect();

    let step = weights.iter().sum::<f64>() / steps(closed) as f64;
    let (mut edge, mut passed) = (0, 0.0);
    let point = |i: usize| {
        while edge + 1 < edges && passed + weights[edge] < step * i as f64 {
            passed += weights[edge];
            edge += 1;
        }
        let past = ((step * i as f64 - passed) / weights[edge]).min(1.0);
        (
            fine[edge] + (fine[next(edge)] - fine[edge]) * past,
            (edge as f64 + past) / edges as f64,
        )
    };
    (0..steps(closed) + usize::from(!closed)).map(point).unzip()
}

/// The second view of `points`, and their elongation.
fn plain_view(points: &[Point], closed: bool) -> (Vec<Point>, f64) {
    let region = if closed {
        region_anisotropy(points)
    } else {
        None
    };
    let anisotropy = region.unwrap_or_else(|| line_anisotropy(points));
    let elongation = magnitude(anisotropy);
    let limit = if closed {
        MAX_ELONGATION_CLOSED
    } else {
        MAX_ELONGATION_OPEN
    };
    let removed = elongation.min(limit);
    let stretch = ((1.0 + removed) / (1.0 - removed)).powf(UNSTRETCH_POWER / 2.0);
    let long_axis = Point::cis(anisotropy.arg() / 2.0);
    let stretched = points
        .iter()
        .map(|&z| long_axis * Point::new(dot(long_axis, z), cross(long_axis, z) * stretch));
    let contour = Contour::new(stretched.collect(), closed);
    if contour.length() < 1e-6 {
        // A loop drawn hundreds of times over can be sampled at the same place on every round.
        return (points.to_vec(), elongation);
    }
    if !closed {
        // Standardising could turn the curve around, and both views must run the same way.
        return (even_points(&contour), elongation);
    }
    let rounded = even_points(&StandardContour::new(&contour).contour);
    let filled = Contour::new(fill_slits(&rounded), true);
    (
        even_points(&StandardContour::new(&filled).contour),
        elongation,
    )
}

/// The covariance of the filled ring as one number: its size is (λ1 − λ2)/(λ1 + λ2), and its angle
/// twice that of the long axis. None if the ring crosses itself so much that it has no region.
fn region_anisotropy(ring: &[Point]) -> Option<Point> {
    let (mut area, mut first, mut trace, mut square) = (0.0, Point::ZERO, 0.0, Point::ZERO);
    for (&a, &b) in ring.iter().zip(ring[1..].iter().chain(&ring[..1])) {
        let triangle = cross(a, b) / 2.0;
        area += triangle;
        first += (a + b) * triangle;
        trace += (a.norm_sqr() + dot(a, b) + b.norm_sqr()) * triangle;
        square += (a * a + a * b + b * b) * triangle;
    }
    let centre = first / (3.0 * area);
    let trace = trace / (6.0 * area) - centre.norm_sqr();
    let square = square / (6.0 * area) - centre * centre;
    (area > 1e-4 && magnitude(square) < trace).then(|| square / trace)
}

/// The same measure as `region_anisotropy`, of the points themselves about the origin.
fn line_anisotropy(points: &[Point]) -> Point {
    let square: Point = points.iter().map(|z| z * z).sum();
    square
        / points
            .iter()
            .map(Point::norm_sqr)
            .sum::<f64>()
            .max(f64::MIN_POSITIVE)
}
