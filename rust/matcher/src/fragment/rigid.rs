//! How much of a piece lies exactly on a host, once the pose is refined: the score that tells the
//! very shape that a piece came from.

use super::fast_log::fast_ln;
use fearless_simd::dispatch;
use num_complex::Complex32;
use shapekin_geometry::simd::vector_level;
use shapekin_geometry::{EdgeWalker, Polyline, Similarity32};

/// Points of an open piece and of a ring that are laid on the host, and those among them that
/// refine the pose. With fewer, noise outweighs the difference between near twins.
const POINTS: [usize; 2] = [128, 256];
const FITTED: usize = 64;

/// Refinement takes this many steps, in which the distance that it trusts falls between these
/// bounds, in radii of the piece. It must start wider than the error of a pose from one part.
const REFINEMENTS: i32 = 12;
const TRUST: (f32, f32) = (0.12, 0.005);
/// It gives up once less than this share of the points is trusted.
const LEAST_TRUSTED: f32 = 0.25;
const DAMPING: f32 = 0.0002;
/// A gap well below the first of these counts as none, and one above the second as no fit, in
/// radii. Between them misfit grows with its logarithm, so that the level of noise need not be
/// known.
const GAPS: (f32, f32) = (0.004, 0.03);

pub fn points(piece: &Polyline) -> Vec<Complex32> {
    let count = POINTS[usize::from(piece.is_closed())];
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

/// Gauss-Newton steps towards the host's edges, trusting ever nearer points only.
pub fn refine(
    points: &[Complex32],
    radius: f32,
    host: &EdgeWalker,
    mut map: Similarity32,
) -> Option<Similarity32> {
    let (wide, tight) = TRUST;
    let mut edges = [0; FITTED];
    dispatch!(vector_level(), _ => {
        for step in 0..REFINEMENTS {
            let reach = wide * (tight / wide).powf(step as f32 / (REFINEMENTS - 1) as f32) * radius * map.scale();
            let (mut normal, mut right, mut trusted) = ([[0.0f32; 4]; 4], [0.0f32; 4], 0.0);
            for (&point, edge) in points.iter().step_by(points.len() / FITTED).zip(&mut edges) {
                let z = map.apply(point);
                if step % 4 == 0 {
                    *edge = host.starting_edge(z);
                }
                let gap = host.walk(edge, z);
                let weight = (reach * reach / (reach * reach + gap.norm_sqr())).powi(2);
                let across = host.normal(*edge);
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
pub fn misfit(points: &[Complex32], radius: f32, host: &EdgeWalker, map: &Similarity32) -> f32 {
    let (near, far) = (GAPS.0.powi(2), GAPS.1.powi(2));
    let unit = (radius * map.scale()).powi(-2);
    let mut total = 0.0;
    dispatch!(vector_level(), _ => for &point in points {
        let z = map.apply(point);
        let gap = host.walk(&mut host.starting_edge(z), z).norm_sqr() * unit;
        total += fast_ln(1.0 + gap.min(far) / near);
    });
    total / fast_ln(1.0 + far / near) / points.len() as f32
}
