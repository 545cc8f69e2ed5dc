//! All the parts of a shape (Super, section 2.2): every stretch between two key points of a contour.

use super::code::{Code, SAMPLES, encode};
use super::outlines::{holes, standardise};
use super::stretch::Stretch;
use num_complex::Complex32;
use shapekin_geometry::key_points::key_points;
use shapekin_geometry::{Point, Shape, Standard, t};
use std::ops::Range;

/// Even steps along each contour. Fewer blur the short parts; more only cost time.
const STEPS: usize = 256;

/// About the most parts that the contours of one shape share out by length. Time grows as its square.
const BUDGET: f64 = 1500.0;

/// The key points that even the least of many contours gets: a rectangle needs its corners.
const FEWEST_KEY_POINTS: f64 = 4.0;

pub struct Outline {
    pub standard: Standard,
    /// Which of the shape's parts lie on it.
    pub parts: Range<usize>,
}

impl Outline {
    pub fn centre(&self) -> Point {
        self.standard.restore.offset
    }

    pub fn radius(&self) -> f64 {
        self.standard.restore.factor.re
    }
}

/// Parts of a ring have the shape's inside on their left. An open curve has no inside, so its parts
/// come in both directions.
#[derive(Default)]
pub struct Parts {
    pub outlines: Vec<Outline>,
    pub stretches: Vec<Stretch>,
    pub codes: Vec<Code>,
    /// Where each part starts and ends, in the shape's coordinates.
    pub ends: Vec<[Point; 2]>,
}

impl Parts {
    pub fn new(shape: &Shape) -> Self {
        let total: f64 = shape.contours.iter().map(|contour| contour.length()).sum();
        let mut parts = Self::default();
        for ((standard, hole), contour) in standardise(shape)
            .into_iter()
            .zip(holes(shape))
            .zip(&shape.contours)
        {
            let allowed = (BUDGET * contour.length() / total).sqrt().round();
            parts.add(standard, hole, allowed.max(FEWEST_KEY_POINTS));
        }
        parts
    }

    pub fn is_closed(&self) -> bool {
        self.outlines[0].standard.contour.is_closed()
    }

    fn add(&mut self, standard: Standard, hole: bool, allowed: f64) {
        let (contour, first) = (self.outlines.len(), self.stretches.len());
        let closed = standard.contour.is_closed();
        let samples = standard.contour.resample(STEPS + usize::from(!closed));
        let keys = key_points(
            &samples,
            closed,
            allowed.min(t!("MOST", 20)) as usize,
            allowed.recip().max(t!("LONG", 0.1)),
        );
        let places: Vec<Point> = keys
            .iter()
            .map(|&key| standard.restore.apply(standard.contour.at(key)))
            .collect();
        let sampler = Sampler::new(&samples, closed);
        for (i, &start) in keys.iter().enumerate() {
            for (j, &end) in keys.iter().enumerate().filter(|&(j, _)| j != i) {
                let mut stretch = Stretch {
                    contour,
                    start,
                    end: end + f64::from(closed && j < i),
                };
                let mut ends = [places[i], places[j]];
                if hole {
                    stretch = stretch.reversed();
                    ends.reverse();
                }
                self.codes.push(encode(&sampler.points(&stretch)));
                self.stretches.push(stretch);
                self.ends.push(ends);
            }
        }
        self.outlines.push(Outline {
            standard,
            parts: first..self.stretches.len(),
        });
    }
}

/// Each even point of a contour, and the step to the next.
struct Sampler([(Complex32, Complex32); STEPS], bool);

impl Sampler {
    fn new(samples: &[Point], closed: bool) -> Self {
        let narrow = |z: Point| Complex32::new(z.re as f32, z.im as f32);
        let edge = |i: usize| {
            (
                narrow(samples[i]),
                narrow(samples[(i + 1) % samples.len()] - samples[i]),
            )
        };
        Self(std::array::from_fn(edge), closed)
    }

    fn points(&self, stretch: &Stretch) -> [Complex32; SAMPLES] {
        let start = (stretch.start * STEPS as f64) as f32;
        let step = ((stretch.end - stretch.start) * STEPS as f64) as f32 / (SAMPLES - 1) as f32;
        let last = if self.1 { i32::MAX } else { STEPS as i32 - 1 };
        std::array::from_fn(|sample| {
            let position = start + step * sample as f32;
            let edge = (position as i32).min(last);
            let (from, across) = self.0[edge as usize % STEPS];
            from + across * (position - edge as f32)
        })
    }
}
