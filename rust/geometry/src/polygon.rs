//! Polygonal approximation of a contour by a fixed number of segments.
//!
//! The vertices are the contour's curvature extrema, and then further points that split the
//! segments which fit worst. This is the representation in section 2 of Gdalyahu and Weinshall,
//! "Flexible syntactic matching of curves".

use crate::{Contour, Point, cross, dot, magnitude};

/// Candidate vertices for each segment asked for. Curvature is measured on these, so a polygon
/// does not depend on the input's resolution. Fewer misplace vertices; more only cost time.
const SAMPLES_PER_SEGMENT: usize = 8;

/// Scores closer than this are a tie, which the earlier sample wins. If it is lower, rounding picks
/// the vertices of a circle or a rectangle; if it is higher, more shapes sit on the edge of a tie.
const TIE: f64 = 1e-4;

/// Samples on either side over which a bend is measured. Fewer take pixel steps for corners; more
/// merge the two corners of a narrow tip.
const CORNER_REACH: usize = 3;
/// 1 − the cosine of the least bend that is a corner, about 23°. Lower finds corners in noise.
const MIN_BEND: f64 = 0.08;
/// The share of the vertices that may be corners. Higher leaves too few for long smooth stretches.
const MAX_CORNER_SHARE: f64 = 0.7;
/// How much distance from the curve counts beside length, in choosing a segment to split. Lower
/// misses gentle features; higher leaves straight stretches so long that merges cannot even them
/// out.
const DEVIATION_WEIGHT: f64 = 6.0;

/// A polygon whose vertices lie on a contour.
///
/// ```
/// use shapekin_geometry::{Contour, Point, polygon::Polygon};
///
/// let corner = Point::new(4.0, 3.0);
/// let triangle = Contour::new(vec![Point::ZERO, Point::new(4.0, 0.0), corner], true);
/// let polygon = Polygon::new(&triangle, 8);
/// assert_eq!(polygon.segments(), 8);
/// assert!(polygon.vertices.contains(&corner));
/// ```
#[derive(Clone, Debug)]
pub struct Polygon {
    /// There is one more vertex than there are segments, since a ring ends with its first vertex
    /// again.
    pub vertices: Vec<Point>,
    /// The share of the contour at which each vertex lies. The shares rise, and may pass 1 on a
    /// ring.
    pub shares: Vec<f64>,
    pub closed: bool,
}

impl Polygon {
    /// A polygon of exactly `segments` segments, which must be at least 3.
    pub fn new(contour: &Contour, segments: usize) -> Self {
        let (closed, steps) = (contour.is_closed(), segments * SAMPLES_PER_SEGMENT);
        let mut samples = contour.resample(steps + usize::from(!closed));
        let mut corners = curvature_extrema(&samples, closed, CORNER_REACH, MIN_BEND);
        corners.truncate((segments as f64 * MAX_CORNER_SHARE) as usize);
        corners.sort_unstable();

        let mut chosen = corners.clone();
        if closed {
            let first = corners.first().copied().unwrap_or(0);
            chosen.extend(corners.is_empty().then_some(first));
            chosen.push(first + steps);
            samples.extend_from_within(..=first);
        } else {
            chosen.insert(0, 0);
            chosen.push(steps);
        }
        refine(
            &samples,
            &mut chosen,
            segments,
            contour.length() / steps as f64,
        );

        let place = |&sample: &usize| {
            let even = (samples[sample], sample as f64 / steps as f64);
            let corner = corners.binary_search(&(sample % steps)).ok();
            corner
                .and_then(|_| sharpest_vertex(contour, &samples, sample, steps))
                .unwrap_or(even)
        };
        let (vertices, shares) = chosen.iter().map(place).unzip();
        Self {
            vertices,
            shares,
            closed,
        }
    }

    pub fn segments(&self) -> usize {
        self.vertices.len() - 1
    }
}

/// The evenly spaced `samples` at which the curve bends more than anywhere within `reach` samples,
/// sharpest first. A bend is the angle between the chords `reach` samples behind and ahead, and
/// counts if 1 − its cosine passes `min_bend`. None lies within `reach` of an open curve's ends.
pub fn curvature_extrema(
    samples: &[Point],
    closed: bool,
    reach: usize,
    min_bend: f64,
) -> Vec<usize> {
    let (count, margin) = (samples.len(), if closed { 2 * reach } else { 0 });
    let padded = [&samples[count - margin..], samples, &samples[..margin]].concat();
    let chords: Vec<Point> = padded[reach..]
        .iter()
        .zip(&padded)
        .map(|(to, from)| to - from)
        .collect();
    let bend = |(&a, &b): (&Point, &Point)| {
        1.0 - dot(a, b) / (a.norm_sqr() * b.norm_sqr() + f64::MIN_POSITIVE).sqrt()
    };
    let mut bends = vec![0.0; padded.len()];
    for (slot, pair) in bends[reach..]
        .iter_mut()
        .zip(chords.iter().zip(&chords[reach..]))
    {
        *slot = bend(pair);
    }

    let mut extrema: Vec<(i64, usize)> = Vec::with_capacity(count / reach);
    for (i, near) in bends.windows(2 * reach + 1).enumerate() {
        let here = near[reach];
        let peak =
            (here > min_bend) & (here > near[reach - 1] + TIE) & (here >= near[reach + 1] - TIE);
        if peak
            && near[..reach].iter().all(|&other| here > other + TIE)
            && near[reach..].iter().all(|&other| here >= other - TIE)
            && let Some(sample) = (i + reach).checked_sub(margin).filter(|&at| at < count)
        {
            // Bends are ranked in whole multiples of `TIE`. The arbitrary offset keeps common
            // bends, such as right angles, away from the boundary between two ranks.
            extrema.push((-(here / TIE + 0.37) as i64, sample));
        }
    }
    extrema.sort_unstable();
    extrema.into_iter().map(|(_, sample)| sample).collect()
}

