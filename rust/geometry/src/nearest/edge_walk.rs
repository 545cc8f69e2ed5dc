//! Walk.

use crate::{Curve, EVEN_STEPS};
use num_complex::Complex32;

/// The host's even points among which a search for the nearest edge starts.
const COARSE: usize = 128;

/// A host prepared for finding the nearest point on it.
pub struct EdgeWalker {
    /// Each edge's start, its vector, and one over its squared length.
    edges: Vec<(Complex32, Complex32, f32)>,
    closed: bool,
    xs: [f32; COARSE],
    ys: [f32; COARSE],
    coarse_edges: [usize; COARSE],
}

impl EdgeWalker {
    pub fn new(host: &Curve) -> Self {
        let edge = |ends: &[Complex32]| {
            (
                ends[0],
                ends[1] - ends[0],
                1.0 / (ends[1] - ends[0]).norm_sqr().max(1e-20),
            )
        };
        let coarse = |i: usize| i * (EVEN_STEPS / COARSE) + EVEN_STEPS / COARSE / 2;
        Self {
            edges: host.vertices.windows(2).map(edge).collect(),
            closed: host.is_closed(),
            xs: std::array::from_fn(|i| host.even.points()[coarse(i)].re),
            ys: std::array::from_fn(|i| host.even.points()[coarse(i)].im),
            coarse_edges: std::array::from_fn(|i| {
                host.edge_at(coarse(i) as f32 / EVEN_STEPS as f32)
            }),
        }
    }

    #[inline(always)]
    pub fn rough_edge(&self, z: Complex32) -> usize {
        let mut least = u32::MAX;
        for i in 0..COARSE {
            let gap = (self.xs[i] - z.re) * (self.xs[i] - z.re)
                + (self.ys[i] - z.im) * (self.ys[i] - z.im);
            least = least.min(gap.to_bits() & !(COARSE as u32 - 1) | i as u32);
        }
        self.coarse_edges[least as usize % COARSE]
    }

    /// The unit vector at right angles to an edge, on its left.
    #[inline(always)]
    pub fn normal(&self, edge: usize) -> Complex32 {
        let (_, vector, inverse) = self.edges[edge];
        Complex32::new(-vector.im, vector.re) * inverse.sqrt()
    }

    /// The vector from the nearest point of an edge to `z`, and how far along the edge that point
    /// would be if the edge went on.
    #[inline(always)]
    fn gap(&self, edge: usize, z: Complex32) -> (Complex32, f32) {
        let (start, vector, inverse) = self.edges[edge];
        let along = ((z - start) * vector.conj()).re * inverse;
        (z - start - vector * along.clamp(0.0, 1.0), along)
    }

    /// Walks from `edge` while that brings it nearer to `z`, and returns the gap left.
    #[inline(always)]
    pub fn walk(&self, edge: &mut usize, z: Complex32) -> Complex32 {
        let (mut gap, along) = self.gap(*edge, z);
        let last = self.edges.len() - 1;
        loop {
            let next = match (along > 0.5, self.closed) {
                (true, _) if *edge < last => *edge + 1,
                (false, _) if *edge > 0 => *edge - 1,
                (true, true) => 0,
                (false, true) => last,
                (_, false) => return gap,
            };
            let next_gap = self.gap(next, z).0;
            if next_gap.norm_sqr() >= gap.norm_sqr() {
                return gap;
            }
            (*edge, gap) = (next, next_gap);
        }
    }
}
