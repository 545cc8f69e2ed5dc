//! The lengths and the directions of many chords at once.
//!
//! Roots and divisions are slow, so these loops run at the best vector level. Every level rounds
//! them alike.

use crate::simd::vector_level;
use crate::{Point, magnitude};
use fearless_simd::dispatch;

/// The direction of `z`, or zero if it is too short to have one.
#[inline(always)]
pub fn direction(z: Point) -> Point {
    z * (z.norm_sqr() + 1e-18).sqrt().recip()
}

/// The direction from each point to the one `span` places later.
pub fn chord_directions(points: &[Point], span: usize) -> Vec<Point> {
    let mut directions = vec![Point::ZERO; points.len() - span];
    dispatch!(vector_level(), _ => {
        for (slot, (from, to)) in directions.iter_mut().zip(points.iter().zip(&points[span..])) {
            *slot = direction(to - from);
        }
    });
    directions
}

/// Fills `lengths` with the distance from each point to the next.
pub fn measure_edges(points: &[Point], lengths: &mut [f64]) {
    dispatch!(vector_level(), _ => {
        for (slot, (from, to)) in lengths.iter_mut().zip(points.iter().zip(&points[1..])) {
            *slot = magnitude(to - from);
        }
    });
}

/// The distance from each point to the next.
pub fn edge_lengths(points: &[Point]) -> Vec<f64> {
    let mut lengths = vec![0.0; points.len() - 1];
    measure_edges(points, &mut lengths);
    lengths
}

#[test]
fn the_sides_of_a_right_triangle_have_their_textbook_lengths_and_directions() {
    let corners = [
        Point::ZERO,
        Point::new(4.0, 0.0),
        Point::new(4.0, 3.0),
        Point::ZERO,
    ];
    assert_eq!(edge_lengths(&corners), [4.0, 3.0, 5.0]);
    assert_eq!(chord_directions(&corners, 1)[..2], [Point::ONE, Point::I]);
    assert!((chord_directions(&corners, 2)[0] - Point::new(0.8, 0.6)).norm() < 1e-15);
}
