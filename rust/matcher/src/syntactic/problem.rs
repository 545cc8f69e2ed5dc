//! Two polygons as strings of segments, and the similarity of two segments (the paper's sections
//! 2.1 and 2.2).

use num_complex::Complex32;
use shapekin_geometry::polygon::Polygon;
use shapekin_geometry::simd::repeat;
use shapekin_geometry::{LocalLimits, Orientation, Point, Similarity, narrow, widen};

/// The weights of an edit. The defaults are Gdalyahu and Weinshall's.
#[derive(Clone, Copy, Debug)]
pub struct Weights {
    /// Scale similarity relative to orientation similarity (w1).
    pub scale: f32,
    /// Gain for each segment in a gap (w2). The A* bound holds only up to half the best match.
    pub gap_gain: f32,
    /// Cost of opening a gap (w3): high, so that noise is merged and only occlusion is skipped.
    pub interruption: f32,
    /// The most segments, on both polygons together, in one substitution (K).
    pub merge_limit: usize,
}

impl Default for Weights {
    fn default() -> Self {
        Self {
            scale: 1.0,
            gap_gain: 0.8,
            interruption: 8.0,
            merge_limit: 4,
        }
    }
}

impl Weights {
    /// The similarity of a perfect match (e).
    pub fn best_match(&self) -> f32 {
        1.0 + self.scale
    }
}

/// The number of spare entries after the last vertex, so that whole vectors can be read.
const PADDING: usize = 16;

/// The least perimeter, in radii, that a polygon is scaled up from. A lower one magnifies rounding
/// errors into segments; a higher one would reach real polygons, whose perimeters are over 3.
const MIN_PERIMETER: f32 = 1e-3;

/// The vector sums of a fixed number of consecutive segments, indexed by the vertex at which they
/// end. A ring's chords are stored for more than two turns, so that the ring can be read from any
/// start without wrapping.
pub struct Chords {
    values: Vec<f32>,
}

impl Chords {
    /// Three arrays: the x and the y of each chord's direction, and each chord's length.
    #[inline(always)]
    pub fn parts(&self) -> [&[f32]; 3] {
        let count = self.values.len() / 3;
        [
            &self.values[..count],
            &self.values[count..2 * count],
            &self.values[2 * count..],
        ]
    }

    /// The direction and the length of the chord that ends at a vertex.
    #[inline(always)]
    pub fn get(&self, end: usize) -> (Complex32, f32) {
        let [x, y, length] = self.parts();
        (Complex32::new(x[end], y[end]), length[end])
    }
}

/// A polygon's segments in a given orientation, scaled so that their mean length is 1.
pub struct SegmentString {
    pub count: usize,
    pub closed: bool,
    /// Entry k holds the merges of k + 1 segments.
    pub merged: Vec<Chords>,
    reversed: bool,
}

impl SegmentString {
    pub fn new(polygon: &Polygon, orientation: Orientation, merge_limit: usize) -> Self {
        let count = polygon.segments();
        let mut points: Vec<Complex32> = polygon
            .vertices
            .iter()
            .map(|&z| narrow(orientation.mirror().apply(z)))
            .collect();
        if orientation.reversed {
            points.reverse();
        }
        let perimeter: f32 = points
            .windows(2)
            .map(|ends| (ends[1] - ends[0]).norm_sqr().sqrt())
            .sum();
        // The vertices all coincide if the contour winds once between each two of them.
        let normaliser = count as f32 / perimeter.max(MIN_PERIMETER);
        let size = 2 * count + PADDING;
        let chords = |span: usize| {
            let mut values = vec![0.0; 3 * size];
            let (x, rest) = values.split_at_mut(size);
            let (y, lengths) = rest.split_at_mut(size);
            lengths.fill(1.0);
            for end in if polygon.closed { 0 } else { span }..=count {
                let start = if end >= span {
                    end - span
                } else {
                    (end + span * count - span) % count
                };
                let chord = (points[end] - points[start]) * normaliser;
                let length = (chord.norm_sqr() + 1e-10).sqrt();
                (x[end], y[end], lengths[end]) = (chord.re / length, chord.im / length, length);
            }
            if polygon.closed {
                [x, y, lengths]
                    .into_iter()
                    .for_each(|part| repeat(part, count));
            }
            Chords { values }
        };
        Self {
            count,
            closed: polygon.closed,
            merged: (1..merge_limit).map(chords).collect(),
            reversed: orientation.reversed,
        }
    }

    /// The same vertex of a ring, numbered within the first turn. `vertex` must be less than three
    /// turns along.
    fn wrapped(&self, vertex: usize) -> usize {
        vertex - self.turns(vertex) * self.count
    }

    fn turns(&self, vertex: usize) -> usize {
        usize::from(vertex >= self.count) + usize::from(vertex >= 2 * self.count)
    }

