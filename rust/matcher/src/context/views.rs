//! The two views of an outline that the context distance compares.
//!
//! The first view is the outline itself, sampled more densely where it turns. The second, *plain*
//! view is blurred, stretched towards roundness, and has its narrow slits bridged, so that it stays
//! much the same under a tilt or a crack.

use shapekin_geometry::{Contour, Point, StandardContour, cross, dot, magnitude};
use std::f64::consts::PI;

/// The number of points described on each view, which is also the number of shifts and of vector
/// lanes.
pub const SAMPLES: usize = 64;

/// A view has this many points from one described point to the next.
pub const STRIDE: usize = 4;

/// The widest slit that the second view bridges, in radii. Narrower leaves cracks that differ
/// within a class; wider fuses legs.
const SLIT_WIDTH: f64 = 0.22;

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
}

impl Views {
    /// Makes both views of a standardised contour.
    pub fn new(contour: &Contour) -> Self {
        let closed = contour.is_closed();
        let fine = contour.resample(2 * steps(closed) + usize::from(!closed));
        let blurred = blurred(&fine, closed);
        let coarse: Vec<Point> = blurred.iter().step_by(2).copied().collect();
        let (plain, elongation) = plain_view(&coarse, closed);
        Self {
            points: [spaced_by_turning(&fine, &blurred, closed), plain],
            elongation,
        }
    }
}

fn steps(closed: bool) -> usize {
    (SAMPLES - usize::from(!closed)) * STRIDE
}

fn even_points(contour: &Contour) -> Vec<Point> {
    contour.resample(steps(contour.is_closed()) + usize::from(!contour.is_closed()))
}

/// Blurs points by repeated [1, 2, 1] averaging. The ends of an open curve stay where they are.
fn blurred(points: &[Point], closed: bool) -> Vec<Point> {
    let last = points.len() - 1;
    let (mut from, mut to) = (points.to_vec(), points.to_vec());
    let average = |before: Point, z: Point, after: Point| (before + after) * 0.25 + z * 0.5;
    for _ in 0..BLUR_ROUNDS {
        for (z, near) in to[1..].iter_mut().zip(from.windows(3)) {
            *z = average(near[0], near[1], near[2]);
        }
        if closed {
            to[0] = average(from[last], from[0], from[1]);
            to[last] = average(from[last - 1], from[last], from[0]);
        }
        std::mem::swap(&mut from, &mut to);
    }
    from
}

/// The direction of `z`, or zero if it is too short to have one.
#[inline]
pub fn direction(z: Point) -> Point {
    z * (z.norm_sqr() + 1e-18).sqrt().recip()
}

/// Points on `fine`, evenly spaced in the length and the turning of its `blurred` copy.
fn spaced_by_turning(fine: &[Point], blurred: &[Point], closed: bool) -> Vec<Point> {
    let edges = 2 * steps(closed);
    let next = |i: usize| if i + 1 == fine.len() { 0 } else { i + 1 };
    let vectors: Vec<Point> = (0..edges).map(|i| blurred[next(i)] - blurred[i]).collect();
    let lengths: Vec<f64> = vectors.iter().map(|&z| magnitude(z)).collect();
    let headings: Vec<Point> = vectors
        .iter()
        .zip(&lengths)
        .map(|(z, length)| z / (length + 1e-9))
        .collect();
    let seam = if closed {
        magnitude(headings[0] - headings[edges - 1])
    } else {
        0.0
    };
    let inner_turns = headings.windows(2).map(|pair| magnitude(pair[1] - pair[0]));
    let turns: Vec<f64> = [seam]
        .into_iter()
        .chain(inner_turns)
        .chain([seam])
        .collect();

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
        fine[edge]
            + (fine[next(edge)] - fine[edge])
                * ((step * i as f64 - passed) / weights[edge]).min(1.0)
    };
    (0..steps(closed) + usize::from(!closed))
        .map(point)
        .collect()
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

/// Bridges a ring's narrow slits by dynamic programming. The result is the polygon of greatest area
/// that passes through some of the ring's points in order, and whose edges are either the ring's
/// own or at most `SLIT_WIDTH` long.
fn fill_slits(ring: &[Point]) -> Vec<Point> {
    let count = ring.len();
    let longest_step = ring
        .windows(2)
        .map(|edge| (edge[1] - edge[0]).norm_sqr())
        .fold(0.0, f64::max);
    let steps_per_length = longest_step.sqrt().recip();
    // For each point, twice the greatest area up to it, and the point before it on that polygon.
    let mut best = vec![(0.0, 0); count + 1];
    for to in 1..=count {
        let end = ring[to % count];
        let mut choice = (best[to - 1].0 + cross(ring[to - 1], end), to - 1);
        let mut from = 0;
        while from + 1 < to {
            let gap = (ring[from] - end).norm_sqr();
            if gap > SLIT_WIDTH * SLIT_WIDTH {
                // The ring needs at least this many steps to come within reach.
                from += (((gap.sqrt() - SLIT_WIDTH) * steps_per_length) as usize).min(count);
            } else {
                let area = best[from].0 + cross(ring[from], end);
                if area > choice.0 {
                    choice = (area, from);
                }
            }
            from += 1;
        }
        best[to] = choice;
    }
    let before = |&to: &usize| (to > 0).then(|| best[to].1);
    let mut kept: Vec<Point> = std::iter::successors(Some(best[count].1), before)
        .map(|i| ring[i])
        .collect();
    kept.reverse();
    if kept.len() < 3 { ring.to_vec() } else { kept }
}
