//! The rigid misfit: how much of a piece lies exactly on a host, once its pose is refined.
//!
//! The refinement is point-to-line ICP (iterative closest point) over a similarity, with
//! Geman-McClure weights whose scale shrinks at each step. This misfit is what tells the very shape
//! that a piece came from apart from shapes that are merely similar.

use super::fast_log::fast_ln;
use fearless_simd::dispatch;
use num_complex::Complex32;
use shapekin_geometry::simd::vector_level;
use shapekin_geometry::{EdgeWalker, Polyline, Similarity32, solve_positive_definite};

/// The points of an open piece at which the misfit is measured. With fewer, noise outweighs the
/// difference between nearly identical shapes; more cost time.
const POINTS_OPEN: usize = 128;
/// The same number for a closed piece, of which only a stretch may lie on the host.
const POINTS_CLOSED: usize = 256;
/// How many of those points refine the pose. It divides both numbers.
const FITTED_POINTS: usize = 64;

/// The number of Gauss-Newton steps.
const ICP_STEPS: i32 = 12;
/// The scale of the robust weights at the first step, in radii of the piece. It must be wider than
/// the error of a pose that was taken from one pair of parts.
const FIRST_WEIGHT_SCALE: f32 = 0.12;
/// The scale at the last step. In between, the scale falls geometrically.
const LAST_WEIGHT_SCALE: f32 = 0.005;
/// The refinement gives up once the mean weight of the points is less than this.
const MIN_INLIER_SHARE: f32 = 0.25;
/// Damping holds still what the points leave free, such as the slide of an arc along a circle.
const DAMPING: f32 = 0.0002;

/// A point whose distance from the host is well below this, in radii, counts as lying on it. Above
/// it the misfit grows with the logarithm of the distance, so the level of noise need not be known.
const EXACT_DISTANCE: f32 = 0.004;
/// A point this far from the host, or farther, counts as not fitting at all.
const OUTLIER_DISTANCE: f32 = 0.03;

/// The points of a piece that are laid on a host: evenly spaced, but each moved to a vertex if one
/// is near.
pub fn points(piece: &Polyline) -> Vec<Complex32> {
    let count = if piece.is_closed() {
        POINTS_CLOSED
    } else {
        POINTS_OPEN
    };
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

/// Refines `map` so that it takes the `points` of a piece of this `radius` onto the host's edges.
/// Returns None if too few points come near the host.
pub fn refine(
    points: &[Complex32],
    radius: f32,
    host: &EdgeWalker,
    mut map: Similarity32,
) -> Option<Similarity32> {
    let shrinkage = LAST_WEIGHT_SCALE / FIRST_WEIGHT_SCALE;
    let mut edges = [0; FITTED_POINTS];
    dispatch!(vector_level(), _ => {
        for step in 0..ICP_STEPS {
            let progress = step as f32 / (ICP_STEPS - 1) as f32;
            let scale = FIRST_WEIGHT_SCALE * shrinkage.powf(progress) * radius * map.scale();
            // `change` holds the right side of the normal equations until they are solved.
            let (mut normal, mut change, mut inliers) = ([[0.0f32; 4]; 4], [0.0f32; 4], 0.0);
            let fitted = points.iter().step_by(points.len() / FITTED_POINTS);
            for (&point, edge) in fitted.zip(&mut edges) {
                let z = map.apply(point);
                if step % 4 == 0 {
                    *edge = host.starting_edge(z);
                }
                let gap = host.walk(edge, z);
                let weight = (scale * scale / (scale * scale + gap.norm_sqr())).powi(2);
                let across = host.normal(*edge);
                let lever = across * point.conj();
                let row = [lever.re, lever.im, across.re, across.im];
                let error = (gap * across.conj()).re;
                for i in 0..4 {
                    for j in 0..4 {
                        normal[i][j] += weight * row[i] * row[j];
                    }
                    change[i] -= weight * row[i] * error;
                }
                inliers += weight;
            }
            if inliers < MIN_INLIER_SHARE * edges.len() as f32 {
                return None;
            }
            for (i, row) in normal.iter_mut().enumerate() {
                row[i] += DAMPING * inliers;
            }
            solve_positive_definite(&mut normal, &mut change);
            map.factor += Complex32::new(change[0], change[1]);
            map.offset += Complex32::new(change[2], change[3]);
        }
        Some(map)
    })
}

/// The rigid misfit, from 0 if all the points lie on the host to 1 if none comes near.
pub fn misfit(points: &[Complex32], radius: f32, host: &EdgeWalker, map: &Similarity32) -> f32 {
    let (near, far) = (EXACT_DISTANCE.powi(2), OUTLIER_DISTANCE.powi(2));
    let unit = (radius * map.scale()).powi(-2);
    let mut total = 0.0;
    dispatch!(vector_level(), _ => for &point in points {
        let z = map.apply(point);
        let gap = host.walk(&mut host.starting_edge(z), z).norm_sqr() * unit;
        total += fast_ln(1.0 + gap.min(far) / near);
    });
    total / fast_ln(1.0 + far / near) / points.len() as f32
}
