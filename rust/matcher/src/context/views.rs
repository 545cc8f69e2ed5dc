//! The two forms of an outline that the context distance compares.

use super::SAMPLES;
use shapekin_geometry::{Contour, Point, Standard, cross, dot, magnitude};

/// Points of a view from one described point to the next.
pub const STRIDE: usize = 4;

/// The widest slit that the second view bridges, in radii. Narrower leaves cracks that differ
/// within a class; wider fuses legs.
const SLIT_WIDTH: f64 = 0.22;

/// The most elongation taken out of a ring, and out of an open curve. Beyond it the stretch only
/// magnifies noise, which a nearly straight curve would otherwise become.
const MAX_ELONGATION: [f64; 2] = [0.999, 0.6];

/// Evenly spaced points on a standardised contour, with a described point at each end if it is open.
pub fn even_points(contour: &Contour) -> Vec<Point> {
    let count = if contour.is_closed() {
        SAMPLES * STRIDE
    } else {
        (SAMPLES - 1) * STRIDE + 1
    };
    contour.resample(count)
}

/// The second view of `points`, and the elongation that it took out: 0 for a disc, 1 for a line.
pub fn plain_view(points: &[Point], closed: bool) -> (Vec<Point>, f64) {
    let region = if closed {
        region_anisotropy(points)
    } else {
        None
    };
    let anisotropy = region.unwrap_or_else(|| line_anisotropy(points));
    let elongation = magnitude(anisotropy);
    let removed = elongation.min(MAX_ELONGATION[usize::from(!closed)]);
    let stretch = ((1.0 + removed) / (1.0 - removed)).sqrt();
    let long_axis = Point::cis(anisotropy.arg() / 2.0);
    let stretched = points
        .iter()
        .map(|&z| long_axis * Point::new(dot(long_axis, z), cross(long_axis, z) * stretch));
    let contour = Contour::new(stretched.collect(), closed);
    if !closed {
        // Standardising could turn the curve around, and both views must run the same way.
        let (centre, radius) = contour.centre_and_radius();
        return (
            even_points(&contour)
                .iter()
                .map(|z| (z - centre) / radius)
                .collect(),
            elongation,
        );
    }
    let rounded = even_points(&Standard::new(&contour).contour);
    let filled = Contour::new(fill_slits(&rounded), true);
    (even_points(&Standard::new(&filled).contour), elongation)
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

fn line_anisotropy(points: &[Point]) -> Point {
    let square: Point = points.iter().map(|z| z * z).sum();
    square
        / points
            .iter()
            .map(Point::norm_sqr)
            .sum::<f64>()
            .max(f64::MIN_POSITIVE)
}

/// The polygon of greatest area through some of the ring's points, in order, whose edges are
/// either the ring's own or no longer than a slit is wide.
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
