//! A quick test of whether an open query is a stretch of a stored outline.
//!
//! One pair of like parts is weak evidence, since many outlines share any short part. The screen
//! lays the whole query along the outline where the pair suggests, and measures the Procrustes
//! residual at a few points. One or two Gauss-Newton steps let the query *slide* along the outline
//! and *stretch*. This costs about a hundredth of a full comparison.

use super::compact_outline::Vertex;
use super::parts::PartSpan;
use fearless_simd::dispatch;
use num_complex::Complex32;
use shapekin_geometry::Polyline;
use shapekin_geometry::simd::vector_level;
use std::array::from_fn;

/// The number of points compared. `sum` relies on there being three vectors of eight.
const POINTS: usize = 24;
/// A second step is taken only if the first leaves less than this misfit. Above it, the outline
/// will not match anyway.
const SECOND_STEP_BELOW: f32 = 0.03;
/// Damping holds still what the points leave free, such as the slide of an arc along a circle.
const DAMPING: f32 = 0.003;

/// Where each point lies, in lengths of the query from its middle.
#[inline(always)]
fn offset_of(point: usize) -> f32 {
    (point as f32 + 0.5) / POINTS as f32 - 0.5
}

/// Sums a term over the points in an order that is fixed and that vectorises, so that the result is
/// the same on every processor.
#[inline(always)]
fn sum(term: impl Fn(usize) -> f32) -> f32 {
    let mut lanes = [0.0; 8];
    for (i, lane) in lanes.iter_mut().enumerate() {
        *lane = term(i) + term(i + 8) + term(i + 16);
    }
    ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6]))
        + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]))
}

/// The x of each point, and the y.
#[derive(Clone, Copy)]
struct ScreenPoints([[f32; POINTS]; 2]);

impl ScreenPoints {
    #[inline(always)]
    fn new(mut point: impl FnMut(usize) -> Complex32) -> Self {
        let (mut xs, mut ys) = ([0.0; POINTS], [0.0; POINTS]);
        for (i, (x, y)) in xs.iter_mut().zip(&mut ys).enumerate() {
            Complex32 { re: *x, im: *y } = point(i);
        }
        Self([xs, ys])
    }

    #[inline(always)]
    fn at(&self, point: usize) -> Complex32 {
        Complex32::new(self.0[0][point], self.0[1][point])
    }

    #[inline(always)]
    fn dot(&self, other: &Self) -> f32 {
        sum(|i| (self.at(i).conj() * other.at(i)).re)
    }

    #[inline(always)]
    fn centred(&self) -> Self {
        let mean = Complex32::new(sum(|i| self.0[0][i]), sum(|i| self.0[1][i])) / POINTS as f32;
        Self::new(|i| self.at(i) - mean)
    }

    /// What is left after subtracting the best complex multiple of `unit`, whose norm is 1. The
    /// multiple is the best rotation and scale.
    #[inline(always)]
    fn residual_from(&self, unit: &Self) -> Self {
        let share = Complex32::new(unit.dot(self), sum(|i| (unit.at(i).conj() * self.at(i)).im));
        Self::new(|i| self.at(i) - unit.at(i) * share)
    }
}

/// One query, and working memory for screening outlines against it.
pub struct Screen {
    /// The query's points, with mean 0 and norm 1.
    query: ScreenPoints,
    /// The vertices of the present outline. A ring ends with its first vertex again.
    path: Vec<Vertex>,
    /// The length of the outline up to each vertex.
    along: Vec<f32>,
}

#[inline(always)]
fn point([x, y]: Vertex) -> Complex32 {
    Complex32::new(x.into(), y.into())
}

impl Screen {
    pub fn new(query: &Polyline) -> Self {
        let points = ScreenPoints::new(|point| query.even.at(0.5 + offset_of(point))).centred();
        let norm = points.dot(&points).sqrt();
        Self {
            query: ScreenPoints::new(|i| points.at(i) / norm),
            path: Vec::new(),
            along: Vec::new(),
        }
    }

