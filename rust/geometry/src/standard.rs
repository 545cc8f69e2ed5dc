//! Standardising a contour: removing its position, size, winding and starting point.
//!
//! The matchers sample a contour from its start, so copies of one outline must get the same start
//! to get the same descriptor. Most of the work here is breaking ties between the starts of a
//! symmetric contour in a way that does not depend on its pose.

use crate::interrupt::checkpoint_after;
use crate::{Contour, Point, Shape, Similarity, cross, map_to_points};

/// A contour with its centre at zero and an RMS radius of 1. A ring has positive area and starts
/// at the vertex farthest from the centre; an open curve starts at its farther end.
/// It is not turned, so copies in different poses differ by a rotation or a reflection alone.
#[derive(Clone, Debug)]
pub struct StandardContour {
    pub contour: Contour,
    /// From the standardised coordinates back to the original ones.
    pub restore: Similarity,
}

/// Squared radii closer than this are a tie. If it is lower, the rounding of float32 input picks
/// the start of a rectangle; if it is higher, more shapes sit on the edge of a tie.
const TIE: f64 = 1e-5;

/// Tied starts beyond this many are thinned out, which bounds the time to choose among them.
const MAX_TIES: usize = 4096;

/// Tied starts are told apart by the radius at these shares of the length ahead and behind. The
/// shares are not simple fractions, so that no symmetry of the contour maps a start onto them.
const PROBES: [f64; 2] = [0.137, 0.379];

impl StandardContour {
    /// Standardises a contour on its own.
    ///
    /// ```
    /// use shapekin_geometry::{Contour, Point, StandardContour};
    ///
    /// let corners = vec![Point::ZERO, Point::new(0.0, 1.0), Point::new(9.0, 0.0)];
    /// let standard = StandardContour::new(&Contour::new(corners, true));
    /// let start = standard.restore.apply(standard.contour.points()[0]);
    /// assert!((start - Point::new(9.0, 0.0)).norm() < 1e-9);
    /// assert!(standard.contour.area() > 0.0);
    /// ```
    pub fn new(contour: &Contour) -> Self {
        Self::with_landmarks(contour, &[])
    }

    /// Standardises a shape's main contour. If that is symmetric, the other contours settle its
    /// start.
    pub fn of_main(shape: &Shape) -> Self {
        let centres = shape.contours[1..]
            .iter()
            .map(|contour| contour.centre_and_radius().0);
        Self::with_landmarks(shape.main(), &centres.collect::<Vec<_>>())
    }

    /// Standardises a contour. If it is symmetric, the start nearest to the `landmarks` wins. They
    /// are in the contour's original coordinates.
    pub fn with_landmarks(contour: &Contour, landmarks: &[Point]) -> Self {
        let (centre, radius) = contour.centre_and_radius();
        // A contour that is a single point has no size to remove.
        let radius = if radius > 0.0 { radius } else { 1.0 };
        let shrink = |z: &Point| (z - centre) * radius.recip();
        let mut points = map_to_points(contour.points(), shrink);
        let closed = contour.is_closed();
        let backwards = closed && winding(&points) < 0.0;

        let mut starts: Vec<usize> = if closed {
            (0..points.len()).collect()
        } else {
            vec![0, points.len() - 1]
        };
        let squared_radius = |start: usize, ahead: f64| {
            let direction = if backwards || (!closed && start > 0) {
                -1.0
            } else {
                1.0
            };
            shrink(&contour.at(contour.share_of_vertex(start) + direction * ahead)).norm_sqr()
        };
        keep_greatest(&mut starts, |start| points[start].norm_sqr());
        // All the vertices of a circle tie, and any of them will do about as well as its neighbour.
        starts = starts
            .iter()
            .copied()
            .step_by(starts.len().div_ceil(MAX_TIES))
            .collect();
        // The tests that do not depend on direction come first, so that a mirror image gets the
        // same start.
        for probe in PROBES {
            keep_greatest(&mut starts, |start| {
                squared_radius(start, probe) + squared_radius(start, -probe)
            });
        }
        keep_greatest(&mut starts, |start| {
            checkpoint_after(landmarks.len());
            landmarks
                .iter()
                .map(|z| 1.0 / (1.0 + (shrink(z) - points[start]).norm_sqr()))
                .sum()
        });
        for probe in PROBES {
            keep_greatest(&mut starts, |start| squared_radius(start, probe));
        }

        if closed {
            points.rotate_left(starts[0]);
            if backwards {
                points[1..].reverse();
            }
        } else if starts[0] > 0 {
            points.reverse();
        }
        Self {
            contour: Contour::new(points, closed),
            restore: Similarity {
                factor: radius.into(),
                offset: centre,
                reflected: false,
            },
        }
    }
}

/// A number whose sign is the ring's winding. It is the signed area with a little more weight far
/// from the centre, which decides a figure of eight whose two lobes cancel.
fn winding(ring: &[Point]) -> f64 {
    let edges = ring.iter().zip(ring[1..].iter().chain(&ring[..1]));
    edges
        .map(|(&a, &b)| {
            cross(a, b) * (1.0 + 1e-4 * (a.norm_sqr() + b.norm_sqr() + (a + b).norm_sqr()))
        })
        .sum()
}

/// Keeps the starts that tie for the greatest score.
fn keep_greatest(starts: &mut Vec<usize>, score: impl Fn(usize) -> f64) {
    if starts.len() > 1 {
        checkpoint_after(starts.len());
        let scores: Vec<f64> = starts.iter().map(|&start| score(start)).collect();
        let best = scores.iter().copied().fold(f64::MIN, f64::max);
        checkpoint_after(starts.len());
        let mut beaten = scores.iter().map(|&score| score < best - TIE);
        starts.retain(|_| beaten.next() == Some(false));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_start_and_winding_of_a_rectangle_gives_one_outline() {
        let corners =
            [(0.0, 0.0), (4.0, 0.0), (4.0, 1.0), (0.0, 1.0)].map(|(x, y)| Point::new(x, y));
        let mut first_edges = Vec::new();
        for turn in 0..8 {
            let mut points = corners.to_vec();
            points.rotate_left(turn % 4);
            if turn >= 4 {
                points.reverse();
            }
            let standard = StandardContour::new(&Contour::new(points, true));
            assert!(standard.contour.area() > 0.0);
            assert!((standard.contour.centre_and_radius().1 - 1.0).abs() < 1e-12);
            first_edges.push(standard.contour.share_of_vertex(1));
        }
        assert!(
            first_edges
                .iter()
                .all(|share| (share - first_edges[0]).abs() < 1e-12)
        );
    }
}
