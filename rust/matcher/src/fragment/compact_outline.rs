//! A contour in the compact form that the index stores: simplified by Douglas and Peucker's method,
//! turned to a standard pose, and rounded to 16 bits.
//!
//! Queries take the same form, so a distance is the same whether or not a shape is stored. Outlines
//! that are copies of one another are *twins*, and the index files their parts only once.

use num_complex::Complex32;
use shapekin_geometry::interrupt::checkpoint;
use shapekin_geometry::{
    Contour, Point, Shape, Similarity, StandardContour, cross, dot, magnitude, narrow,
};
use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Vertices that move the outline less than this, in radii, are dropped. Much more would blur the
/// small differences by which the rigid score tells a shape from its near twin.
const TOLERANCE: f64 = 0.0005;
/// The tolerance grows until at most this many vertices are left, which bounds an outline's size in
/// the index.
const MAX_VERTICES: usize = 320;
/// Dense contours are first thinned to about this many points, which bounds the time to simplify.
const MAX_DETAIL: f64 = 4096.0;

/// Outlines are twins if their points round to the same multiples of this, in units of the farthest
/// point's distance. Coarser unites different outlines; finer lets rounding separate copies.
const TWIN_GRID: f64 = 1.0 / 512.0;
/// The number of evenly spaced points at which twins must agree.
const TWIN_POINTS: usize = 64;

/// The x and the y of a vertex, scaled so that the farthest vertex is at `i16::MAX`.
pub type Vertex = [i16; 2];

/// The integer vertices of a contour, and the pose that was removed from them.
pub struct CompactOutline {
    pub vertices: Vec<Vertex>,
    pub closed: bool,
    /// The map from the integer vertices to the shape's own coordinates.
    pub restore: Similarity,
}

impl CompactOutline {
    pub fn new(standard: &StandardContour) -> Self {
        let contour = &standard.contour;
        let reach = contour
            .points()
            .iter()
            .map(Point::norm_sqr)
            .fold(0.0, f64::max)
            .sqrt();
        // The start sets the heading. It is taken by its angle, because the start of an open curve
        // can lie on the centre.
        let heading = Point::cis(contour.points()[0].arg());
        let step = heading * (reach / f64::from(i16::MAX));
        let round = |z: Point| [(z / step).re.round() as i16, (z / step).im.round() as i16];
        let mut vertices: Vec<Vertex> = simplified(contour).into_iter().map(round).collect();
        if vertices.iter().all(|vertex| *vertex == vertices[0]) {
            vertices = longest_chord(contour).map(round).into();
        }
        Self {
            vertices,
            closed: contour.is_closed(),
            restore: Similarity {
                factor: step,
                ..Similarity::IDENTITY
            }
            .then(&standard.restore),
        }
    }
}

/// One contour of a stored shape: all that the partial distance needs to know of it.
pub struct StoredOutline<'a> {
    /// The vertices, which are borrowed if they lie in a segment of the index.
    pub vertices: Cow<'a, [Vertex]>,
    pub closed: bool,
    /// Turns and scales the outline into the shape's coordinates, in units of the shape's radius.
    pub factor: Complex32,
    /// The outline's length, in the same units.
    pub length: f32,
    /// A hash that is equal for copies of one outline, whatever their pose.
    pub twin_key: u64,
}

/// Each contour of a shape in compact form. `main` is the first contour, standardised.
pub fn stored_outlines(shape: &Shape, main: &StandardContour) -> Vec<StoredOutline<'static>> {
    let describe = |standard: &StandardContour| {
        checkpoint();
        let outline = CompactOutline::new(standard);
        let contour = decode(&outline.vertices, outline.closed);
        let factor = outline.restore.factor / (VERTEX_STEP * main.restore.factor.re);
        StoredOutline {
            vertices: outline.vertices.into(),
            closed: outline.closed,
            factor: narrow(factor),
            length: (contour.length() * factor.norm()) as f32,
            twin_key: twin_key(&contour),
        }
    };
    let others = shape.contours[1..]
        .iter()
        .map(|contour| describe(&StandardContour::new(contour)));
    [describe(main)].into_iter().chain(others).collect()
}

