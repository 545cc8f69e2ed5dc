//! The four ways to traverse a contour: forwards or backwards, and plain or reflected.

use crate::Similarity;
use num_complex::Complex32;

/// How the second contour of a pair is traversed so that it runs the same way as the first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Orientation {
    /// The contour is traversed from its end to its start.
    pub reversed: bool,
    /// The contour is reflected in the x axis.
    pub reflected: bool,
}

impl Orientation {
    /// Converts a share of the original contour to a share of the oriented one. The conversion is
    /// its own inverse.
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

    /// The map from original coordinates to oriented ones, which is its own inverse.
    pub fn mirror(self) -> Similarity {
        Similarity {
            reflected: self.reflected,
            ..Similarity::IDENTITY
        }
    }
}