    /// The share of the variance of the outline's stretch that no pose of the query explains. The
    /// search starts with the query's part `ours` lying on the outline's part `theirs`.
    pub fn misfit(
        &mut self,
        vertices: &[Vertex],
        closed: bool,
        ours: PartSpan,
        theirs: PartSpan,
    ) -> f32 {
        self.path.clear();
        self.path.extend_from_slice(vertices);
        self.path
            .extend_from_slice(&vertices[..usize::from(closed)]);
        self.along.resize(self.path.len(), 0.0);
        dispatch!(vector_level(), _ => {
            let ends = self.path.iter().zip(&self.path[1..]);
            for (edge, (&from, &to)) in self.along[1..].iter_mut().zip(ends) {
                *edge = (point(to) - point(from)).norm_sqr().sqrt();
            }
            let mut length = 0.0;
            for along in &mut self.along[1..] {
                length += *along;
                *along = length;
            }
            let span = length * theirs.length / ours.length;
            let middle = length * theirs.middle() + span * (0.5 - ours.middle());
            let points = self.sample_stretch(middle, span, closed);
            let (mut misfit, slide, stretch) = self.step(&points);
            if misfit < SECOND_STEP_BELOW {
                let (middle, span) = (middle + span * slide, span * (1.0 + stretch));
                (misfit, _, _) = self.step(&self.sample_stretch(middle, span, closed));
            }
            if misfit.is_finite() { misfit } else { 1.0 }
        })
    }

    /// Evenly spaced points, centred on zero, of the stretch of the outline that has the length
    /// `span` and this `middle`.
    #[inline(always)]
    fn sample_stretch(&self, middle: f32, span: f32, closed: bool) -> ScreenPoints {
        let edges = self.path.len() - 1;
        let length = self.along[edges];
        let mut places: [f32; POINTS] = from_fn(|i| middle + span * offset_of(i));
        for at in &mut places {
            *at = if closed {
                *at - length * (*at / length).floor()
            } else {
                at.clamp(0.0, length)
            };
        }
        // The binary searches for all the points advance together, so that none waits for the one
        // before.
        let (mut found, mut size) = ([0; POINTS], edges);
        while size > 1 {
            let half = size / 2;
            for (edge, &at) in found.iter_mut().zip(&places) {
                *edge += half * usize::from(self.along[*edge + half] <= at);
            }
            size -= half;
        }
        let on_edge = |i: usize| {
            let (edge, start) = (found[i], self.along[found[i]]);
            let (from, to) = (point(self.path[edge]), point(self.path[edge + 1]));
            from + (to - from) * ((places[i] - start) / (self.along[edge + 1] - start + 1e-3))
        };
        ScreenPoints::new(on_edge).centred()
    }

    /// Takes one Gauss-Newton step. Returns the misfit that it predicts, the slide and the stretch.
    #[inline(always)]
    fn step(&self, points: &ScreenPoints) -> (f32, f32, f32) {
        let velocity = ScreenPoints::new(|i| {
            let (before, after) = (i.max(1) - 1, (i + 1).min(POINTS - 1));
            (points.at(after) - points.at(before)) * (POINTS as f32 / (after - before) as f32)
        });
        let (variance, error) = (points.dot(points), points.residual_from(&self.query));
        let slide = velocity.centred().residual_from(&self.query);
        let stretch = ScreenPoints::new(|i| velocity.at(i) * offset_of(i))
            .centred()
            .residual_from(&self.query);
        let damping = DAMPING * variance;
        let (a, b, c) = (
            slide.dot(&slide) + damping,
            slide.dot(&stretch),
            stretch.dot(&stretch) + damping,
        );
        let (p, q) = (slide.dot(&error), stretch.dot(&error));
        let (x, y) = (
            (b * q - c * p) / (a * c - b * b),
            (b * p - a * q) / (a * c - b * b),
        );
        ((error.dot(&error) + x * p + y * q) / variance, x, y)
    }
}
