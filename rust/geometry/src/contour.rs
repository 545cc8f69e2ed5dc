//! A ring or an open curve, parametrised by arc length.

use crate::chords::measure_edges;
use crate::interrupt::checkpoint_after;
use crate::{Point, Similarity, cross, dot};

/// The points that a pass over a contour visits between two checkpoints. More delay Ctrl-C on a
/// huge contour; fewer slow the pass.
const POINTS_PER_CHECKPOINT: usize = 1 << 16;

/// Makes a point of each item, for [`Contour::new`]. It passes checkpoints, and leaves room for the
/// point that closes a ring, so that the others need not be moved.
#[inline]
pub fn map_to_points<T>(items: &[T], to_point: impl Fn(&T) -> Point) -> Vec<Point> {
    let mut points = Vec::with_capacity(items.len() + 1);
    for chunk in items.chunks(POINTS_PER_CHECKPOINT) {
        checkpoint_after(chunk.len());
        points.extend(chunk.iter().map(&to_point));
    }
    points
}

/// A path of straight edges, on which a place is given as a share of the length.
///
/// ```
/// use shapekin_geometry::{Contour, Point};
///
/// let corners = vec![Point::ZERO, Point::new(4.0, 0.0), Point::new(4.0, 3.0)];
/// let triangle = Contour::new(corners, true);
/// assert_eq!((triangle.length(), triangle.area()), (12.0, 6.0));
/// assert_eq!(triangle.at(0.25), Point::new(3.0, 0.0));
/// ```
#[derive(Clone, Debug)]
pub struct Contour {
    /// The vertices, and for a ring the first one again, so that edges are adjacent pairs.
    path: Vec<Point>,
    /// The length from the start to each entry of `path`.
    arc_lengths: Vec<f64>,
    closed: bool,
}

impl Contour {
    /// Makes a contour from at least one point, dropping any point that repeats the one before.
    ///
    /// The points may all coincide, as when rounding swallows a tiny contour, or when evenly spaced
    /// samples of a contour that winds many times all fall on one spot. Such a contour has one
    /// edge, a length and a radius of zero, and its one point at every share.
    ///
    /// ```
    /// use shapekin_geometry::{Contour, Point};
    ///
    /// let dot = Contour::new(vec![Point::ONE; 3], true);
    /// assert_eq!((dot.at(0.5), dot.centre_and_radius()), (Point::ONE, (Point::ONE, 0.0)));
    /// ```
    pub fn new(mut path: Vec<Point>, closed: bool) -> Self {
        if closed {
            path.push(path[0]);
        }
        path.dedup();
        if path.len() == 1 {
            path.push(path[0]);
        }
        let (mut arc_lengths, mut total) = (vec![0.0; path.len()], 0.0);
        for (i, lengths) in arc_lengths[1..]
            .chunks_mut(POINTS_PER_CHECKPOINT)
            .enumerate()
        {
            checkpoint_after(lengths.len());
            measure_edges(&path[i * POINTS_PER_CHECKPOINT..], lengths);
            for length in lengths {
                total += *length;
                *length = total;
            }
        }
        Self {
            path,
            arc_lengths,
            closed,
        }
    }

    /// The vertices. A ring does not repeat its first.
    pub fn points(&self) -> &[Point] {
        &self.path[..self.path.len() - usize::from(self.closed)]
    }

