//! A contour in single precision, for the inner loops that lay a piece on an outline.

use crate::{Contour, Orientation, narrow};
use num_complex::Complex32;

/// A contour's vertices, and the share of its length at which each lies.
///
/// A *place* on it is a vertex's number, plus the part of the next edge that has been covered.
///
/// ```
/// use num_complex::Complex32;
/// use shapekin_geometry::Polyline;
///
/// let corners = vec![Complex32::ZERO, Complex32::new(1.0, 0.0), Complex32::new(1.0, 3.0)];
/// let bent = Polyline::from_vertices(corners, false);
/// assert_eq!(bent.place(0.625), 1.5);
/// assert_eq!(bent.even_places(8)[..4], [0.0, 0.5, 1.0, 1.0 + 1.0 / 6.0]);
/// assert_eq!(bent.point(1.5), Complex32::new(1.0, 1.5));
/// ```
pub struct Polyline {
    /// The vertices. A ring ends with its first vertex again.
    pub vertices: Vec<Complex32>,
    /// The share of the length at which each vertex lies.
    pub shares: Vec<f32>,
    pub length: f32,
    pub closed: bool,
}

impl Polyline {
    pub fn new(contour: &Contour) -> Self {
        let vertices = contour.points().iter().map(|&z| narrow(z)).collect();
        Self::from_vertices(vertices, contour.is_closed())
    }

    /// Takes at least two vertices, or one for a ring, which does not repeat its first.
    #[inline(always)]
    pub fn from_vertices(mut vertices: Vec<Complex32>, closed: bool) -> Self {
        if closed {
            vertices.push(vertices[0]);
        }
        // The three passes are separate so that the first and the last vectorise.
        let mut shares = vec![0.0; vertices.len()];
        for (edge, (from, to)) in shares[1..]
            .iter_mut()
            .zip(vertices.iter().zip(&vertices[1..]))
        {
            *edge = (to - from).norm_sqr().sqrt();
        }
        let mut length = 0.0;
        for share in &mut shares {
            length += *share;
            *share = length;
        }
        for share in &mut shares {
            *share /= length.max(f32::MIN_POSITIVE);
        }
        Self {
            vertices,
            shares,
            length,
            closed,
        }
    }

    pub fn edges(&self) -> usize {
        self.vertices.len() - 1
    }

    /// A copy that is reflected, runs backwards, or both.
    pub fn oriented(&self, orientation: Orientation) -> Self {
        let shares = if orientation.reversed {
            self.shares.iter().rev().map(|share| 1.0 - share).collect()
        } else {
            self.shares.clone()
        };
        Self {
            vertices: orientation.apply(&self.vertices),
            shares,
            ..*self
        }
    }

    /// The place at a share of the length. A ring wraps around, and an open curve stops at its
    /// ends.
    pub fn place(&self, share: f32) -> f32 {
        let share = if self.closed {
            share - share.floor()
        } else {
            share
        };
        let edge = self.shares[1..self.edges()].partition_point(|&start| start <= share);
        self.place_on_edge(edge, share)
    }

    #[inline(always)]
    fn place_on_edge(&self, edge: usize, share: f32) -> f32 {
        let (start, end) = (self.shares[edge], self.shares[edge + 1]);
        edge as i32 as f32 + ((share - start) / (end - start + f32::MIN_POSITIVE)).clamp(0.0, 1.0)
    }

    /// The places that divide the contour into `steps` equal lengths, both ends included.
    #[inline(always)]
    pub fn even_places(&self, steps: usize) -> Vec<f32> {
        // Each edge is noted at the first step that passes its start, so that the loop over the
        // steps has no branch to mispredict.
        let mut new_edges = vec![0; steps + 2];
        for (edge, start) in (0..).zip(&self.shares[..self.edges()]) {
            new_edges[(start * steps as f32) as i32 as usize + 1] = edge;
        }
        let (mut places, mut edge) = (vec![0.0; steps + 1], 0u32);
        let step = (steps as f32).recip();
        for (i, (place, &new_edge)) in (0..).zip(places.iter_mut().zip(&new_edges)) {
            edge = edge.max(new_edge);
            *place = self.place_on_edge(edge as usize, step * i as f32);
        }
        places[steps] = self.edges() as f32;
        places
    }

    #[inline(always)]
    pub fn point(&self, place: f32) -> Complex32 {
        interpolate(&self.vertices, place)
    }

    #[inline(always)]
    pub fn points(&self, places: &[f32]) -> Vec<Complex32> {
        let mut points = vec![Complex32::ZERO; places.len()];
        for (point, &place) in points.iter_mut().zip(places) {
            *point = self.point(place);
        }
        points
    }
}

/// The value at a fractional index into two or more values. Past either end, it continues in a
/// straight line.
#[inline(always)]
pub fn interpolate<T>(values: &[T], index: f32) -> T
where
    T: Copy
        + std::ops::Add<Output = T>
        + std::ops::Sub<Output = T>
        + std::ops::Mul<f32, Output = T>,
{
    let before = (index as i32).clamp(0, values.len() as i32 - 2);
    let (from, to) = (values[before as usize], values[before as usize + 1]);
    from + (to - from) * (index - before as f32)
}
