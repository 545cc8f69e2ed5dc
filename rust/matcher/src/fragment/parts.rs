//! Which arcs of a curve are its parts, and their codes.
//!
//! A stored curve has few parts, to keep the index small. A query has many, so that some part of
//! the query begins and ends close to where a stored part does.
//!
//! A code comes from the discrete cosine transform of the part's points as complex numbers. The
//! first coefficient fixes the rotation, the total energy fixes the scale, and the next eight
//! coefficients are the code.

use super::code_block::{CODE_BYTES, CosineCode};
use super::compact_outline::{CompactOutline, MAX_VERTICES, PLAIN_VERTICES, Vertex, decode};
use crate::arcs::{Arcs, CosineSeries, TERMS};
use fearless_simd::dispatch;
use num_complex::Complex32;
use shapekin_geometry::simd::{rounded_byte, vector_level};
use shapekin_geometry::{Polyline, Shape, StandardContour};
use std::sync::LazyLock;

/// Evenly spaced parts of one length.
#[derive(Clone, Copy)]
struct PartSeries {
    /// The length of each part, as a share of the curve's.
    length: f32,
    count: usize,
}

/// The parts of a stored ring. Shorter ones are too plain to tell shapes apart; longer ones do not
/// fit in a fragment.
#[rustfmt::skip]
const RING_PARTS: [PartSeries; 4] = [
    PartSeries { length: 0.35, count: 16 },
    PartSeries { length: 0.23, count: 24 },
    PartSeries { length: 0.15, count: 28 },
    PartSeries { length: 0.10, count: 32 },
];
/// The parts of a stored open curve, each of which is taken in both directions. They are longer
/// than a ring's because the curve may itself be a small piece of the query.
#[rustfmt::skip]
const CURVE_PARTS: [PartSeries; 6] = [
    PartSeries { length: 1.0, count: 1 },
    PartSeries { length: 0.7, count: 4 },
    PartSeries { length: 0.5, count: 7 },
    PartSeries { length: 0.33, count: 10 },
    PartSeries { length: 0.22, count: 13 },
    PartSeries { length: 0.15, count: 15 },
];

/// A detailed curve also has shorter parts, in series whose lengths fall by this ratio.
const DETAIL_LENGTH_RATIO: f32 = 2.0 / 3.0;
/// This many parts of such a series start within each part's length, as in the series above.
const DETAIL_STARTS_PER_LENGTH: f32 = 3.2;
/// The shortest parts span this many vertices on average. With fewer, a part is too plain to find;
/// with more, a short piece holds no whole part.
const MIN_PART_VERTICES: f32 = 10.0;
/// A curve is sampled at this many even steps, or at two for each vertex if it is detailed.
const PLAIN_STEPS: usize = 512;

/// The lengths of a query's parts, which fall geometrically from `longest` to `shortest`.
struct QueryLengths {
    longest: f32,
    shortest: f32,
    /// The number of lengths in each halving. With fewer, no part lines up well enough with a
    /// stored one; the time grows in proportion with more. Five would fall in step with the stored
    /// lengths, so that all would miss together.
    per_octave: f32,
}

const RING_QUERY: QueryLengths = QueryLengths {
    longest: 0.4,
    shortest: 0.1,
    per_octave: 6.0,
};
const CURVE_QUERY: QueryLengths = QueryLengths {
    longest: 1.0,
    shortest: 0.3,
    per_octave: 4.0,
};

/// A query has this many parts of one length starting within each such length. With fewer, no part
/// lines up well enough with a stored one; the time grows in proportion with more.
const STARTS_PER_LENGTH: f32 = 11.0;

/// The byte value of a normalised coefficient of 1. Higher clips the codes of curled parts; lower
/// rounds all codes more coarsely.
const CODE_SCALE: f32 = 300.0;

/// Where a part lies on its curve, in shares of the curve's length.
#[derive(Clone, Copy)]
pub struct PartSpan {
    pub start: f32,
    pub length: f32,
    /// Whether the part lies on the reversed curve, along which `start` is then counted.
    pub backwards: bool,
}

impl PartSpan {
    pub fn middle(&self) -> f32 {
        self.start + self.length / 2.0
    }
}

fn evenly_spaced(
    length: f32,
    count: usize,
    closed: bool,
    backwards: bool,
) -> impl Iterator<Item = PartSpan> {
    let step = if closed {
        1.0 / count as f32
    } else {
        (1.0 - length) / (count.max(2) - 1) as f32
    };
    (0..count).map(move |i| PartSpan {
        start: step * i as f32,
        length,
        backwards,
    })
}

