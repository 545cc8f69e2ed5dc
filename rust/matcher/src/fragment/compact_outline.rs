//! A contour in the compact form that the index stores: simplified by Douglas and Peucker's method,
//! turned to a standard pose, and rounded to 16 bits.
//!
//! Queries take the same form, so a distance is the same whether or not a shape is stored. Outlines
//! that are copies of one another are *twins*, and the index files their parts only once.

use num_complex::Complex32;
use shapekin_geometry::interrupt::{checkpoint, checkpoint_after};
use shapekin_geometry::{
    Contour, Frame, Point, Polyline, Shape, Similarity, StandardContour, magnitude, narrow, widen,
};
use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Vertices that move the outline less than this, in radii, are dropped. Much more would blur the
/// small differences by which the rigid score tells a shape from its near twin.
const TOLERANCE: f64 = 0.0005;
/// The tolerance grows until the vertices are few enough for the outline's *detail*, which is the
/// number of vertices that move it by more than this. Lower takes the stairs of pixels for detail,
/// and fills the index with them; higher loses the short stretches of a coast.
const DETAIL_TOLERANCE: f64 = 0.005;
/// The vertices that an outline may keep for each that is detail, with the same trade.
const VERTICES_PER_DETAIL: usize = 4;
/// An outline with little detail may keep this many vertices. One that has more is *detailed*.
pub const PLAIN_VERTICES: usize = 320;
/// No outline keeps more than this many, which bounds its size in the index.
pub const MAX_VERTICES: usize = 8192;
/// Dense contours are first thinned to this spacing, in radii, which bounds the time to simplify.
const MIN_SPACING: f64 = 0.0015;
/// A very long contour is thinned further, to about this many points.
const MAX_THINNED_POINTS: usize = 2 * MAX_VERTICES;

/// Outlines are twins if their points round to the same multiples of this, in units of the farthest
/// point's distance. Coarser unites different outlines; finer lets rounding separate copies.
const TWIN_GRID: f32 = 1.0 / 512.0;
/// The number of even steps after each of which twins must agree.
const TWIN_POINTS: usize = 64;

/// The x and the y of a vertex, scaled so that the farthest vertex is at `i16::MAX`.
pub type Vertex = [i16; 2];

/// The integer vertices of a contour, and the pose that was removed from them.
pub struct CompactOutline {
    pub vertices: Vec<Vertex>,
    pub closed: bool,
    /// The map from the decoded vertices to the shape's own coordinates.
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
        let per_step = step.inv();
        let round = |z: Point| {
            let z = z * per_step;
            [z.re, z.im].map(|value| (value + 0.5f64.copysign(value)) as i16)
        };
        let mut vertices: Vec<Vertex> = simplified(contour).into_iter().map(round).collect();
        if vertices.iter().all(|vertex| *vertex == vertices[0]) {
            vertices = longest_chord(contour).map(round).into();
        }
        Self {
            vertices,
            closed: contour.is_closed(),
            restore: Similarity {
                factor: heading * reach,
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
    /// Where the outline's centre lies from the main contour's, in the same units.
    pub offset: Complex32,
    /// The outline's length, in the same units.
    pub length: f32,
    /// A hash that is equal for copies of one outline, whatever their pose.
    pub twin_key: u64,
}

impl StoredOutline<'_> {
    /// The map from the decoded vertices to the coordinates of a shape with this frame, whose main
    /// contour's centre is at zero. Returns None if the outline's size or place, relative to the
    /// main contour's, is beyond single precision.
    pub fn restore(&self, frame: &Frame) -> Option<Similarity> {
        (self.factor.l1_norm().is_normal() && self.offset.is_finite()).then(|| Similarity {
            factor: widen(self.factor) * frame.radius,
            offset: widen(self.offset) * frame.radius,
            reflected: false,
        })
    }

    /// The outline in those coordinates.
    pub fn contour(&self, frame: &Frame) -> Option<Contour> {
        let restore = self.restore(frame)?;
        let point = |&vertex: &Vertex| restore.apply(widen(decoded(vertex)));
        Some(Contour::new(
            self.vertices.iter().map(point).collect(),
            self.closed,
        ))
    }
}

/// Each contour of a shape in compact form. `main` is the first contour, standardised.
pub fn stored_outlines(shape: &Shape, main: &StandardContour) -> Vec<StoredOutline<'static>> {
    let describe = |standard: &StandardContour| {
        checkpoint();
        let outline = CompactOutline::new(standard);
        let line = decode(&outline.vertices, outline.closed);
        let factor = outline.restore.factor / main.restore.factor.re;
        StoredOutline {
            vertices: outline.vertices.into(),
            closed: outline.closed,
            factor: narrow(factor),
            offset: narrow(main.restore.inverse().apply(outline.restore.offset)),
            length: (f64::from(line.length) * factor.norm()) as f32,
            twin_key: twin_key(&line),
        }
    };
    let others = shape.contours[1..]
        .iter()
        .map(|contour| describe(&StandardContour::new(contour)));
    [describe(main)].into_iter().chain(others).collect()
}

