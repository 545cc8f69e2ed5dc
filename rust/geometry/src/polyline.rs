//! A contour in single precision, for the inner loops that lay a piece on an outline.

use crate::{Contour, EvenPoints, Orientation, narrow};
use num_complex::Complex32;

/// A contour's own vertices, which keep its corners sharp, together with its evenly spaced points,
/// which are quick to look up.
pub struct Polyline {
    pub even: EvenPoints,
    /// The vertices. A ring ends with its first vertex again.
    pub vertices: Vec<Complex32>,
    /// The share of the length at which each vertex lies.
    pub shares: Vec<f32>,
    /// The RMS distance of the contour from its centre.
    pub radius: f32,
}

impl Polyline {
    pub fn new(contour: &Contour) -> Self {
        let points = contour.points();
        let closing = &points[..usize::from(contour.is_closed())];
        let vertices: Vec<_> = points.iter().chain(closing).map(|&z| narrow(z)).collect();
        Self {
            even: EvenPoints::new(contour),
            shares: (0..vertices.len())
                .map(|i| contour.share_of_vertex(i) as f32)
                .collect(),
            vertices,
            radius: contour.centre_and_radius().1 as f32,
        }
    }

    #[inline(always)]
    pub fn is_closed(&self) -> bool {
        self.even.closed
    }

    #[inline(always)]
    pub fn length(&self) -> f32 {
        self.even.length
    }

    /// A copy that is reflected, runs backwards, or both.
    pub fn oriented(&self, orientation: Orientation) -> Self {
        let shares = if orientation.reversed {
            self.shares.iter().rev().map(|share| 1.0 - share).collect()
        } else {
            self.shares.clone()
        };
        Self {
            even: self.even.oriented(orientation),
            vertices: orientation.apply(&self.vertices),
            shares,
            radius: self.radius,
        }
    }

    /// The number of the edge on which a share of the length lies.
    pub fn edge_at(&self, share: f32) -> usize {
        self.shares
            .partition_point(|&start| start <= share)
            .clamp(1, self.shares.len() - 1)
            - 1
    }
}
