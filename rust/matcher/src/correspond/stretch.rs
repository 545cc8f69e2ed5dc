//! A directed interval of one contour.

use shapekin_geometry::interrupt::checkpoint_after;
use shapekin_geometry::{Contour, Point};

/// An interval in shares of a standardised contour. It runs backwards if `end` is less than
/// `start`. On a ring, either share may lie outside 0 to 1; each whole unit is one *lap*.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    pub contour: usize,
    pub start: f64,
    pub end: f64,
}

/// A share that is this near to a vertex, or to the end of a lap, is taken to be on it.
pub const ROUNDING: f64 = 1e-9;

impl Stretch {
    pub fn low(&self) -> f64 {
        self.start.min(self.end)
    }

    pub fn high(&self) -> f64 {
        self.start.max(self.end)
    }

    /// The low end and the high one.
    pub fn ends_mut(&mut self) -> [&mut f64; 2] {
        if self.is_backwards() {
            [&mut self.end, &mut self.start]
        } else {
            [&mut self.start, &mut self.end]
        }
    }

    pub fn is_backwards(&self) -> bool {
        self.end < self.start
    }

    /// The stretch's length, as a share of the contour's.
    pub fn share(&self) -> f64 {
        (self.end - self.start).abs()
    }

    /// The share of the contour that lies the fraction `along` of the way from `start` to `end`.
    pub fn at(&self, along: f64) -> f64 {
        self.start + (self.end - self.start) * along
    }

    pub fn reversed(&self) -> Self {
        Self {
            start: self.end,
            end: self.start,
            ..*self
        }
    }

    /// The same stretch with its low end between 0 and 1.
    pub fn in_first_lap(&self) -> Self {
        let laps = (self.low() + ROUNDING).floor();
        Self {
            start: self.start - laps,
            end: self.end - laps,
            ..*self
        }
    }

    /// Whether two stretches have more than an end in common.
    pub fn overlaps(&self, other: &Self) -> bool {
        let starts_in =
            |x: &Self, y: &Self| (x.low() - y.low() + ROUNDING).rem_euclid(1.0) < y.share();
        self.contour == other.contour && (starts_in(self, other) || starts_in(other, self))
    }

    /// The stretch's two ends and the contour's vertices between them, from start to end.
    pub fn points(&self, contour: &Contour) -> Vec<Point> {
        let (vertices, stretch) = (contour.points(), self.in_first_lap());

        let share =
            |i: usize| contour.share_of_vertex(i % vertices.len()) + (i / vertices.len()) as f64;
        let between = (0..)
            .inspect(|_| checkpoint_after(1))
            .skip_while(|&i| share(i) < stretch.low() + ROUNDING)
            .take_while(|&i| share(i) < stretch.high() - ROUNDING);
        let mut points = vec![contour.at(stretch.low())];
        points.extend(between.map(|i| vertices[i % vertices.len()]));
        points.push(contour.at(stretch.high()));
        if self.is_backwards() {
            points.reverse();
        }
        points
    }
}
