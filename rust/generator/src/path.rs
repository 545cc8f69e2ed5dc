//! Small operations on lists of points.

use shapekin_geometry::{Contour, Point, magnitude};

/// The number of points at which a shape is deformed. Fewer lose fine teeth; more are slow.
pub const POINTS: usize = 768;

/// `count` evenly spaced numbers from 0 to 1, with both ends.
pub fn shares(count: usize) -> impl DoubleEndedIterator<Item = f64> {
    (0..count).map(move |i| i as f64 / (count - 1) as f64)
}

pub fn unit(z: Point) -> Point {
    z / (magnitude(z) + 1e-9)
}

/// A ring as [`POINTS`] evenly spaced points.
pub fn evenly_spaced(ring: Vec<Point>) -> Vec<Point> {
    Contour::new(ring, true).resample(POINTS)
}

/// Evenly spaced points about the origin, with a radius of 1. A ring gets a positive area.
pub fn standard(points: Vec<Point>, closed: bool) -> Vec<Point> {
    let contour = Contour::new(points, closed);
    let (centre, radius) = contour.centre_and_radius();
    let mut points = contour.resample(POINTS);
    points
        .iter_mut()
        .for_each(|z| *z = (*z - centre) * radius.recip());
    if closed && contour.area() < 0.0 {
        points.reverse();
    }
    points
}

/// The unit normal at each point of a ring, which points outwards if its area is positive. It is
/// taken over a wide chord, so that it ignores fine teeth.
pub fn normals(ring: &[Point]) -> Vec<Point> {
    const REACH: usize = 4;
    let ahead = ring.iter().cycle().skip(REACH);
    let behind = ring.iter().cycle().skip(ring.len() - REACH);
    let chords = ahead.zip(behind).take(ring.len());
    chords.map(|(a, b)| -Point::I * unit(a - b)).collect()
}

/// Rounds a ring's corners by Chaikin's corner cutting. A point that is given twice stays sharp.
pub fn rounded(mut ring: Vec<Point>, rounds: usize) -> Vec<Point> {
    for _ in 0..rounds {
        ring = edges(&ring)
            .flat_map(|(a, b)| [a + (b - a) / 4.0, b + (a - b) / 4.0])
            .collect();
    }
    ring
}

/// The two ends of each edge of a ring.
pub fn edges(ring: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    let ends = ring[1..].iter().chain(&ring[..1]);
    ring.iter().copied().zip(ends.copied())
}
