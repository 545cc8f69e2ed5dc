//! A quick test of whether an open query is a stretch of a stored outline.
//!
//! One pair of like parts is weak evidence, since many outlines share any short part. The screen
//! lays the whole query along the outline where the pair suggests, and measures the Procrustes
//! misfit after one or two steps. This costs about a fiftieth of a full comparison.

use super::compact_outline::Vertex;
use super::parts::PartSpan;
use super::procrustes::{POINTS, Pattern, Samples, offset_of};
use fearless_simd::dispatch;
use num_complex::Complex32;
use shapekin_geometry::Polyline;
use shapekin_geometry::simd::vector_level;
use std::array::from_fn;

/// A second step is taken only if the first leaves less than this misfit. Above it, the outline
/// will not match anyway.
const SECOND_STEP_BELOW: f32 = 0.03;

/// One query, and working memory for screening outlines against it.
pub struct Screen {
    query: Pattern,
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
        Self {
            query: Pattern::new(|share| query.point(query.place(share))),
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
            let mut step = self.query.step(&points);
            if step.misfit < SECOND_STEP_BELOW {
                let (middle, span) = (middle + span * step.slide, span * (1.0 + step.stretch));
                step = self.query.step(&self.sample_stretch(middle, span, closed));
            }
            if step.misfit.is_finite() { step.misfit } else { 1.0 }
        })
    }

    /// Evenly spaced points, centred on zero, of the stretch of the outline that has the length
    /// `span` and this `middle`.
    #[inline(always)]
    fn sample_stretch(&self, middle: f32, span: f32, closed: bool) -> Samples {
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
        let mut found = [0; POINTS];
        for (edge, &at) in found.iter_mut().zip(&places) {
            *edge = self.along[1..edges].partition_point(|&start| start <= at);
        }
        Samples::new(
            #[inline(always)]
            |i| {
                let (edge, start) = (found[i], self.along[found[i]]);
                let (from, to) = (point(self.path[edge]), point(self.path[edge + 1]));
                from + (to - from) * ((places[i] - start) / (self.along[edge + 1] - start + 1e-3))
            },
        )
        .centred()
    }
}
