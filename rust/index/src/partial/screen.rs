//! A quick test of whether an open query is a stretch of a stored outline.
//!
//! A vote rests on one short part, which many outlines share. This lays the whole query along the
//! outline as the vote suggests, at a hundredth of the cost of a full comparison.

use super::curve::Curve;
use super::outline::Vertex;
use super::parts::Arc;
use num_complex::Complex32;
use std::array::from_fn;

const POINTS: usize = 24;

type Samples = [Complex32; POINTS];

/// Where each point lies, in lengths of the query from its middle.
fn place(point: usize) -> f32 {
    (point as f32 + 0.5) / POINTS as f32 - 0.5
}

fn inner(a: &Samples, b: &Samples) -> Complex32 {
    a.iter().zip(b).map(|(a, b)| a.conj() * b).sum()
}

fn centred(samples: Samples) -> Samples {
    let mean = samples.iter().sum::<Complex32>() / POINTS as f32;
    samples.map(|z| z - mean)
}

pub struct Screen {
    /// The query's points, with mean 0 and norm 1.
    query: Samples,
    /// The length of the outline at hand up to each vertex.
    along: Vec<f32>,
}

impl Screen {
    pub fn new(query: &Curve) -> Self {
        let points = centred(from_fn(|point| query.at(0.5 + place(point))));
        let norm = inner(&points, &points).re.sqrt();
        Self {
            query: points.map(|z| z / norm),
            along: Vec::new(),
        }
    }

    /// The share of the stretch's variance that no pose of the query explains, after sliding and
    /// stretching it from where `ours` meets `theirs`.
    pub fn misfit(&mut self, vertices: &[Vertex], closed: bool, ours: Arc, theirs: Arc) -> f32 {
        let vertex = |i: usize| {
            let [x, y] = vertices[if i == vertices.len() { 0 } else { i }];
            Complex32::new(x.into(), y.into())
        };
        let edges = vertices.len() - usize::from(!closed);
        let mut length = 0.0;
        self.along.clear();
        self.along.push(length);
        self.along.extend((0..edges).map(|edge| {
            length += (vertex(edge + 1) - vertex(edge)).norm_sqr().sqrt();
            length
        }));

        let mut span = length * theirs.length / ours.length;
        let mut middle = length * theirs.middle() + span * (0.5 - ours.middle());
        let mut misfit = 1.0;
        for _ in 0..2 {
            let mut edge = 0;
            let points: Samples = from_fn(|point| {
                let at = middle + span * place(point);
                let at = if !closed {
                    at.clamp(0.0, length)
                } else if at < 0.0 {
                    at + length
                } else if at > length {
                    at - length
                } else {
                    at
                };
                if point == 0 || at < self.along[edge] {
                    edge = self.along[..edges]
                        .partition_point(|&start| start <= at)
                        .max(1)
                        - 1;
                }
                while edge + 1 < edges && self.along[edge + 1] < at {
                    edge += 1;
                }
                let share =
                    (at - self.along[edge]) / (self.along[edge + 1] - self.along[edge]).max(1e-3);
                vertex(edge) + (vertex(edge + 1) - vertex(edge)) * share
            });
            let (slide, stretch);
            (misfit, slide, stretch) = self.step(centred(points));
            middle += span * slide;
            span *= 1.0 + stretch;
        }
        if misfit.is_finite() { misfit } else { 1.0 }
    }

    /// One Gauss-Newton step: the misfit that it promises, its slide and its stretch.
    fn step(&self, points: Samples) -> (f32, f32, f32) {
        let unexplained = |samples: Samples| -> Samples {
            let share = inner(&self.query, &samples);
            from_fn(|i| samples[i] - self.query[i] * share)
        };
        let velocity: Samples = from_fn(|i| {
            let (before, after) = (i.max(1) - 1, (i + 1).min(POINTS - 1));
            (points[after] - points[before]) * (POINTS as f32 / (after - before) as f32)
        });
        let variance = inner(&points, &points).re;
        let error = unexplained(points);
        let slide = unexplained(centred(velocity));
        let stretch = unexplained(centred(from_fn(|i| velocity[i] * place(i))));
        // Damped, since an arc of a circle can slide without changing.
        let damping = 0.003 * variance;
        let (a, b, c) = (
            inner(&slide, &slide).re + damping,
            inner(&slide, &stretch).re,
            inner(&stretch, &stretch).re + damping,
        );
        let (p, q) = (inner(&slide, &error).re, inner(&stretch, &error).re);
        let (x, y) = (
            (b * q - c * p) / (a * c - b * b),
            (b * p - a * q) / (a * c - b * b),
        );
        ((inner(&error, &error).re + x * p + y * q) / variance, x, y)
    }
}
