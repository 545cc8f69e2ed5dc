//! Blurring a list of points.

use crate::Point;
use crate::simd::vector_level;
use fearless_simd::dispatch;

/// Blurs points by `rounds` of [1, 2, 1] averaging. The ends of an open curve stay where they are.
pub fn blurred(points: &[Point], closed: bool, rounds: usize) -> Vec<Point> {
    let last = points.len() - 1;
    let (mut from, mut to) = (points.to_vec(), points.to_vec());
    let average = |before: Point, z: Point, after: Point| (before + after) * 0.25 + z * 0.5;
    for _ in 0..rounds {
        dispatch!(vector_level(), _ => {
            let neighbours = from.iter().zip(&from[1..]).zip(&from[2..]);
            for (slot, ((&before, &z), &after)) in to[1..].iter_mut().zip(neighbours) {
                *slot = average(before, z, after);
            }
        });
        if closed {
            to[0] = average(from[last], from[0], from[1]);
            to[last] = average(from[last - 1], from[last], from[0]);
        }
        std::mem::swap(&mut from, &mut to);
    }
    from
}
