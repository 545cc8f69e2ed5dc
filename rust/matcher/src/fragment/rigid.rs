//! How much of a piece lies exactly on a host, once the pose is refined: the score that tells the
//! very shape that a piece came from.

use super::curve::{Curve, Map, STEPS};
use super::fast_log::log;
use fearless_simd::dispatch;
use num_complex::Complex32;
use shapekin_geometry::simd::vector_level;

/// Points of an open piece and of a ring that are laid on the host, and those among them that refine
/// the pose. With fewer, noise outweighs the difference between near twins.
const POINTS: [usize; 2] = [128, 256];
const FITTED: usize = 64;
/// The host's even points among which a search for the nearest edge starts.
const COARSE: usize = 128;

/// Refinement takes this many steps, in which the distance that it trusts falls between these
/// bounds, in radii of the piece. It must start wider than the error of a pose from one part.
const REFINEMENTS: i32 = 12;
const TRUST: (f32, f32) = (0.12, 0.005);
/// It gives up once less than this share of the points is trusted.
const LEAST_TRUSTED: f32 = 0.25;
const DAMPING: f32 = 0.0002;
/// A gap well below the first of these counts as none, and one above the second as no fit, in radii.
/// Between them misfit grows with its logarithm, so that the level of noise need not be known.
const GAPS: (f32, f32) = (0.004, 0.03);

pub fn points(piece: &Curve) -> Vec<Complex32> {
    let count = POINTS[usize::from(piece.closed)];
    let point = |i: usize| {
        let share = (i as f32 + 0.5) / count as f32;
        let edge = piece.edge_at(share);
        let along =
            (share - piece.shares[edge]) / (piece.shares[edge + 1] - piece.shares[edge]).max(1e-9);
        // A vertex lies on the true outline, while an edge may cut a corner.
        let vertex = edge + usize::from(along > 0.5);
        if (piece.shares[vertex] - share).abs() * count as f32 <= 0.5 {
            return piece.vertices[vertex];
        }
        piece.vertices[edge] + (piece.vertices[edge + 1] - piece.vertices[edge]) * along
    };
    (0..count).map(point).collect()
}

/// A host prepared for finding the nearest point on it.
pub struct Track {
    /// Each edge's start, its vector, and one over its squared length.
    edges: Vec<(Complex32, Complex32, f32)>,
    closed: bool,
    xs: [f32; COARSE],
    ys: [f32; COARSE],
    coarse_edges: [usize; COARSE],
}

impl Track {
    pub fn new(host: &Curve) -> Self {
        let edge = |ends: &[Complex32]| {
            (
                ends[0],
                ends[1] - ends[0],
                1.0 / (ends[1] - ends[0]).norm_sqr().max(1e-20),
            )
        };
        let coarse = |i: usize| i * (STEPS / COARSE) + STEPS / COARSE / 2;
        Self {
            edges: host.vertices.windows(2).map(edge).collect(),
            closed: host.closed,
            xs: std::array::from_fn(|i| host.even[coarse(i)].re),
            ys: std::array::from_fn(|i| host.even[coarse(i)].im),
            coarse_edges: std::array::from_fn(|i| host.edge_at(coarse(i) as f32 / STEPS as f32)),
        }
    }

    #[inline(always)]
    fn rough_edge(&self, z: Complex32) -> usize {
        let mut least = u32::MAX;
        for i in 0..COARSE {
            let gap = (self.xs[i] - z.re) * (self.xs[i] - z.re)
                + (self.ys[i] - z.im) * (self.ys[i] - z.im);
            least = least.min(gap.to_bits() & !(COARSE as u32 - 1) | i as u32);
        }
        self.coarse_edges[least as usize % COARSE]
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
    fn walk(&self, edge: &mut usize, z: Complex32) -> Complex32 {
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

/// Gauss-Newton steps towards the host's edges, trusting ever nearer points only.
pub fn refine(points: &[Complex32], radius: f32, host: &Track, mut map: Map) -> Option<Map> {
    let (wide, tight) = TRUST;
    let mut edges = [0; FITTED];
    dispatch!(vector_level(), _ => {
        for step in 0..REFINEMENTS {
            let reach = wide * (tight / wide).powf(step as f32 / (REFINEMENTS - 1) as f32) * radius * map.scale();
            let (mut normal, mut right, mut trusted) = ([[0.0f32; 4]; 4], [0.0f32; 4], 0.0);
            for (&point, edge) in points.iter().step_by(points.len() / FITTED).zip(&mut edges) {
                let z = map.apply(point);
                if step % 4 == 0 {
                    *edge = host.rough_edge(z);
                }
                let gap = host.walk(edge, z);
                let weight = (reach * reach / (reach * reach + gap.norm_sqr())).powi(2);
                let (_, vector, inverse) = host.edges[*edge];
                let across = Complex32::new(-vector.im, vector.re) * inverse.sqrt();
                let lever = across * point.conj();
                let row = [lever.re, lever.im, across.re, across.im];
                let error = (gap * across.conj()).re;
                for i in 0..4 {
                    for j in 0..4 {
                        normal[i][j] += weight * row[i] * row[j];
                    }
                    right[i] -= weight * row[i] * error;
                }
                trusted += weight;
            }
            if trusted < LEAST_TRUSTED * edges.len() as f32 {
                return None;
            }
            let change = solve(normal, right, DAMPING * trusted);
            map.factor += Complex32::new(change[0], change[1]);
            map.offset += Complex32::new(change[2], change[3]);
        }
        Some(map)
    })
}

/// Solves a positive definite system. `damping` holds still what the points leave free, such as the
/// slide of an arc along a circle.
fn solve(mut matrix: [[f32; 4]; 4], mut right: [f32; 4], damping: f32) -> [f32; 4] {
    for (i, row) in matrix.iter_mut().enumerate() {
        row[i] += damping;
    }
    for pivot in 0..4 {
        let (pivot_row, pivot_right) = (matrix[pivot], right[pivot]);
        for i in (0..4).filter(|&i| i != pivot) {
            let ratio = matrix[i][pivot] / pivot_row[pivot];
            matrix[i] = std::array::from_fn(|j| matrix[i][j] - ratio * pivot_row[j]);
            right[i] -= ratio * pivot_right;
        }
    }
    std::array::from_fn(|i| right[i] / matrix[i][i])
}

/// From 0 if the points all lie on the host to 1 if none comes near.
pub fn misfit(points: &[Complex32], radius: f32, host: &Track, map: &Map) -> f32 {
    let (near, far) = (GAPS.0.powi(2), GAPS.1.powi(2));
    let unit = (radius * map.scale()).powi(-2);
    let mut total = 0.0;
    dispatch!(vector_level(), _ => for &point in points {
        let z = map.apply(point);
        let gap = host.walk(&mut host.rough_edge(z), z).norm_sqr() * unit;
        total += log(1.0 + gap.min(far) / near);
    });
    total / log(1.0 + far / near) / points.len() as f32
}
