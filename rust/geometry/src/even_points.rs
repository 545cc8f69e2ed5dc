//! A contour as a table of evenly spaced points, which is quick to sample again at any spacing.

use crate::{Contour, Point, Reading, Samples, narrow};
use num_complex::Complex32;

/// Fewer round off the corners of a stretch that a short piece must match; more only cost time.
const STEPS: usize = 512;

#[derive(Clone, Debug)]
pub struct Track {
    /// From share 0 to share 1, both included.
    points: Vec<Complex32>,
    pub length: f32,
    pub closed: bool,
}

impl Track {
    /// Centres the contour and brings it to an RMS radius of 1.
    pub fn new(contour: &Contour) -> Self {
        let (centre, radius) = contour.centre_and_radius();
        let shrink = radius.recip();
        Self::mapped(contour, |z| (z - centre) * shrink, shrink)
    }

    /// For a contour that is centred already, with an RMS radius of 1.
    pub fn of_standard(contour: &Contour) -> Self {
        Self::mapped(contour, |z| z, 1.0)
    }

    fn mapped(contour: &Contour, map: impl Fn(Point) -> Point, scale: f64) -> Self {
        let closed = contour.is_closed();
        let even = contour.resample(STEPS + usize::from(!closed));
        let points = even.iter().chain(closed.then_some(&even[0]));
        Self {
            points: points.map(|&z| narrow(map(z))).collect(),
            length: (contour.length() * scale) as f32,
            closed,
        }
    }

    /// The points 1/`steps` of the length apart, from `before` steps ahead of the start to `after`
    /// steps past the end. A ring goes round again, and an open curve goes straight on.
    pub fn sample(&self, steps: usize, before: usize, after: usize, reading: Reading) -> Samples {
        let mut samples = Samples::zeros(before + steps + 1 + after);
        let (spacing, sign) = (
            STEPS as f32 / steps as f32,
            if reading.reflected { -1.0 } else { 1.0 },
        );
        let (start, spacing) = if reading.reversed {
            (STEPS as f32, -spacing)
        } else {
            (0.0, spacing)
        };
        let points = &self.points[..=STEPS];
        let slots = samples.x[before..].iter_mut().zip(&mut samples.y[before..]);
        if STEPS.is_multiple_of(steps) {
            // Whole outlines, the usual case, need no interpolation.
            for (i, (x, y)) in (0..steps as i32 + 1).zip(slots) {
                let z = points[(start as i32 + i * spacing as i32) as usize];
                (*x, *y) = (z.re, z.im * sign);
            }
        } else {
            for (i, (x, y)) in (0..steps as i32 + 1).zip(slots) {
                let at = start + i as f32 * spacing;
                let edge = (at as u32).min(STEPS as u32 - 1);
                let (from, to) = (points[edge as usize], points[edge as usize + 1]);
                let z = from + (to - from) * (at - edge as f32);
                (*x, *y) = (z.re, z.im * sign);
            }
        }
        let last = before + steps;
        for values in [&mut samples.x, &mut samples.y] {
            let (head, tail) = (
                values[before] - values[before + 1],
                values[last] - values[last - 1],
            );
            for i in (0..before).rev() {
                values[i] = if self.closed {
                    values[i + steps]
                } else {
                    values[before] + head * (before - i) as f32
                };
            }
            for i in last + 1..values.len() {
                values[i] = if self.closed {
                    values[i - steps]
                } else {
                    values[last] + tail * (i - last) as f32
                };
            }
        }
        samples
    }
}