/// The vertices as a contour, scaled so that the farthest is 1 from the origin.
pub fn decode(vertices: &[Vertex], closed: bool) -> Contour {
    let points = vertices
        .iter()
        .map(|&[x, y]| Point::new(x.into(), y.into()) * VERTEX_STEP);
    Contour::new(points.collect(), closed)
}

/// The length of one integer step in a decoded contour.
pub const VERTEX_STEP: f64 = 1.0 / i16::MAX as f64;

/// A contour's start and the vertex farthest from it. They stand in for a contour that winds so
/// many times that simplifying it leaves a single point, which has no size or direction to match.
fn longest_chord(contour: &Contour) -> [Point; 2] {
    let start = contour.points()[0];
    let farther = |a: Point, &b: &Point| {
        if (b - start).norm_sqr() > (a - start).norm_sqr() {
            b
        } else {
            a
        }
    };
    [start, contour.points().iter().fold(start, farther)]
}

/// A hash that is equal for twins.
fn twin_key(contour: &Contour) -> u64 {
    let mut hasher = DefaultHasher::new();
    contour.is_closed().hash(&mut hasher);
    for z in contour.resample(TWIN_POINTS) {
        [z.re, z.im]
            .map(|value| (value / TWIN_GRID).round() as i32)
            .hash(&mut hasher);
    }
    hasher.finish()
}

fn simplified(contour: &Contour) -> Vec<Point> {
    let spacing = TOLERANCE.max(contour.length() / MAX_DETAIL);
    let mut path = vec![contour.points()[0]];
    for (_, end) in contour.edges() {
        if (end - path[path.len() - 1]).norm_sqr() > spacing * spacing {
            path.push(end);
        }
    }
    if path.len() < 4 {
        // Thinning leaves almost nothing of a scribble that is thousands of times longer than it is
        // wide.
        path = contour.resample(MAX_DETAIL as usize);
    }
    path.push(contour.at(1.0));

    let mut importance = vec![f64::INFINITY; path.len()];
    douglas_peucker(&path, &mut importance);
    let mut tolerance = TOLERANCE;
    while importance
        .iter()
        .filter(|&&value| value > tolerance)
        .count()
        > MAX_VERTICES
    {
        tolerance *= 1.25;
    }
    let kept = path
        .iter()
        .zip(&importance)
        .filter(|(_, value)| **value > tolerance);
    let mut points: Vec<Point> = kept.map(|(&z, _)| z).collect();
    points.truncate(points.len() - usize::from(contour.is_closed()));
    points
}

/// Sets the `importance` of each inner point to the tolerance at which Douglas and Peucker's method
/// would drop it. One run thus serves for any tolerance.
fn douglas_peucker(path: &[Point], importance: &mut [f64]) {
    let mut pending = vec![(0, path.len() - 1, f64::INFINITY)];
    while let Some((first, last, ceiling)) = pending.pop() {
        let chord = path[last] - path[first];
        let (length, mut farthest) = (magnitude(chord), (0.0, first));
        let direction = if length > 0.0 {
            chord / length
        } else {
            Point::ONE
        };
        for (i, z) in path.iter().enumerate().take(last).skip(first + 1) {
            let (along, across) = (
                dot(direction, z - path[first]),
                cross(direction, z - path[first]),
            );
            let gap = (along - along.clamp(0.0, length)).powi(2) + across * across;
            // The first of equally distant points wins, so that rounding in another pose does not
            // choose otherwise.
            if gap > farthest.0 * (1.0 + 1e-6) {
                farthest = (gap, i);
            }
        }
        let (gap, split) = (farthest.0.sqrt().min(ceiling), farthest.1);
        if gap <= TOLERANCE {
            importance[first + 1..last].fill(0.0);
        } else {
            importance[split] = gap;
            pending.extend([(first, split, gap), (split, last, gap)]);
        }
    }
}
