//! The convex hull of some points, and the rectangle of least area around it.
//!
//! The hull is found by Andrew's monotone chain, and the rectangle by rotating calipers.

use crate::interrupt::checkpoint_after;
use crate::{Point, cross, dot, magnitude};

/// Two rectangles whose areas differ by less than this share are taken to be equally small. With a
/// lower value, rounding would choose among the three equal rectangles around an acute triangle.
const AREA_TOLERANCE: f64 = 1e-9;

/// The corners of the hull, turning from x towards y. Points on one line give its two ends.
pub fn convex_hull(mut points: Vec<Point>) -> Vec<Point> {
    drop_inner_points(&mut points);
    // Adding zero turns -0.0 into 0.0, which `total_cmp` would otherwise sort apart.
    let key = |z: &Point| *z + Point::ZERO;
    // An outline is a few long runs in x, which the stable sort merges in almost linear time.
    points.sort_by(|a, b| {
        let (a, b) = (key(a), key(b));
        a.re.total_cmp(&b.re).then(a.im.total_cmp(&b.im))
    });
    let mut hull = half_hull(points.iter());
    hull.extend(half_hull(points.iter().rev()));
    hull
}

/// Drops the points inside the polygon of those that lie farthest in eight directions, as Akl and
/// Toussaint do. That is most of the points of an intricate outline.
fn drop_inner_points(points: &mut Vec<Point>) {
    let (mut reaches, mut corners) = ([f64::NEG_INFINITY; 8], [Point::ZERO; 8]);
    for &z in points.iter() {
        let (x, y) = (z.re, z.im);
        for (i, reach) in [x, x + y, y, y - x, -x, -x - y, -y, x - y]
            .into_iter()
            .enumerate()
        {
            if reach > reaches[i] {
                (reaches[i], corners[i]) = (reach, z);
            }
        }
    }
    checkpoint_after(points.len());
    let sides = (0..8).map(|i| (corners[i], corners[(i + 1) % 8] - corners[i]));
    let sides: Vec<_> = sides.filter(|side| side.1 != Point::ZERO).collect();
    if sides.len() > 2 {
        points.retain(|z| {
            sides
                .iter()
                .any(|&(start, side)| cross(side, z - start) <= 0.0)
        });
    }
}

/// The chain that turns only to the left through sorted points, without its last point.
fn half_hull<'a>(sorted: impl Iterator<Item = &'a Point>) -> Vec<Point> {
    let mut chain: Vec<Point> = Vec::new();
    for &point in sorted {
        checkpoint_after(1);
        while let [.., before, last] = chain[..]
            && cross(last - before, point - last) <= 0.0
        {
            chain.pop();
        }
        chain.push(point);
    }
    chain.pop();
    chain
}

/// The sides of a rectangle. The length is never less than the width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rectangle {
    pub length: f64,
    pub width: f64,
}

impl Rectangle {
    fn with_sides(a: f64, b: f64) -> Self {
        Self {
            length: a.max(b),
            width: a.min(b).max(0.0),
        }
    }

    fn area(self) -> f64 {
        self.length * self.width
    }
}

/// The rectangle of least area around a hull of at least two points. Of several that are equally
/// small it is the narrowest, so that the answer does not depend on the hull's pose.
///
/// ```
/// use shapekin_geometry::{Point, convex_hull, least_rectangle};
///
/// let corners = [(0.0, 0.0), (8.0, 6.0), (5.0, 10.0), (-3.0, 4.0), (2.0, 5.0)];
/// let hull = convex_hull(corners.map(|(x, y)| Point::new(x, y)).to_vec());
/// let rectangle = least_rectangle(&hull);
/// assert!((rectangle.length - 10.0).abs() < 1e-12 && (rectangle.width - 5.0).abs() < 1e-12);
/// ```
pub fn least_rectangle(hull: &[Point]) -> Rectangle {
    let count = hull.len();
    // The calipers go round less than twice. They count on past the last corner, and never wrap.
    let corner = |number: usize| hull[number % count];
    let edge = |number: usize| corner(number + 1) - corner(number);

    // The least rectangle has a side along an edge of the hull. As that edge moves on, so do the
    // corners that touch the three other sides.
    let mut calipers = [0; 3];
    let rectangles: Vec<Rectangle> = (0..count)
        .map(|base| {
            let along = edge(base) / magnitude(edge(base));
            let directions = [along, along * Point::I, -along];
            let mut reached = base + 1;
            for (caliper, direction) in calipers.iter_mut().zip(directions) {
                reached = reached.max(*caliper);
                while reached < base + count && dot(edge(reached), direction) > 0.0 {
                    reached += 1;
                }
                *caliper = reached;
            }
            let [front, top, back] = calipers.map(corner);
            Rectangle::with_sides(dot(front - back, along), cross(along, top - corner(base)))
        })
        .collect();

    let areas = rectangles.iter().map(|rectangle| rectangle.area());
    let least_area = areas.fold(f64::INFINITY, f64::min);
    rectangles
        .into_iter()
        .filter(|rectangle| rectangle.area() <= least_area * (1.0 + AREA_TOLERANCE))
        .min_by(|a, b| a.width.total_cmp(&b.width))
        .expect("a hull has at least two corners")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hull(corners: &[(f64, f64)]) -> Vec<Point> {
        convex_hull(corners.iter().map(|&(x, y)| Point::new(x, y)).collect())
    }

    #[test]
    fn inner_repeated_and_collinear_points_are_not_corners() {
        let square = [(0.0, 0.0), (2.0, 0.0), (2.0, 2.0), (0.0, 2.0)];
        let others = [(1.0, 1.0), (-0.0, 1.0), (2.0, 2.0), (1.0, 0.0)];
        let expected = square.map(|(x, y)| Point::new(x, y));
        assert_eq!(hull(&[square, others].concat()), expected);
    }

    #[test]
    fn a_straight_line_has_no_width() {
        let rectangle = least_rectangle(&hull(&[(0.0, 1.0), (0.0, 6.0), (0.0, 2.0)]));
        assert_eq!((rectangle.length, rectangle.width), (5.0, 0.0));
    }
}