/// Adds vertices to `chosen` until there are `segments` segments, each time splitting the segment
/// that is longest or farthest from the curve. `step` is the distance between samples.
fn refine(samples: &[Point], chosen: &mut Vec<usize>, segments: usize, step: f64) {
    let split = |from: usize, to: usize| -> (f64, usize) {
        if to - from < 4 {
            return (0.0, from);
        }
        let chord = samples[to] - samples[from];
        let across = chord * (DEVIATION_WEIGHT / (magnitude(chord).max(step) * step));
        let (mut best, evenness) = ((0.0, from), 2.0 / (to - from) as f64);
        for at in from + 2..to - 1 {
            // This term peaks in the middle of the segment at half its length, so a straight
            // segment is cut in two.
            let central = f64::from(((at - from) * (to - at)) as u32) * evenness;
            let priority = central + cross(across, samples[at] - samples[from]).abs();
            if priority > best.0 * (1.0 + TIE) {
                best = (priority, at);
            }
        }
        best
    };
    let mut splits: Vec<_> = chosen
        .windows(2)
        .map(|ends| split(ends[0], ends[1]))
        .collect();
    while splits.len() < segments {
        let most = splits.iter().fold(
            0.0,
            |most, split| if split.0 > most { split.0 } else { most },
        );
        let worst = splits
            .iter()
            .position(|split| split.0 >= most * (1.0 - TIE))
            .unwrap_or(0);
        let (from, at, to) = (chosen[worst], splits[worst].1, chosen[worst + 1]);
        chosen.insert(worst + 1, at);
        splits[worst] = split(from, at);
        splits.insert(worst + 1, split(at, to));
    }
}

/// The true tip of a corner, which seldom falls exactly on a sample: the contour's own vertex next
/// to `sample` that sticks out farthest, with its share. Returns None if no vertex sticks out
/// farther than the sample.
fn sharpest_vertex(
    contour: &Contour,
    samples: &[Point],
    sample: usize,
    steps: usize,
) -> Option<(Point, f64)> {
    /// How far from the sample to look, in samples. It is under 1 so that vertices keep their
    /// order.
    const NEAR: f64 = 0.9;
    let (at, points) = (sample % steps, contour.points());
    let (behind, ahead) = (
        samples[(at + steps - 2) % steps],
        samples[(at + 2) % samples.len()],
    );
    let outwards = samples[at] * 2.0 - behind - ahead;
    let (low, high) = (
        (at as f64 - NEAR) / steps as f64,
        (at as f64 + NEAR) / steps as f64,
    );
    let (mut first, mut size) = (0, points.len());
    while size > 1 {
        let half = size / 2;
        first += if contour.share_of_vertex(first + half - 1) < low {
            half
        } else {
            0
        };
        size -= half;
    }
    let (mut best, mut farthest) = (None, 0.0);
    for (vertex, &point) in points.iter().enumerate().skip(first) {
        let share = contour.share_of_vertex(vertex);
        if share > high {
            break;
        }
        let height = dot(outwards, point - samples[at]);
        if share >= low && height > farthest + TIE * outwards.norm_sqr() {
            (best, farthest) = (Some((point, share + (sample / steps) as f64)), height);
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_polygon_keeps_every_corner_at_any_resolution() {
        let corners = [
            (0.0, 0.0),
            (5.0, 0.0),
            (5.0, 1.0),
            (2.0, 1.0),
            (2.0, 3.0),
            (0.0, 3.0),
        ]
        .map(|(x, y)| Point::new(x, y));
        for closed in [true, false] {
            let plain = Contour::new(corners.to_vec(), closed);
            let steps = |(from, to): (Point, Point)| {
                (0..100).map(move |k| from + (to - from) * f64::from(k) / 100.0)
            };
            let last = (!closed).then_some(corners[5]);
            let fine = Contour::new(plain.edges().flat_map(steps).chain(last).collect(), closed);
            let [plain, fine] = [plain, fine].map(|contour| Polygon::new(&contour, 32));
            assert_eq!(plain.segments(), 32);
            assert!(
                corners
                    .iter()
                    .all(|corner| plain.vertices.iter().any(|z| (z - corner).norm() < 1e-9))
            );
            assert!(
                plain
                    .vertices
                    .iter()
                    .zip(&fine.vertices)
                    .all(|(a, b)| (a - b).norm() < 1e-9)
            );
        }
    }

    #[test]
    fn a_circle_becomes_a_polygon_that_is_regular_to_one_sample() {
        let point = |k| Point::from_polar(1.0, std::f64::consts::TAU * f64::from(k) / 1024.0);
        let polygon = Polygon::new(&Contour::new((0..1024).map(point).collect(), true), 32);
        assert!(
            polygon
                .shares
                .windows(2)
                .all(|ends| (ends[1] - ends[0] - 1.0 / 32.0).abs() < 1.01 / 256.0)
        );
    }

    #[test]
    fn any_scribble_gets_the_segments_asked_for_in_order() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let points = (0..random.usize(3..200))
                .map(|_| Point::new(random.f64(), random.f64()))
                .collect();
            let (contour, segments) = (Contour::new(points, random.bool()), random.usize(4..60));
            let polygon = Polygon::new(&contour, segments);
            assert_eq!(polygon.segments(), segments);
            assert!(polygon.shares.windows(2).all(|ends| ends[0] < ends[1]));
            assert!(
                polygon
                    .shares
                    .iter()
                    .zip(&polygon.vertices)
                    .all(|(&share, z)| (contour.at(share) - z).norm() < 1e-9)
            );
        }
    }
}
