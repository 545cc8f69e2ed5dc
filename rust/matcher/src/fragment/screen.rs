//! A quick test of whether an open query is a stretch of a stored outline.
//!
//! A vote rests on one short part, which many outlines share. This lays the whole query along the
//! outline as the vote suggests, at a hundredth of the cost of a full comparison.

use super::compact_outline::Vertex;
use super::parts::PartSpan;
use fearless_simd::dispatch;
use num_complex::Complex32;
use shapekin_geometry::Polyline;
use shapekin_geometry::simd::vector_level;
use std::array::from_fn;

const POINTS: usize = 24;
/// A second step is taken if the first leaves less than this misfit. Above it there is no hope.
const HOPEFUL: f32 = 0.03;
/// Holds still what the points leave free: an arc of a circle can slide without changing.
const DAMPING: f32 = 0.003;

/// Where each point lies, in lengths of the query from its middle.
#[inline(always)]
fn place(point: usize) -> f32 {
    (point as f32 + 0.5) / POINTS as f32 - 0.5
}

/// In an order that is fixed, and that vectorises.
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

    /// What is left once the best multiple of `unit` is taken away.
    #[inline(always)]
    fn without(&self, unit: &Self) -> Self {
        let share = Complex32::new(unit.dot(self), sum(|i| (unit.at(i).conj() * self.at(i)).im));
        Self::new(|i| self.at(i) - unit.at(i) * share)
    }
}

pub struct Screen {
    /// The query's points, with mean 0 and norm 1.
    query: ScreenPoints,
    /// The vertices of the outline at hand, a ring's first again last, and the length up to each.
    path: Vec<Vertex>,
    along: Vec<f32>,
}

#[inline(always)]
fn point([x, y]: Vertex) -> Complex32 {
    Complex32::new(x.into(), y.into())
}

impl Screen {
    pub fn new(query: &Polyline) -> Self {
        let points = ScreenPoints::new(|point| query.even.at(0.5 + place(point))).centred();
        let norm = points.dot(&points).sqrt();
        Self {
            query: ScreenPoints::new(|i| points.at(i) / norm),
            path: Vec::new(),
            along: Vec::new(),
        }
    }

    /// The share of the stretch's variance that no pose of the query explains, after sliding and
    /// stretching it from where `ours` meets `theirs`.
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
            for ((edge, &from), &to) in self.along[1..].iter_mut().zip(&self.path).zip(&self.path[1..]) {
                *edge = (point(to) - point(from)).norm_sqr().sqrt();
            }
            let mut length = 0.0;
            for along in &mut self.along[1..] {
                length += *along;
                *along = length;
            }
            let span = length * theirs.length / ours.length;
            let middle = length * theirs.middle() + span * (0.5 - ours.middle());
            let (mut misfit, slide, stretch) = self.step(&self.stretch(middle, span, closed));
            if misfit < HOPEFUL {
                misfit = self.step(&self.stretch(middle + span * slide, span * (1.0 + stretch), closed)).0;
            }
            if misfit.is_finite() { misfit } else { 1.0 }
        })
    }

    #[inline(always)]
    fn stretch(&self, middle: f32, span: f32, closed: bool) -> ScreenPoints {
        let edges = self.path.len() - 1;
        let length = self.along[edges];
        let mut places: [f32; POINTS] = from_fn(|i| middle + span * place(i));
        for at in &mut places {
            *at = if closed {
                *at - length * (*at / length).floor()
            } else {
                at.clamp(0.0, length)
            };
        }
        // Binary searches side by side, so that none waits for the one before.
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

    /// One Gauss-Newton step: the misfit that it promises, its slide and its stretch.
    #[inline(always)]
    fn step(&self, points: &ScreenPoints) -> (f32, f32, f32) {
        let velocity = ScreenPoints::new(|i| {
            let (before, after) = (i.max(1) - 1, (i + 1).min(POINTS - 1));
            (points.at(after) - points.at(before)) * (POINTS as f32 / (after - before) as f32)
        });
        let (variance, error) = (points.dot(points), points.without(&self.query));
        let slide = velocity.centred().without(&self.query);
        let stretch = ScreenPoints::new(|i| velocity.at(i) * place(i))
            .centred()
            .without(&self.query);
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