/// The spans of the parts of a stored curve that has this many vertices. Those of a plainer curve
/// are the first of a more detailed one's, so the index need only store a part's number.
pub fn stored_spans(closed: bool, vertices: usize) -> &'static [PartSpan] {
    static SPANS: LazyLock<[Vec<PartSpan>; 2]> = LazyLock::new(|| [false, true].map(all_spans));
    let spans = &SPANS[usize::from(closed)];
    let shortest = if vertices > PLAIN_VERTICES {
        MIN_PART_VERTICES / vertices as f32
    } else {
        plain_series(closed)
            .last()
            .map_or(0.0, |series| series.length)
    };
    &spans[..spans.partition_point(|span| span.length >= shortest)]
}

fn plain_series(closed: bool) -> &'static [PartSeries] {
    if closed { &RING_PARTS } else { &CURVE_PARTS }
}

/// The spans of the most detailed curve, from the longest to the shortest.
fn all_spans(closed: bool) -> Vec<PartSpan> {
    let plain = plain_series(closed);
    let shorter = |series: &PartSeries| {
        let length = series.length * DETAIL_LENGTH_RATIO;
        let count = (DETAIL_STARTS_PER_LENGTH / length) as usize;
        (length * MAX_VERTICES as f32 >= MIN_PART_VERTICES).then_some(PartSeries { length, count })
    };
    let detailed = std::iter::successors(shorter(&plain[plain.len() - 1]), shorter);
    let directions = if closed { &[false][..] } else { &[false, true] };
    let mut spans = Vec::new();
    for PartSeries { length, count } in plain.iter().copied().chain(detailed) {
        for &backwards in directions {
            spans.extend(evenly_spaced(length, count, closed, backwards));
        }
    }
    spans
}

/// The spans of a query's parts.
pub fn query_spans(closed: bool) -> Vec<PartSpan> {
    let lengths = if closed { RING_QUERY } else { CURVE_QUERY };
    let mut length = lengths.longest;
    let mut spans = Vec::new();
    while length > 0.99 * lengths.shortest {
        let room = if closed { 1.0 } else { 1.0 - length };
        let count = (room / length * STARTS_PER_LENGTH).round() as usize + usize::from(!closed);
        spans.extend(evenly_spaced(length, count, closed, false));
        length *= (-1.0 / lengths.per_octave).exp2();
    }
    spans
}

/// A part's code, and what the code leaves out: its place on the curve and its rotation.
#[derive(Clone, Copy)]
pub struct Part {
    pub span: PartSpan,
    pub code: CosineCode,
    /// A vector that turns with the part.
    pub heading: Complex32,
}

/// The parts of a curve at these spans.
pub fn parts(curve: &Polyline, spans: &[PartSpan]) -> Vec<Part> {
    let is_detailed = curve.edges() > PLAIN_VERTICES;
    let steps = if is_detailed {
        2 * curve.edges()
    } else {
        PLAIN_STEPS
    };
    let mut parts = Vec::with_capacity(spans.len());
    dispatch!(vector_level(), _ => {
        let arcs = Arcs::new(&curve.points(&curve.even_places(steps)));
        for &span in spans {
            parts.push(part(&arcs, steps as f32, span));
        }
    });
    parts
}

/// Describes one part of the curve whose `arcs` these are.
#[inline(always)]
fn part(arcs: &Arcs, steps: f32, span: PartSpan) -> Part {
    let CosineSeries { terms, .. } = if span.backwards {
        let start = (1.0 - span.start - span.length).max(0.0);
        arcs.series(start * steps, span.length * steps).reversed()
    } else {
        arcs.series(span.start * steps, span.length * steps)
    };
    // Each coefficient is multiplied by its order, so that codes compare slopes.
    let (first, mut slopes) = (terms[0], [Complex32::ZERO; TERMS - 1]);
    for (k, slope) in slopes.iter_mut().enumerate() {
        *slope = terms[k + 1] * (k + 2) as f32;
    }
    let energy = first.norm_sqr() + slopes.iter().map(Complex32::norm_sqr).sum::<f32>();
    let turn =
        first.conj() * (CODE_SCALE / (first.norm_sqr() * energy).sqrt().max(f32::MIN_POSITIVE));
    let mut values = [0.0; CODE_BYTES];
    for (k, slope) in slopes.iter().enumerate() {
        Complex32 {
            re: values[2 * k],
            im: values[2 * k + 1],
        } = slope * turn;
    }
    let mut code = [0; CODE_BYTES];
    for (byte, value) in code.iter_mut().zip(values) {
        *byte = rounded_byte(value + 128.0);
    }
    Part {
        span,
        code,
        heading: first,
    }
}

/// The parts of a stored curve, in the order of `stored_spans`.
pub fn stored_parts(vertices: &[Vertex], closed: bool) -> Vec<Part> {
    parts(
        &decode(vertices, closed),
        stored_spans(closed, vertices.len()),
    )
}

/// The codes that the index would file for a shape's main contour.
pub fn part_codes(shape: &Shape) -> Vec<CosineCode> {
    let CompactOutline {
        vertices, closed, ..
    } = CompactOutline::new(&StandardContour::new(shape.main()));
    let parts = stored_parts(&vertices, closed);
    parts.iter().map(|part| part.code).collect()
}
