//! An approximate nearest point, found by walking downhill from edge to edge.
//!
//! A walk starts at the edge under the nearest of a few evenly spaced points, or at the edge where
//! an earlier walk ended. It stops at a local minimum of the distance, so it can miss the true
//! nearest point where the contour passes close to itself.

use crate::{EVEN_STEPS, Polyline};
use num_complex::Complex32;

/// The number of evenly spaced points from which a walk may start. It is a power of two, so that a
/// point's number fits in the low bits of its distance.
const SEEDS: usize = 128;

/// A contour prepared for many nearest-point queries.
pub struct EdgeWalker {
    /// Each edge's start, its vector, and one over its squared length.
    edges: Vec<(Complex32, Complex32, f32)>,
    closed: bool,
    xs: [f32; SEEDS],
    ys: [f32; SEEDS],
    seed_edges: [usize; SEEDS],
}

impl EdgeWalker {
    pub fn new(contour: &Polyline) -> Self {
        let edge = |ends: &[Complex32]| {
            (
                ends[0],
                ends[1] - ends[0],
                1.0 / (ends[1] - ends[0]).norm_sqr().max(1e-20),
            )
        };
        let seed = |i: usize| i * (EVEN_STEPS / SEEDS) + EVEN_STEPS / SEEDS / 2;
        Self {
            edges: contour.vertices.windows(2).map(edge).collect(),
            closed: contour.is_closed(),
            xs: std::array::from_fn(|i| contour.even.points()[seed(i)].re),
            ys: std::array::from_fn(|i| contour.even.points()[seed(i)].im),
            seed_edges: std::array::from_fn(|i| {
                contour.edge_at(seed(i) as f32 / EVEN_STEPS as f32)
            }),
        }
    }

    /// An edge near `z`, from which to start a walk.
    #[inline(always)]
    pub fn starting_edge(&self, z: Complex32) -> usize {
        // Positive floats sort as their bits do. With the seed's number in the low bits, one
        // integer minimum finds the nearest seed, and the loop vectorises.
        let mut least = u32::MAX;
        for i in 0..SEEDS {
            let gap = (self.xs[i] - z.re) * (self.xs[i] - z.re)
                + (self.ys[i] - z.im) * (self.ys[i] - z.im);
            least = least.min(gap.to_bits() & !(SEEDS as u32 - 1) | i as u32);
        }
        self.seed_edges[least as usize % SEEDS]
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

    /// Moves `edge` along the contour for as long as that brings it nearer to `z`. Returns the
    /// vector from the nearest point of the final edge to `z`.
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
