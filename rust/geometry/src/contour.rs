//! One closed ring or open curve, addressed by shares of its length.

use crate::{Point, Similarity, cross, dot, magnitude};

#[derive(Clone, Debug)]
pub struct Contour {
    /// The vertices, and for a ring the first one again, so that edges are adjacent pairs.
    path: Vec<Point>,
    /// The length from the start to each entry of `path`.
    along: Vec<f64>,
    closed: bool,
}

impl Contour {
    /// Drops repeated points. Takes at least one point; lengths mean nothing until two differ.
    pub fn new(mut path: Vec<Point>, closed: bool) -> Self {
        if closed {
            path.push(path[0]);
        }
        path.dedup();
        let mut along = Vec::with_capacity(path.len());
        let mut length = 0.0;
        along.push(length);
        along.extend(path.windows(2).map(|edge| {
            length += magnitude(edge[1] - edge[0]);
            length
        }));
        Self {
            path,
            along,
            closed,
        }
    }

    /// The vertices. A ring does not repeat its first.
    pub fn points(&self) -> &[Point] {
        &self.path[..self.path.len() - usize::from(self.closed)]
    }

    pub fn edges(&self) -> impl ExactSizeIterator<Item = (Point, Point)> + Clone + '_ {
        self.path.windows(2).map(|edge| (edge[0], edge[1]))
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn length(&self) -> f64 {
        self.along[self.along.len() - 1]
    }

    /// How far along the contour a vertex lies, from 0 to 1.
    pub fn share_of_vertex(&self, vertex: usize) -> f64 {
        self.along[vertex] / self.length()
    }

    /// The point that far along. A ring wraps around, and an open curve stops at its ends.
    pub fn at(&self, share: f64) -> Point {
        let share = if self.closed {
            share.rem_euclid(1.0)
        } else {
            share.clamp(0.0, 1.0)
        };
        let distance = share * self.length();
        let after = self.along.partition_point(|&along| along <= distance);
        self.on_edge(after.clamp(1, self.path.len() - 1) - 1, distance)
    }

    #[inline]
    fn on_edge(&self, edge: usize, distance: f64) -> Point {
        let span = (self.along[edge + 1] - self.along[edge]).max(f64::MIN_POSITIVE);
        let share = ((distance - self.along[edge]) / span).min(1.0);
        self.path[edge] + (self.path[edge + 1] - self.path[edge]) * share
    }

    /// Evenly spaced points from the start; those of an open curve include both ends.
    pub fn resample(&self, count: usize) -> Vec<Point> {
        let step = self.length() / (count - usize::from(!self.closed)) as f64;
        let mut edge = 0;
        (0..count)
            .map(|i| {
                let distance = step * i as f64;
                while edge + 2 < self.path.len() && self.along[edge + 1] < distance {
                    edge += 1;
                }
                self.on_edge(edge, distance)
            })
            .collect()
    }

    /// The signed area, positive if the contour turns from x towards y. A chord closes an open one.
    pub fn area(&self) -> f64 {
        let origin = self.path[0];
        self.edges()
            .map(|(a, b)| cross(a - origin, b - origin))
            .sum::<f64>()
            / 2.0
    }

    /// The centre of the line itself, not of the region, and its RMS distance from that centre.
    /// Both are integrals, so extra vertices on an edge do not move them.
    pub fn centre_and_radius(&self) -> (Point, f64) {
        let origin = self.path[0];
        let (mut first, mut second) = (Point::ZERO, 0.0);
        for ((a, b), along) in self.edges().zip(self.along.windows(2)) {
            let (a, b, weight) = (a - origin, b - origin, along[1] - along[0]);
            first += (a + b) * weight;
            second += (a.norm_sqr() + dot(a, b) + b.norm_sqr()) * weight;
        }
        let centre = first / (2.0 * self.length());
        (
            origin + centre,
            (second / (3.0 * self.length()) - centre.norm_sqr()).sqrt(),
        )
    }

    pub fn transformed(&self, similarity: &Similarity) -> Self {
        Self::new(
            self.points().iter().map(|&z| similarity.apply(z)).collect(),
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
