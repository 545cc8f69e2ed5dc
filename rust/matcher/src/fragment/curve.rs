//! An outline in one direction and mirror, evenly sampled for fast access by share of length.

use num_complex::Complex32;
use shapekin_geometry::{Contour, Point, narrow};

pub const STEPS: usize = 512;

pub struct Curve {
    /// `STEPS` + 1 even points; on a ring the last is the first again.
    pub even: Vec<Complex32>,
    /// The vertices, with a ring's first again at the end, and the share at which each lies.
    pub vertices: Vec<Complex32>,
    pub shares: Vec<f32>,
    pub closed: bool,
    pub length: f32,
    pub radius: f32,
}

impl Curve {
    pub fn new(contour: &Contour) -> Self {
        let closed = contour.is_closed();
        let path = |points: &[Point]| -> Vec<Complex32> {
            points
                .iter()
                .chain(&points[..usize::from(closed)])
                .map(|&z| narrow(z))
                .collect()
        };
        let vertices = path(contour.points());
        Self {
            even: path(&contour.resample(STEPS + usize::from(!closed))),
            shares: (0..vertices.len())
                .map(|i| contour.share_of_vertex(i) as f32)
                .collect(),
            vertices,
            closed,
            length: contour.length() as f32,
            radius: contour.centre_and_radius().1 as f32,
        }
    }

    pub fn rearranged(&self, reflect: bool, reverse: bool) -> Self {
        let rearrange = |points: &[Complex32]| {
            let mut points: Vec<_> = points
                .iter()
                .map(|z| if reflect { z.conj() } else { *z })
                .collect();
            if reverse {
                points.reverse();
            }
            points
        };
        let backwards = || self.shares.iter().rev().map(|share| 1.0 - share).collect();
        Self {
            even: rearrange(&self.even),
            vertices: rearrange(&self.vertices),
            shares: if reverse {
                backwards()
            } else {
                self.shares.clone()
            },
            ..*self
        }
    }

    /// A ring wraps around, and an open curve stops at its ends.
    #[inline(always)]
    pub fn at(&self, share: f32) -> Complex32 {
        let share = if self.closed {
            share - share.floor()
        } else {
            share.clamp(0.0, 1.0)
        };
        let step = ((share * STEPS as f32) as i32 as usize).min(STEPS - 1);
        let (from, to) = (self.even[step], self.even[step + 1]);
        from + (to - from) * (share * STEPS as f32 - step as f32)
    }

    /// The edge on which a share of the length lies.
    pub fn edge_at(&self, share: f32) -> usize {
        self.shares
            .partition_point(|&start| start <= share)
            .clamp(1, self.shares.len() - 1)
            - 1
    }
}

/// z → factor × z + offset, from one curve's coordinates to another's.
#[derive(Clone, Copy)]
pub struct Map {
    pub factor: Complex32,
    pub offset: Complex32,
}

impl Map {
    #[inline(always)]
    pub fn apply(&self, z: Complex32) -> Complex32 {
        self.factor * z + self.offset
    }

    pub fn inverse(&self) -> Self {
        Self {
            factor: self.factor.inv(),
            offset: -self.offset / self.factor,
        }
    }

    pub fn scale(&self) -> f32 {
        self.factor.norm_sqr().sqrt()
    }
}