/// The vertices as a line, scaled so that the farthest is 1 from the origin.
#[inline(always)]
pub fn decode(vertices: &[Vertex], closed: bool) -> Polyline {
    let mut points = Vec::with_capacity(vertices.len() + 1);
    points.extend(vertices.iter().copied().map(decoded));
    Polyline::from_vertices(points, closed)
}

#[inline(always)]
fn decoded([x, y]: Vertex) -> Complex32 {
    Complex32::new(x.into(), y.into()) * f32::from(i16::MAX).recip()
}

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
fn twin_key(line: &Polyline) -> u64 {
    let mut hasher = DefaultHasher::new();
    line.closed.hash(&mut hasher);
    for z in line.points(&line.even_places(TWIN_POINTS)) {
        [z.re, z.im]
            .map(|value| (value / TWIN_GRID).round() as i32)
            .hash(&mut hasher);
    }
    hasher.finish()
}

fn simplified(contour: &Contour) -> Vec<Point> {
    let spacing = MIN_SPACING.max(contour.length() / MAX_THINNED_POINTS as f64);
    let mut path = vec![contour.points()[0]];
    for (_, end) in contour.edges() {
        if (end - path[path.len() - 1]).norm_sqr() > spacing * spacing {
            path.push(end);
        }
    }
    if path.len() < 4 {
        // Thinning leaves almost nothing of a scribble that is thousands of times longer than it is
        // wide.
        path = contour.resample(MAX_THINNED_POINTS / 4);
    }
    path.push(contour.at(1.0));

    let mut importance = vec![f64::INFINITY; path.len()];
    douglas_peucker(&path, &mut importance);
    let count_above = |tolerance: f64| {
        importance
            .iter()
            .filter(|&&value| value > tolerance)
            .count()
    };
    let allowed =
        (VERTICES_PER_DETAIL * count_above(DETAIL_TOLERANCE)).clamp(PLAIN_VERTICES, MAX_VERTICES);
    let mut tolerance = TOLERANCE;
    while count_above(tolerance) > allowed {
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
    let mut squares = vec![0.0; path.len()];
    while let Some((first, last, ceiling)) = pending.pop() {
        checkpoint_after(last - first);
        let chord = path[last] - path[first];
        let length = magnitude(chord);
        let direction = if length > 0.0 {
            chord * length.recip()
        } else {
            Point::ONE
        };
        let (squares, mut greatest) = (&mut squares[first + 1..last], 0.0);
        for (square, z) in squares.iter_mut().zip(&path[first + 1..last]) {
            let offset = (z - path[first]) * direction.conj();
            let (before, past) = (-offset.re, offset.re - length);
            let outside = if before > past { before } else { past };
            let outside = if outside > 0.0 { outside } else { 0.0 };
            *square = outside * outside + offset.im * offset.im;
            greatest = if *square > greatest {
                *square
            } else {
                greatest
            };
        }
        let gap = greatest.sqrt().min(ceiling);
        if gap <= TOLERANCE {
            importance[first + 1..last].fill(0.0);
        } else {
            // The first of equally distant points wins, so that rounding in another pose does not
            // choose otherwise.
            let is_nearer = |square: &&f64| **square * (1.0 + 1e-6) < greatest;
            let split = first + 1 + squares.iter().take_while(is_nearer).count();
            importance[split] = gap;
            let halves = [(first, split, gap), (split, last, gap)];
            pending.extend(halves.into_iter().filter(|half| half.1 > half.0 + 1));
        }
    }
}
