//! A contour as a table of evenly spaced points, which is quick to sample again at any spacing.

use num_complex::Complex32;
use shapekin_geometry::{Contour, Point, Similarity};

/// Fewer round off the corners of a stretch that a short piece must match; more only cost time.
const STEPS: usize = 512;

#[derive(Clone, Debug)]
pub struct Track {
    /// From share 0 to share 1, both included.
    points: Vec<Complex32>,
    pub length: f32,
    pub closed: bool,
}

/// Points with their coordinates apart, as vector code wants them.
#[derive(Clone, Default)]
pub struct Samples {
    pub x: Vec<f32>,
    pub y: Vec<f32>,
}

impl Samples {
    pub fn zeros(count: usize) -> Self {
        Self {
            x: vec![0.0; count],
            y: vec![0.0; count],
        }
    }

    #[inline(always)]
    pub fn get(&self, i: usize) -> Complex32 {
        Complex32::new(self.x[i], self.y[i])
    }

    #[inline(always)]
    pub fn set(&mut self, i: usize, z: Complex32) {
        (self.x[i], self.y[i]) = (z.re, z.im);
    }

    /// The directions of the chords from each point to the one `span` later.
    #[inline(always)]
    pub fn directions(&self, span: usize) -> Self {
        let count = self.x.len() - span;
        let mut chords = Self::zeros(count);
        let (x, y) = (&self.x[..count + span], &self.y[..count + span]);
        let ends = x.iter().zip(&x[span..]).zip(y.iter().zip(&y[span..]));
        for ((dx, dy), ((x0, x1), (y0, y1))) in chords.x.iter_mut().zip(&mut chords.y).zip(ends) {
            let (x, y) = (x1 - x0, y1 - y0);
            let shrink = 1.0 / (x * x + y * y + 1e-12).sqrt();
            (*dx, *dy) = (x * shrink, y * shrink);
        }
        chords
    }
}

/// Fills the rest of `values` with its first `period`, again and again.
#[inline(always)]
pub fn repeat(values: &mut [f32], period: usize) {
    let mut start = period;
    while start < values.len() {
        values.copy_within(..period.min(values.len() - start), start);
        start += period;
    }
}

pub fn narrow(z: Point) -> Complex32 {
    Complex32::new(z.re as f32, z.im as f32)
}

pub fn widen(z: Complex32) -> Point {
    Point::new(z.re.into(), z.im.into())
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

/// How the second contour is read, so that it runs the same way as the first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    pub reversed: bool,
    pub reflected: bool,
}

impl Reading {
    /// A share as read from one as given, or the other way round.
    pub fn share(self, share: f64) -> f64 {
        if self.reversed { 1.0 - share } else { share }
    }

    /// Between coordinates as given and as read.
    pub fn mirror(self) -> Similarity {
        Similarity {
            reflected: self.reflected,
            ..Similarity::IDENTITY
        }
    }
}