    /// Converts a vertex's number in the string to its number in the polygon. Also returns the
    /// whole turns of a ring that must be added to that vertex's share.
    pub fn vertex(&self, number: usize) -> (usize, f64) {
        let (turns, vertex) = if self.closed {
            (self.turns(number), self.wrapped(number))
        } else {
            (0, number)
        };
        if self.reversed {
            (self.count - vertex, -(turns as f64))
        } else {
            (vertex, turns as f64)
        }
    }
}

/// What the choice of a reference pair fixes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ReferencePair {
    /// The vertices at which the two polygons are cut open and read from.
    pub start: (usize, usize),
    /// The reference rotation, as a unit vector.
    pub rotation: Complex32,
    /// The reference scale, as the unit vector along the two lengths (ℓ0, ℓ0′).
    pub scale: Complex32,
}

/// The search for the best edit between two strings. If only one polygon is open, it must be `a`.
pub struct EditProblem {
    pub a: SegmentString,
    pub b: SegmentString,
    pub weights: Weights,
    /// Whether the segments that stick out past the end of an open polygon form a gap that costs no
    /// interruption.
    pub free_ends: bool,
    /// The orientation in which `b` was read.
    pub orientation: Orientation,
    pub local_limits: LocalLimits,
}

impl EditProblem {
    /// The reference pair of the segments that start at vertex `i` of `a` and `j` of `b`.
    pub fn reference_pair(&self, i: usize, j: usize) -> ReferencePair {
        let ((from, first), (to, second)) =
            (self.a.merged[0].get(i + 1), self.b.merged[0].get(j + 1));
        ReferencePair {
            start: self.cut(i, j),
            rotation: self.clamp_rotation(from.conj() * to),
            scale: Complex32::new(first, second) / (first * first + second * second).sqrt(),
        }
    }

    /// A stand-in for a reference pair at vertices `i` and `j`, which has the given rotation and
    /// equal scales.
    pub fn guess(&self, i: usize, j: usize, rotation: Complex32) -> ReferencePair {
        ReferencePair {
            start: self.cut(i, j),
            rotation: self.clamp_rotation(rotation),
            scale: Complex32::new(1.0, 1.0) * std::f32::consts::FRAC_1_SQRT_2,
        }
    }

    /// The vertices from which the two strings are read, for a reference pair at `i` and `j`. Two
    /// rings are cut open at the pair itself. A ring that meets an open polygon is cut on the far
    /// side, so that the open polygon lies in the middle of it.
    pub fn cut(&self, i: usize, j: usize) -> (usize, usize) {
        let (rows, columns) = (self.a.count as isize, self.b.count as isize);
        match (self.a.closed, self.b.closed) {
            (true, _) => (self.a.wrapped(i), self.b.wrapped(j)),
            (false, true) => (
                0,
                (j as isize - i as isize - (columns - rows) / 2).rem_euclid(columns) as usize,
            ),
            (false, false) => (0, 0),
        }
    }

    /// The nearest rotation within the user's limits.
    #[inline(always)]
    pub fn clamp_rotation(&self, rotation: Complex32) -> Complex32 {
        if !self.local_limits.original.bounds_rotation() || rotation == Complex32::ZERO {
            return rotation;
        }
        let (turn, mirror) = (
            Similarity {
                factor: widen(rotation),
                ..Similarity::IDENTITY
            },
            self.orientation.mirror(),
        );
        narrow(
            self.local_limits
                .clamp_rotation(&turn.then(&mirror), Point::ZERO)
                .then(&mirror)
                .factor,
        )
    }

    /// The gain of an edit that consists of gaps alone, without the cost of their interruptions.
    pub fn gap_gain(&self) -> f32 {
        self.weights.gap_gain * (self.a.count + self.b.count) as f32
    }

    /// The gain if every segment of the shorter string matched perfectly, and the rest were skipped
    /// at no cost.
    pub fn greatest_gain(&self) -> f32 {
        let (fewer, more) = (
            self.a.count.min(self.b.count),
            self.a.count.max(self.b.count),
        );
        self.weights.best_match() * fewer as f32 + self.weights.gap_gain * (more - fewer) as f32
    }
}

/// The sums from which the similarity of some substitutions follows under any reference pair.
///
/// The paper's equation 1 is the cosine of twice the angle between two vectors of lengths (ℓ, ℓ′).
/// So both the scale similarity and the orientation similarity are dot products, of a term that
/// depends only on the substitution with one that depends only on the reference pair.
#[derive(Clone, Copy, Default)]
pub struct SimilarityTerms {
    turn: Complex32,
    ratio: Complex32,
}

impl SimilarityTerms {
    /// Adds the substitution of one chord by another, each given as a direction and a length.
    pub fn add(&mut self, (from, first): (Complex32, f32), (to, second): (Complex32, f32)) {
        let lengths = Complex32::new(first, second);
        self.turn += from.conj() * to;
        self.ratio += lengths * lengths / lengths.norm_sqr();
    }

    /// The summed similarity of the segments added.
    pub fn similarity(&self, reference: &ReferencePair, weights: &Weights) -> f32 {
        let ratio = reference.scale * reference.scale;
        (self.turn.conj() * reference.rotation).re + weights.scale * (self.ratio.conj() * ratio).re
    }
}
