//! Orientation.

use crate::Similarity;
use num_complex::Complex32;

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

    /// A copy of a list of points in this orientation.
    pub fn apply(self, points: &[Complex32]) -> Vec<Complex32> {
        let reflect = |z: &Complex32| if self.reflected { z.conj() } else { *z };
        let mut points: Vec<_> = points.iter().map(reflect).collect();
        if self.reversed {
            points.reverse();
        }
        points
    }

    /// Between coordinates as given and as read.
    pub fn mirror(self) -> Similarity {
        Similarity {
            reflected: self.reflected,
            ..Similarity::IDENTITY
        }
    }
}