    /// The start and the end of each edge, including the edge that closes a ring.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = (Point, Point)> + Clone + '_ {
        self.path.windows(2).map(|edge| (edge[0], edge[1]))
    }

    /// The start and the end of one edge.
    #[inline]
    pub fn edge(&self, number: usize) -> (Point, Point) {
        (self.path[number], self.path[number + 1])
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn length(&self) -> f64 {
        self.arc_lengths[self.arc_lengths.len() - 1]
    }

    /// How far along the contour a vertex lies, from 0 to 1.
    pub fn share_of_vertex(&self, vertex: usize) -> f64 {
        self.arc_lengths[vertex] / self.length().max(f64::MIN_POSITIVE)
    }

    /// The point at a share of the length. A ring wraps around, and an open curve stops at its
    /// ends.
    pub fn at(&self, share: f64) -> Point {
        let share = if self.closed {
            share.rem_euclid(1.0)
        } else {
            share.clamp(0.0, 1.0)
        };
        let distance = share * self.length();
        let after = self
            .arc_lengths
            .partition_point(|&length| length <= distance);
        self.on_edge(after.clamp(1, self.path.len() - 1) - 1, distance)
    }

    /// The point on an edge that lies `distance` along the contour from its start.
    #[inline]
    fn on_edge(&self, edge: usize, distance: f64) -> Point {
        let span = (self.arc_lengths[edge + 1] - self.arc_lengths[edge]).max(f64::MIN_POSITIVE);
        let share = ((distance - self.arc_lengths[edge]) / span).min(1.0);
        self.path[edge] + (self.path[edge + 1] - self.path[edge]) * share
    }

    /// Evenly spaced points from the start; those of an open curve include both ends.
    pub fn resample(&self, count: usize) -> Vec<Point> {
        let step = self.length() / (count - usize::from(!self.closed)) as f64;
        let mut edge = 0;
        (0..count)
            .map(|i| {
                let distance = step * i as f64;
                while edge + 2 < self.path.len() && self.arc_lengths[edge + 1] < distance {
                    edge += 1;
                }
                self.on_edge(edge, distance)
            })
            .collect()
    }

    /// The signed area, which is positive if the contour turns from x towards y. An open curve is
    /// closed by the chord between its ends.
    pub fn area(&self) -> f64 {
        let origin = self.path[0];
        self.edges()
            .map(|(a, b)| cross(a - origin, b - origin))
            .sum::<f64>()
            / 2.0
    }

    /// The centroid of the line itself (not of the region inside it), and the line's RMS distance
    /// from that centroid. Both are integrals along the edges, so extra vertices on an edge change
    /// neither.
    pub fn centre_and_radius(&self) -> (Point, f64) {
        let origin = self.path[0];
        checkpoint_after(self.path.len());
        if self.length() == 0.0 {
            return (origin, 0.0);
        }
        // The cube of a length can overflow or vanish, so the weights are scaled to a sum near 1.
        // Scaling by a power of two adds no rounding error.
        let shrink = f64::from_bits(self.length().to_bits() & f64::INFINITY.to_bits()).recip();
        let total_weight = self.length() * shrink;
        let (mut first, mut second) = (Point::ZERO, 0.0);
        for ((a, b), ends) in self.edges().zip(self.arc_lengths.windows(2)) {
            let (a, b, weight) = (a - origin, b - origin, (ends[1] - ends[0]) * shrink);
            first += (a + b) * weight;
            second += (a.norm_sqr() + dot(a, b) + b.norm_sqr()) * weight;
        }
        let centre = first / (2.0 * total_weight);
        let variance = second / (3.0 * total_weight) - centre.norm_sqr();
        (origin + centre, variance.max(0.0).sqrt())
    }

    pub fn transformed(&self, similarity: &Similarity) -> Self {
        Self::new(
            map_to_points(self.points(), |&z| similarity.apply(z)),
            self.closed,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contour(corners: &[(f64, f64)], closed: bool) -> Contour {
        Contour::new(
            corners.iter().map(|&(x, y)| Point::new(x, y)).collect(),
            closed,
        )
    }

    const SQUARE: [(f64, f64); 4] = [(0.0, 0.0), (2.0, 0.0), (2.0, 2.0), (0.0, 2.0)];

    #[test]
    fn a_square_has_its_textbook_measures() {
        let square = contour(&SQUARE, true);
        let (centre, radius) = square.centre_and_radius();
        assert_eq!((square.length(), square.area()), (8.0, 4.0));
        assert_eq!(centre, Point::new(1.0, 1.0));
        assert!((radius - (4.0f64 / 3.0).sqrt()).abs() < 1e-12);
    }

    #[test]
    fn shares_wrap_on_a_ring_and_stop_on_a_curve() {
        assert_eq!(contour(&SQUARE, true).at(-0.125), Point::new(0.0, 1.0));
        assert_eq!(contour(&SQUARE, false).at(1.5), Point::new(0.0, 2.0));
        assert_eq!(
            contour(&SQUARE, false).resample(4),
            contour(&SQUARE, true).resample(4)
        );
    }
}
