//! Blurring a list of points.

use crate::Point;

/// Blurs points by `rounds` of [1, 2, 1] averaging. The ends of an open curve stay where they are.
pub fn blurred(points: &[Point], closed: bool, rounds: usize) -> Vec<Point> {
    let last = points.len() - 1;
    let (mut from, mut to) = (points.to_vec(), points.to_vec());
    let average = |before: Point, z: Point, after: Point| (before + after) * 0.25 + z * 0.5;
    for _ in 0..rounds {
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
